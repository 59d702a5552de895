"""GitLab CI: the scheduled pipelines of a project, with their child pipelines."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import SplitResult, parse_qsl

from ingest.servers.contract import Build, JsonObject, Server, if_offered
from ingest.servers.gitlab.api import FINISHED, Api, possible_prefixes, project_in
from ingest.servers.gitlab.results import read_pipeline
from ingest.servers.parts import runs_of
from ingest.servers.selection import MANUAL, why_unscheduled
from triage.lib.remote import FinalError
from triage.reported import ReportedRun

REPORT_CACHE = timedelta(minutes=3)


class GitLab(Server):
    kind = "gitlab"
    title = "GitLab"
    example_url = "https://gitlab.example.com/group/project/-/pipelines"

    def _connect(self, url: SplitResult, token: str, patience: float) -> None:
        self.base_url, self._page = f"{url.scheme}://{url.netloc}", url.path
        self._apis = {
            prefix: Api(self.base_url, prefix, token, patience) for prefix in possible_prefixes(url.path)
        }
        if not self._apis:
            raise self._wrong_url()
        self._default_to_branch(dict(parse_qsl(url.query)).get("ref", ""))

    def _list(self, since: datetime) -> Iterator[Build]:
        only = {} if self.selection.count_all else {"source": "schedule"}
        return (self._build(row, prefix) for row, prefix in self._pipelines(since, only))

    def _passed_over(self, since: datetime) -> Iterator[Build]:
        found = () if self.selection.count_all else self._pipelines(since, {})
        return (self._build(row, prefix) for row, prefix in found if _source_of(row) != "schedule")

    def _pipelines(self, since: datetime, only: dict[str, str]) -> Iterator[tuple[JsonObject, str]]:
        """Each comes with the path prefix under which the server answered."""
        search = {"updated_after": f"{since.astimezone(UTC) - timedelta(seconds=1):%Y-%m-%dT%H:%M:%SZ}"}
        not_found = []
        for prefix, api in self._apis.items():
            try:
                for row in api.rows(f"{project_in(self._page, prefix)}/pipelines", search | only):
                    yield row, prefix
            except FinalError as error:
                if error.status != 404:
                    raise
                not_found.append(error)
            else:
                return
        raise not_found[0]

    def _read(self, build: Build) -> list[ReportedRun]:
        api = self._apis[build.details["prefix"]]
        project = project_in(self._page, api.prefix)
        with if_offered():  # a listing has only the time of creation
            if start := api.get_json(f"{project}/pipelines/{build.id}").get("started_at"):
                build = replace(build, started_at=datetime.fromisoformat(start))
        return runs_of(build, read_pipeline(api, project, build, self.selection), self.selection)

    def _parameters(self, build: Build) -> list[tuple[str, Any]]:
        api = self._apis[build.details["prefix"]]
        variables = api.get_json(f"{project_in(self._page, api.prefix)}/pipelines/{build.id}/variables")
        return [(each["key"], each.get("value")) for each in variables]

    def _build(self, row: JsonObject, prefix: str) -> Build:
        name, branch = row.get("name") or "Pipeline", row.get("ref") or ""
        created_at = datetime.fromisoformat(row["created_at"])
        updated_at = datetime.fromisoformat(row.get("updated_at") or row["created_at"])
        # GitLab may serve a stale report just after a change, so the build is read again later.
        fresh = abs(datetime.now(UTC) - updated_at) < REPORT_CACHE
        left_out = self.selection.why_left_out([name], branch, _source_of(row) != "schedule")
        if left_out == MANUAL:
            left_out = why_unscheduled(_source_of(row))
        return Build(
            id=str(row["id"]),
            label=f"{name} #{row['id']}",
            url=row.get("web_url") or "",
            queued_at=created_at,
            started_at=created_at,
            number=str(row.get("iid", row["id"])),
            branch=branch,
            commit=row.get("sha") or "",
            running=row["status"] not in FINISHED,
            left_out=left_out or ("skipped" if row["status"] == "skipped" else ""),
            revision=f"{row['status']} {updated_at.isoformat()}{' fresh' if fresh else ''}",
            details={"name": name, "status": row["status"], "prefix": prefix},
        )


def _source_of(pipeline: JsonObject) -> str:
    return pipeline.get("source") or "schedule"
