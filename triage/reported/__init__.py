"""What CI reported, as plain values: the output of every format and server, and the write path's input."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from triage.reported.attributes import Attributes


class Status(StrEnum):
    """How one attempt at a test ended."""

    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"
    INTERRUPTED = "interrupted"


class Place(NamedTuple):
    """Where a report lists a test. It joins the suite's name only if it tells namesakes apart."""

    group: str = ""  # the testsuites around the case, unless they only repeat its class
    target: str = ""  # what it ran on, such as a browser
    machine: str = ""  # a host that is not known to be a target, though an earlier report may have shown it


NOWHERE = Place()


class PlacedSuite(str):
    """A suite's name that knows its place. Programs unpack attempts, so those cannot gain a field."""

    place = NOWHERE


class ReportedAttempt(NamedTuple):
    """One attempt at one test. Attempts with the same suite and test, in one place, make one result."""

    suite: str
    test: str
    status: Status
    duration: float | None = None  # seconds
    message: str = ""  # the failure's text, or the reason for a skip
    inherited: bool = False  # a Go parent that failed only because a subtest did, and has its message
    log_url: str = ""

    @property
    def place(self) -> Place:
        return self.suite.place if isinstance(self.suite, PlacedSuite) else NOWHERE


class ReportedRunFailure(NamedTuple):
    """A suite or build that failed with no failed test, such as a compile error."""

    suite: str
    message: str


@dataclass(slots=True)
class ReportedRun:
    """One file's or one build's part of a run. Parts that share an id and a variant make one run."""

    attempts: list[ReportedAttempt] = field(default_factory=list)  # each test's in the order they ran
    failures: list[ReportedRunFailure] = field(default_factory=list)
    id: str = ""  # empty unless the format or server names its runs
    variant: str = ""  # empty unless the format or server names it
    started_at: datetime | None = None  # with no offset, it is read in the project's time zone
    queued_at: datetime | None = None
    ci_attempt: int = 1  # 2 for the first re-run under the same id
    label: str = ""  # what people call it, such as "TPU #412"
    url: str = ""
    log_url: str = ""  # for results with none of their own; "{test}" stands for the test's name
    commit: str = ""
    # Names a build that can both be scraped and arrive in a file, such as "teamcity:1234".
    build_key: str = ""
    # Of its whole file. It tells apart runs that have the same results, and neither id nor date.
    fingerprint: str = field(default="", compare=False)
    warnings: list[str] = field(default_factory=list)
    # Suites whose end the log does not show, so that more of their tests may have been due.
    unfinished_suites: list[str] = field(default_factory=list, compare=False)
    attributes: Attributes = field(default_factory=dict)  # no part of what identifies the run
