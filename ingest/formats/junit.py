"""JUnit XML, in the dialects of Ant, Surefire, Gradle, pytest, Jest, Ginkgo and Go's converters."""

import re
from dataclasses import dataclass, field
from io import BufferedReader

from ingest.formats import limits, xml_events
from ingest.formats.dates import date_or_none, earliest
from ingest.formats.durations import read_seconds
from ingest.formats.go_junit import settle_unfinished
from ingest.formats.messages import MessageBuffer, join_messages, says_nothing, without_colours
from ingest.formats.subtests import inherit_subtest_failures
from ingest.formats.suites import short_suite
from triage.reported import ReportedAttempt, ReportedRun, ReportedRunFailure, Status
from triage.reported.attributes import add_attributes

_SUITES = ("testsuite", "testsuites")
_FAILURES = ("failure", "error")
_BEFORE_A_PASS = ("flakyfailure", "flakyerror")
_AFTER_A_FAILURE = ("rerunfailure", "rerunerror")
_OUTPUT = ("system-out", "system-err")
_WITH_TEXT = {*_FAILURES, *_BEFORE_A_PASS, *_AFTER_A_FAILURE, *_OUTPUT, "skipped", "stacktrace"}
_STATUS_ATTRIBUTE = {
    **dict.fromkeys(("disabled", "skipped", "notrun", "ignored", "pending"), Status.SKIPPED),
    **dict.fromkeys(("failed", "fail", "failure", "error"), Status.FAILED),
}
# Cases that tools make up to report a suite that did not build, load or exit cleanly.
_STAND_IN_NAMES = ("", "TestMain", "[build failed]", "[setup failed]")
_STAND_IN_MESSAGES = ("Build error", "Runtime error", "collection failure")
_FILLERS = ("Failed", "Skipped", "failed", "skipped")  # the message of every case, in Go's converters
# Ant and Surefire list all of the JVM's properties, and Ginkgo its outcome. These explain no failure.
_NOT_ATTRIBUTES = re.compile(
    r"(?:env|sun|user|surefire|awt|jdk|file|native|stdout|stderr)\..*|java\.(?!version$|vendor$).*"
    r"|.*\.(?:path|separator)|basedir|localRepository|SuiteSucceeded|coverage\.statements\.pct"
)
_STARTS_AS_JUNIT = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:[?!].*<)?testsuite", re.DOTALL | re.IGNORECASE)


def recognises(head: bytes) -> bool:
    if tags := xml_events.first_tags(head):
        return any(xml_events.local_name(tag) in _SUITES for tag in tags[:2])
    return bool(_STARTS_AS_JUNIT.match(head))


def read(stream: BufferedReader) -> list[ReportedRun]:
    report = _Report()
    xml_events.parse(stream, report)
    report.run.attempts = inherit_subtest_failures(report.run.attempts)
    return [report.run]


@dataclass(slots=True)
class _Element:
    tag: str
    attributes: dict[str, str]
    suite: str  # the innermost named testsuite
    attempts_before: int
    text: MessageBuffer | None
    children: list["_Element"] = field(default_factory=list)  # only those with text

    def get(self, attribute: str) -> str:
        return without_colours(self.attributes.get(attribute, "")).strip()

    def all(self, *tags: str) -> list["_Element"]:
        return [child for child in self.children if child.tag in tags]

    def output(self) -> str:
        return join_messages(*(child.body() for child in self.all(*_OUTPUT)))

    def body(self) -> str:
        traces = (trace.body() for trace in self.all("stacktrace"))
        return join_messages(self.text.text() if self.text else "", *traces)

    def message(self) -> str:
        summary, kind, body = self.get("message"), self.get("type"), self.body()
        # Include the type only if it names an exception that the text does not.
        if kind.endswith(("Exception", "Error")) and kind.rpartition(".")[2] not in summary + body:
            summary = f"{kind}: {summary}" if summary else kind
        return join_messages("" if body and summary in _FILLERS else summary, body)


