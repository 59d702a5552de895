"""What every CI server offers.

A server is made from the URL of a page, without touching the network. It lists builds, and reads one.
All three steps raise only `triage.lib.remote.FinalError` or `TemporaryError`.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import islice
from typing import Any, ClassVar
from urllib.parse import SplitResult, urlsplit

from ingest.servers.selection import Selection
from triage.classify.secrets import mask_secrets
from triage.lib.remote import FinalError, RemoteError, TemporaryError
from triage.lib.wording import some_of
from triage.reported import ReportedRun
from triage.reported.attributes import add_attributes

MAX_PAGES = 5000

JsonObject = dict[str, Any]


class StillRunning(TemporaryError):
    """The build was listed as finished, but some of its parts are still running."""


class ResultsGone(FinalError):
    """A build left nothing that can still be read, so trying again is of no use."""


@dataclass
class Build:
    """One entry of a listing, with all that is needed to read it later."""

    id: str  # unique within the server's origin
    label: str
    url: str
    queued_at: datetime  # the start, where the server does not say
    started_at: datetime
    number: str = ""
    branch: str = ""
    commit: str = ""
    running: bool = False
    left_out: str = ""  # why it does not count; empty if it does
    revision: str = ""  # changes when the build has to be read again, as after a re-run
    details: JsonObject = field(default_factory=dict)  # whatever else `read` needs; stored as JSON


class Server(ABC):
    kind: ClassVar[str]
    title: ClassVar[str]
    example_url: ClassVar[str]
    has_tags: ClassVar[bool] = False
    has_parameters: ClassVar[bool] = True
    # How far before the newest known build a routine listing starts, to catch what changed late.
    looks_back: ClassVar[timedelta] = timedelta(days=3)

    base_url: str

    def __init__(
        self, url: str, token: str = "", selection: Selection | None = None, patience: float = 0
    ) -> None:
        """`patience` is how many seconds each request may wait out temporary errors."""
        self.selection = selection or Selection()
        if self.selection.tag and not self.has_tags:
            raise FinalError(f"{self.title} builds have no tags. Narrow by branch or exclusion instead.")
        if self.selection.parameters and not self.has_parameters:
            raise FinalError(
                f"{self.title} does not report a build's parameters. Write them as JUnit properties instead."
            )
        self._connect(self._split(url), token, patience)

    @property
    def origin(self) -> str:
        """The name under which this server's run ids are unique."""
        return f"{self.kind}:{self.base_url}"

    def list_builds(self, since: datetime) -> list[Build]:
        """Finished and running builds from `since` on, newest first, including those that are left out."""
        with self._expecting_own_answers():
            builds = {build.id: build for build in self._list(since)}
        return sorted(builds.values(), key=lambda build: build.queued_at, reverse=True)

    def list_passed_over(self, since: datetime, most: int) -> list[Build]:
        """Left-out builds that `list_builds` does not even ask for, as there can be very many."""
        with self._expecting_own_answers():
            return list(islice(self._passed_over(since), most))

    def read(self, build: Build) -> list[ReportedRun]:
        """The results of a finished build. Empty if it passed and ran no tests."""
        with self._expecting_own_answers():
            runs = self._read(build)
            if runs and self.selection.parameters:
                self._add_parameters(build, runs)
            return runs

    @abstractmethod
    def _connect(self, url: SplitResult, token: str, patience: float) -> None:
        """Sets `base_url`, and remembers which place on the server the URL names."""

    @abstractmethod
    def _list(self, since: datetime) -> Iterator[Build]: ...

    @abstractmethod
    def _read(self, build: Build) -> list[ReportedRun]: ...

    def _passed_over(self, since: datetime) -> Iterator[Build]:
        return iter(())

    def _parameters(self, build: Build) -> list[tuple[str, Any]]:
        """All of the build's parameters, with their values. Of two with one name, the later counts."""
        return []

    def _add_parameters(self, build: Build, runs: list[ReportedRun]) -> None:
        """Only the chosen ones leave this function, as the others may be secrets."""
        chosen = self.selection.parameters
        try:
            found = {
                name: value if isinstance(value, str) else json.dumps(value)
                for name, value in self._parameters(build)
                if name in chosen and value is not None
            }
        except FinalError as error:
            runs[-1].warnings.append(f"Its parameters could not be read. {error}")
            return
        for run in runs:
            add_attributes(run.attributes, found.items())
        if missing := [name for name in chosen if name not in found]:
            runs[-1].warnings.append(f"The server shows no value for the parameter {some_of(missing)}.")

    def _default_to_branch(self, branch: str) -> None:
        self.selection = replace(self.selection, branch=self.selection.branch or branch)

    def _wrong_url(self) -> FinalError:
        return FinalError(f"That is not a {self.title} page with builds. Use a URL like {self.example_url}")

    def _split(self, url: str) -> SplitResult:
        try:
            parts = urlsplit(url.strip())
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise self._wrong_url()
        if "@" in parts.netloc:
            raise FinalError(
                "Take the user name and password out of the URL. Tokens stay in the environment."
            )
        return parts._replace(netloc=parts.netloc.lower())

    @contextmanager
    def _expecting_own_answers(self) -> Iterator[None]:
        try:
            yield
        except RemoteError as error:
            error.args = (mask_secrets(str(error)),)  # it may quote the server
            raise
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            raise FinalError(
                f"{self.base_url} did not answer as {self.title} does ({error!r}). "
                "Check the URL and the kind of server."
            ) from error


def page_numbers() -> Iterator[int]:
    """Yields 1, 2, 3 and so on, and raises an error after MAX_PAGES."""
    yield from range(1, MAX_PAGES + 1)
    raise FinalError(f"The listing has over {MAX_PAGES:,} pages. Narrow the source, or start it later.")


def if_offered() -> suppress:
    """Ignores the error if a request's target is deleted, forbidden or not supported by this server."""
    return suppress(FinalError)
