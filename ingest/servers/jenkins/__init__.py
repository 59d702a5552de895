"""Jenkins: a job, a folder, a multibranch project, a view, or one cell of a matrix job."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any
from urllib.parse import SplitResult

from ingest.servers.contract import Build, Server
from ingest.servers.jenkins.listing import Listing
from ingest.servers.jenkins.results import read_build
from ingest.servers.parts import runs_of
from triage.lib.remote import FinalError, Remote, basic, bearer
from triage.reported import ReportedRun

_PAGE = re.compile(r"(?P<context>.*?)(?P<place>(/(job|view)/[^/]+)+(/[^/]+(=|%3D)[^/]+)?)(/.*)?")


class Jenkins(Server):
    kind = "jenkins"
    title = "Jenkins"
    example_url = "https://ci.example.com/job/nightly/"

    def _connect(self, url: SplitResult, token: str, patience: float) -> None:
        if not (page := _PAGE.fullmatch(url.path)):
            raise self._wrong_url()
        self.base_url = f"{url.scheme}://{url.netloc}{page['context']}"
        self._place = page["place"]
        # A token with no user name works only behind a gateway that takes bearer tokens.
        self._remote = Remote(
            self.base_url, basic(token) if ":" in token else bearer(token), patience=patience
        )

    def _list(self, since: datetime) -> Iterator[Build]:
        try:
            yield from Listing(self._remote, self.selection, since).builds(self._place)
        except FinalError as error:
            if error.status not in (401, 403):
                raise
            raise FinalError(f"{error} Jenkins takes a token as user:token.", error.status) from None

    def _read(self, build: Build) -> list[ReportedRun]:
        return runs_of(build, read_build(self._remote, build, self.selection), self.selection)

    def _parameters(self, build: Build) -> list[tuple[str, Any]]:
        tree = {"tree": "actions[parameters[name,value]]"}
        actions = self._remote.get_json(f"{build.details['path']}/api/json", tree).get("actions") or []
        return [
            (each["name"], each.get("value"))
            for action in filter(None, actions)
            for each in action.get("parameters") or []
        ]