class _Report:
    """Holds only the open elements, so a case is forgotten once its attempts are known."""

    def __init__(self) -> None:
        self.run = ReportedRun()
        self._open = [_Element("", {}, "", 0, None)]

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        xml_events.check_depth(len(self._open))
        tag, parent = xml_events.local_name(tag), self._open[-1]
        text = MessageBuffer() if tag in _WITH_TEXT else parent.text
        element = _Element(tag, attributes, parent.suite, len(self.run.attempts), text)
        if tag in _WITH_TEXT:
            parent.children.append(element)
        elif tag in _SUITES:
            self.run.started_at = earliest(self.run.started_at, date_or_none(element.get("timestamp")))
            if tag == "testsuite":
                element.suite = element.get("name") or parent.suite
        elif tag == "property" and parent.tag == "properties" and self._open[-2].tag in _SUITES:
            element.text = MessageBuffer()
        self._open.append(element)

    def text(self, piece: str) -> None:
        if buffer := self._open[-1].text:
            buffer.add(piece)

    def end(self, tag: str) -> None:
        element = self._open.pop()
        if element.tag == "testcase":
            self._end_case(element)
            limits.check_tests_in_run(len(self.run.attempts) + len(self.run.failures))
        elif element.tag in _SUITES:
            self._end_suite(element)
        elif element.tag == "property" and element.text and self._open[-2].tag in _SUITES:
            self._end_property(element)

    def _end_property(self, element: _Element) -> None:
        if not _NOT_ATTRIBUTES.fullmatch(name := element.get("name")):
            add_attributes(self.run.attributes, [(name, element.get("value") or element.body().strip())])

    def _end_case(self, case: _Element) -> None:
        name = case.get("name")
        suite = short_suite(case.get("classname") or case.suite)
        failures = case.all(*_FAILURES)
        if self.run.started_at is None:
            self.run.started_at = date_or_none(case.attributes.get("timestamp"))
        if failures and (name in _STAND_IN_NAMES or failures[0].get("message") in _STAND_IN_MESSAGES):
            if failures[0].get("message") == "collection failure" and not case.get("classname"):
                suite = name  # pytest names the module here
            self.run.failures.append(ReportedRunFailure(suite, _failure_text(failures, case)))
        elif name := name or case.get("classname"):
            self.run.attempts.extend(_attempts(case, suite, name))

    def _end_suite(self, suite: _Element) -> None:
        attempts = self.run.attempts[suite.attempts_before :]
        name = short_suite(suite.suite)
        # Trust the counts in a suite's header only if it lists no cases.
        only_header_fails = (
            suite.tag == "testsuite"
            and not attempts
            and not self.run.failures
            and any(suite.get(count).strip("0").isdigit() for count in ("errors", "failures"))
        )
        if (failures := suite.all(*_FAILURES)) or only_header_fails:
            message = _failure_text(failures, suite) or "The suite failed, and lists no test."
            self.run.failures.append(ReportedRunFailure(name, message))
        elif suite.tag == "testsuite":
            crashes = [failure.message for failure in self.run.failures[-1:] if failure.suite == name]
            self.run.attempts[suite.attempts_before :] = settle_unfinished(
                attempts, [suite.output(), *crashes]
            )


def _attempts(case: _Element, suite: str, test: str) -> list[ReportedAttempt]:
    status, message = Status.PASSED, ""
    if failures := case.all(*_FAILURES):
        status, message = Status.FAILED, _failure_text(failures, case)
    elif skips := case.all("skipped"):
        status, message = Status.SKIPPED, skips[0].message()
    elif word := case.attributes.get("status"):
        status = _STATUS_ATTRIBUTE.get(word.lower(), Status.PASSED)
        message = case.output() if status is Status.FAILED else ""
    attempt = ReportedAttempt(suite, test, status, read_seconds(case.attributes.get("time", "nan")), message)
    if not case.children:
        return [attempt]

    def retries(tags: tuple[str, ...]) -> list[ReportedAttempt]:
        return [
            ReportedAttempt(
                suite, test, Status.FAILED, read_seconds(one.get("time")), _failure_text([one], one)
            )
            for one in case.all(*tags)
        ]

    if status is Status.PASSED:
        return [*retries(_BEFORE_A_PASS + _AFTER_A_FAILURE), attempt]
    return [*retries(_BEFORE_A_PASS), attempt, *retries(_AFTER_A_FAILURE)]


def _failure_text(failures: list[_Element], owner: _Element) -> str:
    text = join_messages(*(failure.message() for failure in failures))
    unexplained = all(says_nothing(failure.body()) for failure in failures)
    return join_messages(text, owner.output()) if unexplained else text
