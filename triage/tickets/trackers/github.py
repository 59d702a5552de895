"""GitHub Issues, on github.com and on Enterprise."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, ClassVar
from urllib.parse import quote

from triage.lib.github import api_url
from triage.lib.remote import FinalError, Params, Remote, bearer
from triage.tickets.drafts.markup import MARKDOWN, Markup
from triage.tickets.references import Home, Reference, github_reference
from triage.tickets.trackers.contract import PAGE_SIZE, PATIENCE, RemoteTicket, State, expecting, stored_text

HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
# Issues closed before GitHub asked for a reason have none, and count as done.
CLOSED_AS = {"not_planned": State.NOT_PLANNED, "duplicate": State.DUPLICATE}


def ticket_from(issue: dict[str, Any], site: str) -> RemoteTicket:
    repository = "/".join(issue["repository_url"].split("/")[-2:])
    closed = issue["state"] == "closed"
    assignees = issue.get("assignees") or filter(None, [issue.get("assignee")])
    return RemoteTicket(
        reference=github_reference(site, repository, int(issue["number"])),
        title=stored_text(issue["title"]),
        body=stored_text(issue.get("body")),
        state=_closed_as(issue) if closed else State.OPEN,
        assignee=", ".join(user["login"] for user in assignees),
        closed_at=datetime.fromisoformat(issue["closed_at"]) if closed and issue.get("closed_at") else None,
        labels=tuple(label["name"] for label in issue.get("labels") or []),
        version=issue.get("updated_at") or "",
        was_reopened=issue.get("state_reason") == "reopened",
        is_pull_request="pull_request" in issue,
    )


def _closed_as(issue: dict[str, Any]) -> State:
    never_merged = issue.get("pull_request", {}).get("merged_at", "") is None
    if never_merged:
        return State.NOT_PLANNED
    if any(label["name"].lower() == "duplicate" for label in issue.get("labels") or []):
        return State.DUPLICATE
    return CLOSED_AS.get(issue.get("state_reason") or "", State.DONE)


class GitHubIssues:
    markup: ClassVar[Markup] = MARKDOWN
    search_lags: ClassVar[bool] = False

    def __init__(self, home: Home, token: str, user: str = "", gateway: str = "") -> None:
        self._site = home.site
        self._issues = f"repos/{home.name}/issues"
        self._remote = Remote(api_url(home.site), bearer(token), HEADERS, PATIENCE)

    def read(self, reference: Reference) -> RemoteTicket:
        with expecting("GitHub"):
            return ticket_from(self._remote.get_json(_path(reference)), self._site)

    def open_tickets(self, query: str) -> Iterator[RemoteTicket]:
        """`query` lists labels, of which an issue needs any one. GitHub itself would demand all."""
        labels = [label.strip() for label in query.split(",") if label.strip()]
        seen = set()
        for chosen in [{"labels": label} for label in labels] or [{}]:
            for ticket in self._list({"state": "open", **chosen}):
                if ticket.reference not in seen:
                    seen.add(ticket.reference)
                    yield ticket

    def created_since(self, moment: datetime) -> Iterator[RemoteTicket]:
        return self._list({"state": "all", "since": f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"})

    def create(self, title: str, body: str, labels: Sequence[str], issue_type: str) -> Reference:
        issue = {"title": title, "body": body, "labels": labels}
        with expecting("GitHub"):
            return ticket_from(self._remote.send_json("POST", self._issues, issue), self._site).reference

    def move(self, reference: Reference, reopen: bool) -> None:
        state, reason = ("open", "reopened") if reopen else ("closed", "completed")
        with expecting("GitHub"):
            self._remote.send_json("PATCH", _path(reference), {"state": state, "state_reason": reason})

    def relabel(self, reference: Reference, old: Sequence[str], new: str) -> None:
        with expecting("GitHub"):
            self._remote.send_json("POST", f"{_path(reference)}/labels", {"labels": [new]})
            for label in old:
                self._remote.send_json("DELETE", f"{_path(reference)}/labels/{quote(label, safe='')}", None)

    def comments(self, reference: Reference) -> Iterator[tuple[str, str]]:
        with expecting("GitHub"):
            for comment in self._pages(f"{_path(reference)}/comments", {}):
                yield str(comment["id"]), comment["body"] or ""

    def add_comment(self, reference: Reference, text: str) -> str:
        with expecting("GitHub"):
            return str(self._remote.send_json("POST", f"{_path(reference)}/comments", {"body": text})["id"])

    def edit_comment(self, reference: Reference, comment_id: str, text: str) -> None:
        issues = _path(reference).rpartition("/")[0]
        with expecting("GitHub"):
            self._remote.send_json("PATCH", f"{issues}/comments/{comment_id}", {"body": text})

    def _list(self, params: Params) -> Iterator[RemoteTicket]:
        with expecting("GitHub"):
            # Oldest first, so that an issue opened meanwhile does not shift the pages.
            for issue in self._pages(self._issues, {"sort": "created", "direction": "asc", **params}):
                if "pull_request" not in issue:
                    yield ticket_from(issue, self._site)

    def _pages(self, path: str, params: Params) -> Iterator[dict[str, Any]]:
        rows, response = self._remote.get_page(path, {"per_page": PAGE_SIZE, **params})
        yield from rows
        followed = set()
        while link := self._remote.next_link(response):
            if link in followed:
                raise FinalError("The tracker's pages lead in a circle.")
            followed.add(link)
            rows, response = self._remote.get_page(link)
            yield from rows


def _path(reference: Reference) -> str:
    repository, _, number = reference.text.partition("#")
    return f"repos/{repository}/issues/{number}"
