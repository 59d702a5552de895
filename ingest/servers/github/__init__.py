"""GitHub Actions, on github.com, ghe.com or an Enterprise Server: one workflow, or all of a repository's."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from urllib.parse import SplitResult, parse_qs

from ingest.servers.contract import Build, JsonObject, Server
from ingest.servers.github.api import Api
from ingest.servers.github.results import read_run
from ingest.servers.parts import runs_of
from ingest.servers.selection import MANUAL, why_unscheduled
from triage.lib.github import api_url
from triage.reported import ReportedRun

SEARCH_CAP = 1000
SCHEDULED = {"event": "schedule"}


_PAGE = re.compile(r"/(?P<repository>[\w.-]+/[\w.-]+?)(\.git)?(/actions(?P<workflow>/workflows/[^/]+)?)?/?")
_SECOND = timedelta(seconds=1)


class GitHub(Server):
    kind = "github"
    title = "GitHub Actions"
    example_url = "https://github.com/example/provider/actions/workflows/nightly.yml"
    has_parameters = False
    looks_back = timedelta(days=35)  # a run can be re-run for a month, and keeps its date

    def _connect(self, url: SplitResult, token: str, patience: float) -> None:
        # Accept the URL of a workflow's file as well as the URL of its runs.
        page = _PAGE.fullmatch(re.sub(r"/blob/.+/\.github/workflows/", "/actions/workflows/", url.path))
        if not page:
            raise self._wrong_url()
        public = url.hostname in ("github.com", "www.github.com")
        self.base_url = "https://github.com" if public else f"{url.scheme}://{url.netloc}"
        self._api = Api(f"{api_url(self.base_url)}/repos/{page['repository']}", token, patience)
        self._runs_path = f"actions{page['workflow'] or ''}/runs"
        if branch := re.search(r"branch:(\S+)", " ".join(parse_qs(url.query).get("query", []))):
            self._default_to_branch(branch[1])

    def _list(self, since: datetime) -> Iterator[Build]:
        return map(self._build, self._runs(since, None, {} if self.selection.count_all else SCHEDULED))

    def _passed_over(self, since: datetime) -> Iterator[Build]:
        runs = () if self.selection.count_all else self._runs(since, None, {})
        return (self._build(run) for run in runs if run.get("event", "schedule") != "schedule")

    def _read(self, build: Build) -> list[ReportedRun]:
        return runs_of(build, read_run(self._api, build, self.selection), self.selection)

    def _runs(self, start: datetime, end: datetime | None, only: dict[str, str]) -> Iterator[JsonObject]:
        """GitHub silently cuts a search off at SEARCH_CAP runs, so a period with that many is halved."""
        start = start.astimezone(UTC).replace(microsecond=0)
        created = f"{_stamp(start)}..{_stamp(end)}" if end else f">={_stamp(start)}"
        search = {"created": created} | only
        half = ((end or datetime.now(UTC)) - start) // _SECOND // 2 * _SECOND
        for page in self._api.pages(self._runs_path, search):
            if page.get("total_count", 0) >= SEARCH_CAP and half >= _SECOND:
                yield from self._runs(start + half + _SECOND, end, only)
                yield from self._runs(start, start + half, only)
                return
            yield from page["workflow_runs"]

    def _build(self, run: JsonObject) -> Build:
        name, branch = run.get("name") or "Workflow", run.get("head_branch") or ""
        attempt, event = run.get("run_attempt") or 1, run.get("event", "schedule")
        created_at = datetime.fromisoformat(run["created_at"])
        started_at = datetime.fromisoformat(run.get("run_started_at") or run["created_at"])
        left_out = self.selection.why_left_out([name, run.get("path") or ""], branch, event != "schedule")
        if left_out == MANUAL or (left_out and event.startswith("pull_request")):
            left_out = why_unscheduled(event)
        return Build(
            id=str(run["id"]),
            label=f"{name} #{run.get('run_number', run['id'])}",
            url=run.get("html_url") or "",
            queued_at=created_at,
            started_at=started_at if attempt == 1 else created_at,
            number=str(run.get("run_number", "")),
            branch=branch,
            commit=run.get("head_sha") or "",
            running=run.get("status", "completed") != "completed",
            left_out=left_out or ("skipped" if run.get("conclusion") == "skipped" else ""),
            revision=str(attempt),
            details={"name": name, "conclusion": run.get("conclusion"), "last_start": started_at.isoformat()},
        )


def _stamp(time: datetime) -> str:
    return f"{time:%Y-%m-%dT%H:%M:%SZ}"
