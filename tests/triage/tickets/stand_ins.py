"""GitHub Enterprise and Jira stand-ins that page, limit the rate, move issues and fail in mid-request."""

import re
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, timezone
from itertools import count
from urllib.parse import unquote, urlencode

from tests.loopback import Reply, StandIn
from triage.lib.remote import basic

TOKEN = "token-of-the-stand-in"
ACCOUNT = "maintainer@example.com"
CLOUD_ID = "0a1b2c3d-0000-4000-8000-0123456789ab"


@dataclass
class Issue:
    place: str
    number: int
    title: str
    body: str = ""
    labels: list = field(default_factory=list)
    assignee: str = ""
    closed_at: datetime | None = None
    reason: str | None = None
    pull_request: bool = False
    searchable: bool = True
    created_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    comments: dict = field(default_factory=dict)
    former: list = field(default_factory=list)
    moves: list = field(default_factory=list)  # "closed" and "reopened", by anybody

    @property
    def updated(self):
        changed = self.created_at + timedelta(seconds=len(self.moves) + len(self.comments))
        return f"{changed:%Y-%m-%dT%H:%M:%SZ}"


class TrackerStandIn(StandIn):
    place = ""
    page_size = 2

    def __init__(self):
        super().__init__()
        self.issues = []
        self._numbers = count(1)
        self._comment_ids = count(9001)
        self._mishaps = []
        self.fault = self._next_mishap

    def add(self, title, body="", labels=("test-failure",), **details):
        self.issues.append(Issue(self.place, next(self._numbers), title, body, list(labels), **details))
        return self.issues[-1]

    def move(self, issue, place):
        issue.former.append((issue.place, issue.number))
        issue.place, issue.number = place, next(self._numbers)

    def find(self, place, number):
        wanted = (place.lower(), int(number))
        for issue in self.issues:
            if wanted in [(name.lower(), n) for name, n in [(issue.place, issue.number), *issue.former]]:
                return issue
        return None

    def refuse_next(self, method, reply, after=0):
        """Sends `reply` instead of acting, once `after` such requests have gone well."""
        self._mishaps += [(method, self.answer)] * after + [(method, lambda request: reply)]

    def limit_rate(self, method="GET", seconds=600, after=0):
        self.refuse_next(method, self.rate_limit_reply(seconds), after)

    def lose_next_answer(self, method):
        """Acts on the request, and then drops the connection."""
        self._mishaps.append((method, lambda request: self.answer(request) and Reply(drop=True)))

    def cut_off_next_answer(self):
        self._mishaps.append(("GET", lambda request: Reply(self.answer(request).body, cut_off=True)))

    @property
    def writes(self):
        return [request for request in self.requests if request.method != "GET"]

    def _next_mishap(self, request):
        if self._mishaps and self._mishaps[0][0] == request.method:
            return self._mishaps.pop(0)[1](request)
        return None

    def _save_comment(self, issue, request, comment_id=None):
        comment_id = int(comment_id or next(self._comment_ids))
        issue.comments[comment_id] = request.json()["body"]
        return comment_id


