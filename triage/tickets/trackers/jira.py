"""Jira Cloud and Data Center, through version 2 of the API, which both have."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import cached_property
from math import ceil
from typing import Any, ClassVar

from triage.lib.remote import FinalError, Params, Remote, basic, bearer
from triage.tickets.drafts.markup import JIRA_MARKUP, Markup
from triage.tickets.references import Home, Reference, jira_reference
from triage.tickets.trackers.contract import PAGE_SIZE, PATIENCE, RemoteTicket, State, expecting, stored_text

FIELDS = (
    "summary,description,status,resolution,resolutiondate,statuscategorychangedate,assignee,labels,updated"
)
CLOUD_ADVICE = (
    "On Jira Cloud a token needs its owner's e-mail address, and one with scopes also needs the API URL."
)
# Each site names its own statuses and resolutions.
NOT_A_FIX = re.compile(
    r"won.?t|cannot|can.?t|\bnot\b|reject|declin|invalid|incomplete|obsolete|cancel|abandon|later|"
    r"as designed|as intended|works for me|stale|auto.?closed|timed out|out of date|unresolved",
    re.IGNORECASE,
)


def ticket_from(issue: dict[str, Any], site: str) -> RemoteTicket:
    fields = issue["fields"]
    state = _state(fields)
    closed_at = fields.get("resolutiondate") or fields.get("statuscategorychangedate")
    return RemoteTicket(
        reference=jira_reference(site, issue["key"]),
        title=stored_text(fields.get("summary")),
        body=stored_text(fields.get("description")),
        state=state,
        assignee=(fields.get("assignee") or {}).get("displayName", ""),
        closed_at=datetime.fromisoformat(closed_at) if closed_at and state != State.OPEN else None,
        labels=tuple(fields.get("labels") or ()),
        version=fields.get("updated") or "",
    )


def _state(fields: dict[str, Any]) -> State:
    # A resolution can outlive a reopening, so only the status says whether the ticket is closed.
    if fields["status"]["statusCategory"]["key"] != "done":
        return State.OPEN
    return _closed_as(f"{fields['status']['name']} {(fields.get('resolution') or {}).get('name', '')}")


def _closed_as(names: str) -> State:
    if "duplicate" in names.lower():
        return State.DUPLICATE
    return State.NOT_PLANNED if NOT_A_FIX.search(names) else State.DONE


def _closing(transitions: Sequence[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """The requests that would close a ticket as done, and not as rejected or the like."""
    for each in transitions:
        if each["to"]["statusCategory"]["key"] != "done":
            continue
        if _closed_as(f"{each['name']} {each['to']['name']}") == State.DONE:
            offered = each.get("fields", {}).get("resolution", {}).get("allowedValues", [])
            fixes = [
                {"resolution": {"id": one["id"]}} for one in offered if _closed_as(one["name"]) == State.DONE
            ]
            if fixes or not offered:
                yield {"transition": {"id": each["id"]}} | ({"fields": fixes[0]} if fixes else {})


def _reopening(transitions: Sequence[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for category in ("new", "indeterminate"):
        leading = (each for each in transitions if each["to"]["statusCategory"]["key"] == category)
        yield from ({"transition": {"id": each["id"]}} for each in leading)


class Jira:
    markup: ClassVar[Markup] = JIRA_MARKUP
    search_lags: ClassVar[bool] = True

    def __init__(self, home: Home, token: str, user: str = "", gateway: str = "") -> None:
        self._home, self._gateway = home, gateway
        authorization = basic(f"{user}:{token.strip()}") if user and token else bearer(token)
        self._remote = Remote(f"{gateway or home.site}/rest/api/2", authorization, patience=PATIENCE)

    def read(self, reference: Reference) -> RemoteTicket:
        with expecting("Jira"):
            return ticket_from(self._get(f"issue/{reference.text}", {"fields": FIELDS}), self._home.site)

    def open_tickets(self, query: str) -> Iterator[RemoteTicket]:
        """`query` is JQL, or labels of which an issue needs any one."""
        condition = re.sub(r"(?is)\border\s+by\b[^\"']*$", "", query).strip()
        if condition and not re.search(r"(?i)[=~<>(]|\s(is|was|changed)\s", condition):
            labels = ", ".join(f'"{label}"' for label in re.findall(r'[^\s,"\\]+', condition))
            condition = f"labels in ({labels})"
        return self._search("statusCategory != Done" + (f" AND ({condition})" if condition else ""))

    def created_since(self, moment: datetime) -> Iterator[RemoteTicket]:
        # Search by age, as JQL reads dates in the account's time zone, which is unknown here.
        minutes = ceil((datetime.now(UTC) - moment).total_seconds() / 60)
        return self._search(f"created >= -{max(minutes, 1)}m")

    def create(self, title: str, body: str, labels: Sequence[str], issue_type: str) -> Reference:
        fields: dict[str, Any] = {
            "project": {"key": self._home.name},
            "issuetype": {"name": issue_type},
            "summary": title,
            "description": body,
        }
        if labels:
            fields["labels"] = ["-".join(label.split()) for label in labels]
        with expecting("Jira"):
            created = self._remote.send_json("POST", "issue", {"fields": fields})
            return jira_reference(self._home.site, created["key"])

    def move(self, reference: Reference, reopen: bool) -> None:
        path = f"issue/{reference.text}/transitions"
        with expecting("Jira"):
            offered = self._get(path, {"expand": "transitions.fields"})["transitions"]
            if not (request := next((_reopening if reopen else _closing)(offered), None)):
                raise FinalError(
                    f"Its workflow offers no step that {'reopens it' if reopen else 'closes it as done'}."
                )
            self._remote.send_json("POST", path, request)

    def relabel(self, reference: Reference, old: Sequence[str], new: str) -> None:
        changes = [*({"remove": label} for label in old), {"add": new}]
        with expecting("Jira"):
            self._remote.send_json("PUT", f"issue/{reference.text}", {"update": {"labels": changes}})

    def comments(self, reference: Reference) -> Iterator[tuple[str, str]]:
        with expecting("Jira"):
            for comment in self._by_offset(f"issue/{reference.text}/comment", {}, "comments"):
                yield str(comment["id"]), comment["body"] or ""

    def add_comment(self, reference: Reference, text: str) -> str:
        with expecting("Jira"):
            return str(
                self._remote.send_json("POST", f"issue/{reference.text}/comment", {"body": text})["id"]
            )

    def edit_comment(self, reference: Reference, comment_id: str, text: str) -> None:
        with expecting("Jira"):
            self._remote.send_json("PUT", f"issue/{reference.text}/comment/{comment_id}", {"body": text})

    @cached_property
    def _is_cloud(self) -> bool:
        return bool(self._gateway) or self._get("serverInfo", {}).get("deploymentType") == "Cloud"

    def _search(self, condition: str) -> Iterator[RemoteTicket]:
        params = {
            "jql": f'project = "{self._home.name}" AND {condition} ORDER BY created ASC',
            "fields": FIELDS,
        }
        with expecting("Jira"):
            for issue in (
                self._by_token(params) if self._is_cloud else self._by_offset("search", params, "issues")
            ):
                yield ticket_from(issue, self._home.site)

    def _by_token(self, params: Params) -> Iterator[dict[str, Any]]:
        followed = set()
        cursor: Params = {}
        while True:
            page = self._get("search/jql", {**params, "maxResults": PAGE_SIZE, **cursor})
            yield from page["issues"]
            if not (token := page.get("nextPageToken")):
                return
            if token in followed:
                raise FinalError("The tracker's pages lead in a circle.")
            followed.add(token)
            cursor = {"nextPageToken": token}

    def _by_offset(self, path: str, params: Params, key: str) -> Iterator[dict[str, Any]]:
        start = 0
        while True:
            page = self._get(path, {**params, "maxResults": PAGE_SIZE, "startAt": start})
            yield from page[key]
            start += len(page[key])
            if not page[key] or start >= page["total"]:
                return

    def _get(self, path: str, params: Params) -> Any:
        try:
            answer, response = self._remote.get_page(path, params)
        except FinalError as error:
            if error.status != 401 or self._gateway:
                raise
            raise FinalError(f"{error} {CLOUD_ADVICE}", 401) from None
        # Jira treats a bad token as an anonymous visitor: it answers 200, and leaves tickets out.
        if "FAILED" in response.headers.get("X-Seraph-LoginReason", ""):
            raise FinalError(f"Jira did not accept the token. {CLOUD_ADVICE}", 401)
        return answer
