"""Test cases as a JUnit file or a CI server lists them, and the one reading of what they mean.

A reader copies what it is given into `Suite` and `Case`, decides nothing, and calls `interpret`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ingest.formats.go_junit import settle_unfinished
from ingest.formats.messages import join_messages, says_nothing
from ingest.formats.subtests import inherit_subtest_failures
from ingest.formats.suites import short_suite
from triage.reported import ReportedAttempt, ReportedRun, ReportedRunFailure, Status

# Cases that tools make up to report a suite that did not build, load or exit cleanly.
_STAND_IN_NAMES = (
    *("", "TestMain", "[build failed]", "[setup failed]"),
    *("[empty]", "[failed-to-read]", "<init>"),  # Jenkins
)
_STAND_IN_MESSAGES = ("Build error", "Runtime error", "collection failure")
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


@dataclass(slots=True)
class Suite:
    """Cases that ran together, in the order given. They may be of many classes or Go packages."""

    name: str = ""  # JUnit's `testsuite`; leave it empty if the source has only a job's name
    cases: list[Case] = field(default_factory=list)
    host: str = ""
    parents: tuple[str, ...] = ()  # the names of the suites around it, outermost first
    details: Sequence[Detail] = ()  # errors of the suite itself
    output: str = ""
    declared_tests: int | None = None  # as its header counts them
    declares_failure: bool = False  # its header counts a failure, and no suite inside it can explain that


def interpret(suites: Iterable[Suite]) -> ReportedRun:
    """The attempts and run failures of one report. The caller adds the run's date, id and the like."""
    run = ReportedRun()
    for suite in suites:
        _add_suite(run, suite)
    run.attempts = inherit_subtest_failures(run.attempts)
    return run


def _add_suite(run: ReportedRun, suite: Suite) -> None:
    by_class: dict[str, list[ReportedAttempt]] = {}
    failures = []
    for case in suite.cases:
        name = short_suite(case.classname or suite.name)
        summary = case.details[0].message if case.details else ""
        if case.status is Status.FAILED and (case.name in _STAND_IN_NAMES or summary in _STAND_IN_MESSAGES):
            if summary == "collection failure" and not case.classname:
                name = case.name  # pytest names the module here
            failures.append(ReportedRunFailure(name, _message(case) or f"{case.name} {name}".strip()))
        elif test := case.name or case.classname:
            by_class.setdefault(name, []).extend(_attempts(case, name, test))
    # Trust the counts in a suite's header only if it lists no cases.
    if suite.details or (suite.declares_failure and not (suite.cases or run.failures)):
        message = _message(Case("", status=Status.FAILED, details=suite.details, output=suite.output))
        failures.append(
            ReportedRunFailure(short_suite(suite.name), message or "The suite failed, and lists no test.")
        )
    for name, attempts in by_class.items():
        crashes = [failure.message for failure in failures if failure.suite in (name, "")]
        run.attempts += settle_unfinished(attempts, [suite.output, *crashes])
    run.failures += failures


def _attempts(case: Case, suite: str, test: str) -> list[ReportedAttempt]:
    tries = (
        [*case.earlier, *case.later, case]
        if case.status is Status.PASSED
        else [*case.earlier, case, *case.later]
    )
    return [ReportedAttempt(suite, test, each.status, each.duration, _message(each)) for each in tries]


def _message(case: Case) -> str:
    if case.status is Status.PASSED:
        return ""
    text = join_messages(*(detail.text() for detail in case.details))
    return join_messages(text, case.output) if case.needs_output else text