class GitHubStandIn(TrackerStandIn):
    kind = "github"
    user = ""
    place = "acme/provider"

    @property
    def page(self):
        return f"{self.url}/{self.place}"

    def reference(self, issue):
        return f"{issue.place}#{issue.number}"

    def close(self, issue, at, reason="completed"):
        issue.closed_at, issue.reason = at, reason
        issue.moves.append("closed")

    def reopen(self, issue):
        issue.closed_at, issue.reason = None, "reopened"
        issue.moves.append("reopened")

    def rate_limit_reply(self, seconds):
        headers = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time() + seconds)}
        return Reply({"message": "API rate limit exceeded"}, 403, headers)

    def answer(self, request):
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return Reply({"message": "Bad credentials"}, 401)
        path = request.path.replace("/repositories/77/", f"/repos/{self.place}/")
        if path == f"/api/v3/repos/{self.place}/issues":
            return self._create(request.json()) if request.method == "POST" else self._list(request)
        if edited := re.fullmatch(r"/api/v3/repos/.+/issues/comments/(\d+)", path):
            for issue in self.issues:
                if int(edited[1]) in issue.comments and request.method == "PATCH":
                    return Reply({"id": self._save_comment(issue, request, edited[1])})
        one = re.fullmatch(r"/api/v3/repos/(.+)/issues/(\d+)(/comments|/labels)?(?:/(.+))?", path)
        if not (issue := one and self.find(one[1], one[2])):
            return Reply({"message": "Not Found"}, 404)
        if issue.number != int(one[2]):
            location = f"{self.url}/api/v3/repos/{issue.place}/issues/{issue.number}{one[3] or ''}"
            return Reply({"message": "Moved Permanently"}, 301, {"Location": location})
        if not one[3]:
            return Reply(
                self._json(self._edit(issue, request.json()) if request.method == "PATCH" else issue)
            )
        if one[3] == "/labels":
            return self._label(issue, request, one[4])
        if request.method == "POST":
            return Reply({"id": self._save_comment(issue, request)}, 201)
        return self._paged(request, [{"id": key, "body": text} for key, text in issue.comments.items()])

    def _edit(self, issue, sent):
        if sent["state"] == "closed" and not issue.closed_at:
            self.close(issue, datetime.now(UTC), sent["state_reason"])
        elif sent["state"] == "open" and issue.closed_at:
            self.reopen(issue)
        return issue

    def _label(self, issue, request, name):
        if request.method == "POST":
            issue.labels = list(dict.fromkeys([*issue.labels, *request.json()["labels"]]))
        elif unquote(name) in issue.labels:
            issue.labels.remove(unquote(name))
        else:
            return Reply({"message": "Label does not exist"}, 404)
        return Reply([{"name": label} for label in issue.labels])

    def _create(self, sent):
        if len(sent["body"]) > 65_536 or not sent["title"]:
            return Reply({"message": "Validation Failed"}, 422)
        return Reply(self._json(self.add(sent["title"], sent["body"], sent["labels"])), 201)

    def _list(self, request):
        labels = set(filter(None, request.query.get("labels", "").split(",")))
        since = datetime.fromisoformat(request.query.get("since", "2000-01-01T00:00:00Z"))
        issues = [
            issue
            for issue in self.issues
            if issue.place == self.place and labels <= set(issue.labels) and issue.created_at >= since
            if request.query.get("state") == "all" or not issue.closed_at
        ]
        return self._paged(request, [self._json(issue) for issue in issues])

    def _paged(self, request, rows):
        page = int(request.query.get("page", 1))
        headers = {}
        if len(rows) > page * self.page_size:
            path = request.path.replace(f"/repos/{self.place}/", "/repositories/77/")
            headers["Link"] = (
                f'<{self.url}{path}?{urlencode(request.query | {"page": page + 1})}>; rel="next"'
            )
        return Reply(rows[(page - 1) * self.page_size : page * self.page_size], headers=headers)

    def _json(self, issue):
        return {
            "repository_url": f"{self.url}/api/v3/repos/{issue.place}",
            "html_url": f"{self.url}/{issue.place}/issues/{issue.number}",
            "number": issue.number,
            "title": issue.title,
            "body": issue.body or None,
            "labels": [{"name": label} for label in issue.labels],
            "assignees": [{"login": issue.assignee}] if issue.assignee else [],
            "state": "closed" if issue.closed_at else "open",
            "state_reason": issue.reason,
            "updated_at": issue.updated,
            "closed_at": issue.closed_at and f"{issue.closed_at.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}",
            **({"pull_request": {"merged_at": None}} if issue.pull_request else {}),
        }


