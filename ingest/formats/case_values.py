"""Test cases as a JUnit file or a CI server lists them, before anything is made of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ingest.formats.messages import join_messages
from triage.classify.vagueness import says_nothing
from triage.reported import Status

_FILLERS = ("Failed", "Skipped", "failed", "skipped")  # the message of every case, in Go's converters


class Detail(NamedTuple):
    """Why a case failed or was skipped. A source with only one text gives it as the `body`."""

    message: str = ""  # the one-line summary
    body: str = ""  # the stack trace or log
    kind: str = ""  # JUnit's `type`

    def text(self) -> str:
        message, body, kind = self
        # Include the type only if it names an exception that the text does not.
        if kind.endswith(("Exception", "Error")) and kind.rpartition(".")[2] not in message + body:
            message = f"{kind}: {message}" if message else kind
        return join_messages("" if body and message in _FILLERS else message, body)


@dataclass(slots=True)
class Case:
    name: str
    classname: str = ""
    status: Status = Status.PASSED  # at face value: a case with a failure or an error is failed
    duration: float | None = None  # seconds
    details: Sequence[Detail] = ()
    output: str = ""  # what it printed; used only where `needs_output`
    earlier: Sequence["Case"] = ()  # failed attempts before this one, which need no names
    later: Sequence["Case"] = ()  # failed reruns after it

    @property
    def needs_output(self) -> bool:
        """Whether it failed without saying why. A server need fetch the output of no other case."""
        return self.status is Status.FAILED and all(says_nothing(each.body) for each in self.details)

    def text(self) -> str:
        if self.status is Status.PASSED:
            return ""
        text = join_messages(*(detail.text() for detail in self.details))
        return join_messages(text, self.output) if self.needs_output else text


@dataclass(slots=True)
class Suite:
    """Cases that ran together, in the order given. They may be of many classes or Go packages."""

    name: str = ""  # JUnit's `testsuite`; leave it empty if the source has only a job's name
    cases: list[Case] = field(default_factory=list)
    host: str = ""
    in_report_with_id: bool = False  # the `testsuites` around it has an `id`, as Playwright's does
    parents: tuple[str, ...] = ()  # the names of the suites around it, outermost first
    details: Sequence[Detail] = ()  # errors of the suite itself
    output: str = ""
    declared_tests: int | None = None  # as its header counts them
    declares_failure: bool = False  # its header counts a failure, and no suite inside it can explain that
