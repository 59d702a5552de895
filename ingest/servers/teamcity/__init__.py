"""TeamCity: a project with its subprojects, or one build configuration."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any
from urllib.parse import SplitResult, parse_qsl, unquote

from ingest.servers.contract import Build, Server
from ingest.servers.parts import runs_of
from ingest.servers.teamcity.listing import Listing
from ingest.servers.teamcity.rest import Rest, locator_value
from ingest.servers.teamcity.results import read_build
from triage.reported import ReportedRun

_PAGE = re.compile(r"(?P<context>.*?)/(?P<page>project|buildConfiguration)/(?P<id>[^/]+)(/.*)?")
_CLASSIC_PAGE = re.compile(r"(?P<context>.*?)(/admin)?/\w+\.html")


class TeamCity(Server):
    kind = "teamcity"
    title = "TeamCity"
    example_url = "https://ci.example.com/project/Nightly"
    has_tags = True

    def _connect(self, url: SplitResult, token: str, patience: float) -> None:
        query = dict(parse_qsl(url.query))
        if page := _PAGE.fullmatch(url.path):
            query["projectId" if page["page"] == "project" else "buildTypeId"] = unquote(page["id"])
        page = page or _CLASSIC_PAGE.fullmatch(url.path)
        if page and "buildTypeId" in query:
            self._scope = f"buildType:(id:{locator_value(query['buildTypeId'])})"
        elif page and "projectId" in query:
            self._scope = f"affectedProject:(id:{locator_value(query['projectId'])})"
        else:
            raise self._wrong_url()
        branch = next((value for key, value in query.items() if key.partition("_")[0] == "branch"), "")
        self._default_to_branch("" if branch == "__all_branches__" else branch)
        self.base_url = f"{url.scheme}://{url.netloc}{page['context']}"
        self._rest = Rest(self.base_url, token, patience)

    def _list(self, since: datetime) -> Iterator[Build]:
        return Listing(self._rest, self._scope, self.selection, since).builds()

    def _passed_over(self, since: datetime) -> Iterator[Build]:
        if tag := self.selection.tag:
            tagged = {build.id for build in self._list(since)}
            for build in Listing(self._rest, self._scope, replace(self.selection, tag=""), since).builds():
                if build.id not in tagged:
                    yield replace(build, left_out=f"not tagged {tag}")

    def _read(self, build: Build) -> list[ReportedRun]:
        runs = runs_of(build, [read_build(self._rest, build)], self.selection)
        for run in runs:
            run.build_key = f"teamcity:{build.id}"
        return runs

    def _parameters(self, build: Build) -> list[tuple[str, Any]]:
        """The resulting ones have references resolved and include the agent's, but need more rights."""
        kinds = ("properties", "resultingProperties")
        fields = ",".join(f"{kind}(property(name,value))" for kind in kinds)
        return [
            (each["name"], each.get("value"))
            for row in self._rest.rows("build", f"id:{build.id},defaultFilter:false", fields)
            for kind in kinds
            for each in (row.get(kind) or {}).get("property") or []
        ]