class JiraStandIn(TrackerStandIn):
    """Data Center, under a context path, or Cloud. Set `lagging` to keep new issues out of searches."""

    kind = "jira"
    place = "OPS"

    def __init__(self, cloud=False):
        super().__init__()
        self.cloud = cloud
        self.lagging = False
        self.locked = False  # the workflow then offers no step
        self.scoped = False  # the token then works only under `gateway`
        self.gateway = f"{self.url}/ex/jira/{CLOUD_ID}"
        self.user = ACCOUNT if cloud else ""
        self.context = "" if cloud else "/jira"

    @property
    def page(self):
        return f"{self.url}{self.context}/browse/{self.place}"

    def reference(self, issue):
        return f"{issue.place}-{issue.number}"

    def close(self, issue, at, reason="Fixed"):
        issue.closed_at, issue.reason = at, reason
        issue.moves.append("closed")

    def reopen(self, issue):
        issue.closed_at = None  # the resolution stays, as in many workflows
        issue.moves.append("reopened")

    def rate_limit_reply(self, seconds):
        return Reply({"errorMessages": ["Rate limit exceeded."]}, 429, {"Retry-After": seconds})

    def answer(self, request):
        expected = basic(f"{ACCOUNT}:{TOKEN}") if self.cloud else f"Bearer {TOKEN}"
        root = f"/ex/jira/{CLOUD_ID}" if self.scoped else self.context
        if request.headers.get("Authorization") != expected or not request.path.startswith(root):
            anonymous = Reply({"issues": []}, headers={"X-Seraph-LoginReason": "AUTHENTICATED_FAILED"})
            return anonymous if self.cloud and request.method == "GET" else self._error(401, "Log in.")
        path = request.path.removeprefix(f"{root}/rest/api/2/")
        if path == "serverInfo":
            return Reply({"deploymentType": "Cloud" if self.cloud else "Server"})
        if path == ("search/jql" if self.cloud else "search"):
            return self._search(request.query)
        if path == "issue" and request.method == "POST":
            return self._create(request.json()["fields"])
        one = re.fullmatch(r"issue/(\w+)-(\d+)(/comment|/transitions)?(?:/(\d+))?", path)
        if not (issue := one and self.find(one[1], one[2])) or (one[4] and int(one[4]) not in issue.comments):
            return self._error(410 if path == "search" else 404, "Issue does not exist.")
        if not one[3]:
            return (
                self._edit(issue, request)
                if request.method == "PUT"
                else Reply(self._json(issue, request.query))
            )
        if one[3] == "/transitions":
            return self._transitions(issue, request)
        if request.method != "GET":
            return Reply({"id": str(self._save_comment(issue, request, one[4]))}, 200 if one[4] else 201)
        rows = [{"id": str(key), "body": text} for key, text in issue.comments.items()]
        return self._by_offset(request.query, "comments", rows)

    def _edit(self, issue, request):
        for change in request.json()["update"]["labels"]:
            issue.labels = [label for label in issue.labels if label not in change.values()]
            issue.labels += [change["add"]] if "add" in change else []
        return Reply(b"", 204)

    def _transitions(self, issue, request):
        """The step that closes it demands a resolution, and one that rejects it is listed first."""
        resolutions = {"1": "Won't Do", "2": "Fixed"}
        fields = {
            "resolution": {"allowedValues": [{"id": pk, "name": name} for pk, name in resolutions.items()]}
        }
        steps = {
            "11": ("Rejected", "done"),
            "21": ("In Progress", "indeterminate"),
            "31": ("Resolved", "done"),
        }
        steps = {} if self.locked else {"41": ("Backlog", "new")} if issue.closed_at else steps
        if request.method == "GET":
            listed = [
                {"id": pk, "name": name, "to": {"name": name, "statusCategory": {"key": key}}}
                | ({"fields": fields} if pk == "31" and request.query.get("expand") else {})
                for pk, (name, key) in steps.items()
            ]
            return Reply({"transitions": listed})
        sent = request.json()
        step = sent["transition"]["id"]
        if step not in steps or (step == "31" and "fields" not in sent):
            return self._error(400, "The transition is not valid.")
        if step == "41":
            self.reopen(issue)
        elif step != "21":
            reason = resolutions[sent["fields"]["resolution"]["id"]] if step == "31" else "Rejected"
            self.close(issue, datetime.now(UTC), reason)
        return Reply(b"", 204)

    def _create(self, fields):
        if fields["issuetype"]["name"] != "Bug":
            return Reply({"errorMessages": [], "errors": {"issuetype": "Specify a valid issue type"}}, 400)
        if len(fields["summary"]) > 255 or len(fields["description"]) > 32_767:
            return self._error(400, "The entered text is too long.")
        issue = self.add(fields["summary"], fields["description"], fields.get("labels", []))
        issue.searchable = not self.lagging
        return Reply({"id": str(10_000 + issue.number), "key": self.reference(issue)}, 201)

    def _search(self, query):
        jql = query["jql"]
        issues = [issue for issue in self.issues if issue.searchable and f'project = "{issue.place}"' in jql]
        if "statusCategory != Done" in jql:
            issues = [issue for issue in issues if not issue.closed_at]
        if labels := re.search(r"labels (?:in \(([^)]*)|= ([\w-]+))", jql):
            wanted = set(re.findall(r"[\w-]+", labels[1] or labels[2]))
            issues = [issue for issue in issues if wanted & set(issue.labels)]
        if age := re.search(r"created >= -(\d+)m", jql):
            since = datetime.now(UTC) - timedelta(minutes=int(age[1]))
            issues = [issue for issue in issues if issue.created_at >= since]
        rows = [self._json(issue, query) for issue in issues]
        if not self.cloud:
            return self._by_offset(query, "issues", rows)
        end = int(query.get("nextPageToken", "at-0").removeprefix("at-")) + self.page_size
        more = {"nextPageToken": f"at-{end}"} if end < len(rows) else {}
        return Reply({"issues": rows[end - self.page_size : end], "isLast": not more, **more})

    def _by_offset(self, query, key, rows):
        start = int(query.get("startAt", 0))
        page = rows[start : start + self.page_size]
        return Reply({key: page, "startAt": start, "maxResults": self.page_size, "total": len(rows)})

    def _json(self, issue, query):
        closed = issue.closed_at and issue.closed_at.astimezone(timezone(timedelta(hours=2)))
        fields = {
            "summary": issue.title,
            "description": issue.body or None,
            "status": {
                "name": "Closed" if closed else "Backlog",
                "statusCategory": {"key": "done" if closed else "new"},
            },
            "labels": issue.labels,
            "updated": issue.updated,
            "resolution": issue.reason and {"name": issue.reason},
            "resolutiondate": closed and f"{closed:%Y-%m-%dT%H:%M:%S.000%z}",
            "assignee": {"displayName": issue.assignee} if issue.assignee else None,
        }
        asked = {name: value for name, value in fields.items() if name in query.get("fields", "").split(",")}
        return {"id": str(10_000 + issue.number), "key": self.reference(issue), "fields": asked}

    def _error(self, status, message):
        return Reply({"errorMessages": [message], "errors": {}}, status)
