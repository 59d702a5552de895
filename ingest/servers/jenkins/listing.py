"""Which Jenkins builds there are, and which of them count."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import quote, unquote

from ingest.servers.contract import Build, JsonObject, if_offered, page_numbers
from ingest.servers.selection import PULL_REQUEST, Selection, same_branch
from triage.lib.remote import Remote

PAGE_SIZE = 50
DEEPEST = 8  # folders in folders, or jobs that start jobs
TREE = (
    "allBuilds[number,url,result,building,inProgress,timestamp,duration,"
    "actions[causes[shortDescription,upstreamUrl,upstreamBuild],lastBuiltRevision[SHA1,branch[name]]]]"
)
MAIN_BRANCHES = ("main", "master", "trunk", "develop")

_BY_HAND = re.compile(r"User(Id)?Cause|ReplayCause|RebuildCause|RestartDeclarative|^ ?Started by user")
_BY_PUSH = re.compile(r"Branch(Event|Indexing)Cause")
_BY_PULL_REQUEST = re.compile(r"Ghprb|PullRequest|GitHubPRCause")
_VIEW = re.compile(r"/(job|view)/[^/]+")


class Job(NamedTuple):
    path: str  # below the server's base URL, without views
    is_branch: bool = False

    @property
    def names(self) -> list[str]:
        return [unquote(unquote(name)) for name in re.findall(r"/(?:job/)?([^/]+)", self.path)]


class Listing:
    def __init__(self, remote: Remote, selection: Selection, since: datetime) -> None:
        self._remote, self._selection, self._since = remote, selection, since
        self._items: dict[str, JsonObject] = {}
        self._rows: dict[str, dict[int, JsonObject]] = {}

    def builds(self, place: str) -> Iterator[Build]:
        for job in dict.fromkeys(self._jobs(place)):
            for row in self._rows_of(job.path).values():
                if _time_of(row) >= self._since:
                    yield self._build(job, row)

    def _jobs(self, place: str, depth: int = 0) -> Iterator[Job]:
        path = _without_views(place)
        address = path if re.search(r"/job/[^/]+$", place) else place
        item = self._item(address)
        if "jobs" not in item:
            yield Job(path)
            return
        for child in item["jobs"]:
            # Returned URLs may name another host, so paths are built from names.
            # A view can list jobs from any folder below it, which only their full names show.
            name = child.get("fullName") or child["name"]
            child_path = "" if child.get("fullName") else path
            child_path += "".join(f"/job/{quote(step, safe='')}" for step in name.split("/"))
            folder = child_path.rpartition("/job/")[0]
            if folder and "MultiBranchProject" in self._item(folder).get("_class", ""):
                yield Job(child_path, is_branch=True)
            elif depth < DEEPEST:
                yield from self._jobs(child_path, depth + 1)

    def _item(self, address: str) -> JsonObject:
        if address not in self._items:
            tree = {"tree": "jobs[name,fullName]"}
            self._items[address] = self._remote.get_json(f"{address}/api/json", tree)
        return self._items[address]

    def _rows_of(self, path: str) -> dict[int, JsonObject]:
        if path not in self._rows:
            rows: dict[int, JsonObject] = {}
            for page in page_numbers():
                tree = f"{TREE}{{{(page - 1) * PAGE_SIZE},{page * PAGE_SIZE}}}"
                found = self._remote.get_json(f"{path}/api/json", {"tree": tree}).get("allBuilds") or []
                before = len(rows)
                rows.update((row["number"], row) for row in found)
                if len(found) < PAGE_SIZE or len(rows) == before or _time_of(found[-1]) < self._since:
                    break
            self._rows[path] = rows
        return self._rows[path]

    def _build(self, job: Job, row: JsonObject) -> Build:
        names = job.names
        full_name = "/".join(names)
        branch, commit = self._branch_and_commit(job, row)
        return Build(
            id=f"{full_name}#{row['number']}",
            label=f"{full_name} #{row['number']}",
            url=f"{self._remote.base_url}{job.path}/{row['number']}/",
            queued_at=_time_of(row),
            started_at=_time_of(row),
            number=str(row["number"]),
            branch=branch,
            commit=commit,
            running=bool(row.get("building") or row.get("inProgress")) or not row.get("result"),
            left_out=self._why_left_out(job, row, branch),
            details={
                "path": f"{job.path}/{row['number']}",
                "suite": names[-2] if job.is_branch or "=" in names[-1] else names[-1],
                "result": row.get("result"),
                "matrix": "MatrixBuild" in row.get("_class", ""),
            },
        )

    def _branch_and_commit(self, job: Job, row: JsonObject) -> tuple[str, str]:
        """A build can check out several repositories. The one on the source's branch is preferred."""
        revisions = [
            action["lastBuiltRevision"] for action in _actions(row) if action.get("lastBuiltRevision")
        ]
        checkouts = [
            (branch.get("name") or "", revision.get("SHA1") or "")
            for revision in revisions
            for branch in revision.get("branch") or [{}]
        ]
        name = job.names[-1]
        wanted = name if job.is_branch else self._selection.branch
        matching = [checkout for checkout in checkouts if same_branch(checkout[0], wanted)]
        branch, commit = next(iter(matching or checkouts), ("", ""))
        named_for_branch = job.is_branch or name == wanted or re.fullmatch(r"[PM]R-\d+", name)
        return name if named_for_branch else branch, commit

    def _why_left_out(self, job: Job, row: JsonObject, branch: str) -> str:
        selection, causes = self._selection, self._first_causes(row)
        manual = any(_BY_HAND.search(cause) for cause in causes)
        if reason := selection.why_left_out([*job.names, "/".join(job.names)], branch, manual):
            return reason
        if row.get("result") == "NOT_BUILT":
            return "not built"
        if selection.count_all:
            return ""
        if any(_BY_PULL_REQUEST.search(cause) for cause in causes):
            return PULL_REQUEST
        side_branch = job.is_branch and not selection.branch and branch not in MAIN_BRANCHES
        if side_branch and causes and all(_BY_PUSH.search(cause) for cause in causes):
            return "a push to a side branch"
        return ""

    def _first_causes(self, row: JsonObject, depth: int = 0) -> list[str]:
        """What started the build or, where that can be seen, the job that started it."""
        found = []
        for cause in (cause for action in _actions(row) for cause in action.get("causes") or []):
            if upstream := depth < DEEPEST and self._upstream(cause):
                found += self._first_causes(upstream, depth + 1)
            else:
                found.append(f"{cause.get('_class', '')} {cause.get('shortDescription', '')}")
        return found

    def _upstream(self, cause: JsonObject) -> JsonObject | None:
        if not cause.get("upstreamUrl"):
            return None
        path = _without_views(f"/{cause['upstreamUrl'].strip('/')}")
        with if_offered():
            self._rows_of(path)
        return self._rows.setdefault(path, {}).get(cause.get("upstreamBuild", 0))


def _without_views(place: str) -> str:
    return _VIEW.sub(lambda step: step[0] if step[1] == "job" else "", place)


def _actions(row: JsonObject) -> list[JsonObject]:
    return [action for action in row.get("actions") or [] if action]


def _time_of(row: JsonObject) -> datetime:
    return datetime.fromtimestamp(row["timestamp"] / 1000, UTC)
