"""JUnit XML, in the dialects of Ant, Surefire, Gradle, pytest, Jest, Ginkgo and Go's converters."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from io import BufferedReader

from ingest.formats import limits, xml_events
from ingest.formats.cases import Case, Detail, Suite, interpret
from ingest.formats.dates import date_or_none, doubt_about, earliest
from ingest.formats.durations import read_seconds
from ingest.formats.messages import MessageBuffer, join_messages, without_colours
from ingest.formats.statuses import status_of_case
from triage.reported import ReportedRun, Status
from triage.reported.attributes import Attributes, add_attributes

_SUITES = ("testsuite", "testsuites")
_FAILURES = ("failure", "error")
_BEFORE_A_PASS = ("flakyfailure", "flakyerror")
_AFTER_A_FAILURE = ("rerunfailure", "rerunerror")
_OUTPUT = ("system-out", "system-err")
_SKIPS = ("skipped", "ignored", "disabled", "pending")
_WITH_TEXT = {*_FAILURES, *_BEFORE_A_PASS, *_AFTER_A_FAILURE, *_OUTPUT, *_SKIPS, "stacktrace"}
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
    run = interpret(report.suites)
    run.started_at, run.attributes = report.started_at, report.attributes
    run.warnings += doubt_about(report.timestamp)
    return [run]


@dataclass(slots=True)
class _Element:
    tag: str
    attributes: dict[str, str]
    suite: Suite  # the innermost
    cases_before: int
    text: MessageBuffer | None
    children: list["_Element"] = field(default_factory=list)  # only those with text

    def get(self, attribute: str) -> str:
        return without_colours(self.attributes.get(attribute, "")).strip()

    def count(self, attribute: str) -> int | None:
        text = self.get(attribute)
        return int(text) if text.isdecimal() and len(text) < 10 else None

    def all(self, *tags: str) -> list["_Element"]:
        return [child for child in self.children if child.tag in tags]

    def output(self) -> str:
        return join_messages(*(child.body() for child in self.all(*_OUTPUT)))

    def body(self) -> str:
        traces = (trace.body() for trace in self.all("stacktrace"))
        return join_messages(self.text.text() if self.text else "", *traces)

    def detail(self) -> Detail:
        return Detail(self.get("message"), self.body(), self.get("type"))


class _Report:
    """Holds only the open elements, and of a closed case only the text that may be needed."""

    def __init__(self) -> None:
        self.suites: list[Suite] = []
        self.started_at: datetime | None = None
        self.timestamp = ""  # as written
        self.attributes: Attributes = {}
        self._cases = 0
        self.is_complete = False
        self._open = [_Element("", {}, Suite(), 0, None)]

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        xml_events.check_depth(len(self._open))
        tag, parent = xml_events.local_name(tag), self._open[-1]
        text = MessageBuffer() if tag in _WITH_TEXT else parent.text
        element = _Element(tag, attributes, parent.suite, self._cases, text)
        if tag in _WITH_TEXT:
            parent.children.append(element)
        elif tag in _SUITES:
            self._date(element.get("timestamp"))
            element.suite = _suite_inside(parent.suite, element)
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
        elif element.tag in _SUITES:
            self._end_suite(element)
        elif element.tag == "property" and element.text and self._open[-2].tag in _SUITES:
            self._end_property(element)

    def _date(self, timestamp: str) -> None:
        if timestamp and timestamp != self.timestamp:
            moment = date_or_none(timestamp)
            if earliest(self.started_at, moment) is moment:
                self.started_at, self.timestamp = moment, timestamp

    def _end_property(self, element: _Element) -> None:
        if not _NOT_ATTRIBUTES.fullmatch(name := element.get("name")):
            add_attributes(self.attributes, [(name, element.get("value") or element.body().strip())])

    def _end_case(self, element: _Element) -> None:
        if self.started_at is None:
            self._date(element.attributes.get("timestamp", ""))
        case = _case(element)
        element.suite.cases.append(case)
        self._cases += 1 + len(case.earlier) + len(case.later)
        limits.check_tests_in_run(self._cases)

    def _end_suite(self, element: _Element) -> None:
        suite, self.is_complete = element.suite, len(self._open) == 1
        suite.details = [failure.detail() for failure in element.all(*_FAILURES)]
        suite.declared_tests = element.count("tests")
        suite.declares_failure = (
            element.tag == "testsuite"
            and self._cases == element.cases_before
            and bool(element.count("errors") or element.count("failures"))
        )
        if (
            suite.details
            or suite.declares_failure
            or any(case.status is Status.FAILED for case in suite.cases)
        ):
            suite.output = element.output()
        if suite.cases or suite.details or suite.declares_failure:
            self.suites.append(suite)


def _suite_inside(outer: Suite, element: _Element) -> Suite:
    name = element.get("name") if element.tag == "testsuite" else ""
    parents = (*outer.parents, outer.name) if name and outer.name else outer.parents
    suite = Suite(name or outer.name, host=element.get("hostname") or outer.host, parents=parents)
    suite.in_report_with_id = outer.in_report_with_id or (
        element.tag == "testsuites" and "id" in element.attributes
    )
    return suite


def _case(element: _Element) -> Case:
    case = Case(element.get("name"), element.get("classname"))
    case.duration = read_seconds(element.attributes.get("time", "nan"))
    said = _said_status(element.attributes)
    if not element.children:
        case.status = said or Status.PASSED
        return case
    failures, skips = element.all(*_FAILURES), element.all(*_SKIPS)
    # Node lists the failure of a test that is marked as still to do, though it does not count it.
    if failures and not any(skip.get("type") == "todo" for skip in skips):
        case.status = Status.INTERRUPTED if said is Status.INTERRUPTED else Status.FAILED
        case.details = [failure.detail() for failure in failures]
        if element.get("status") == "aborted":  # Ginkgo's word for the spec that stopped the suite
            case.status = Status.FAILED
    elif skips:
        case.status = Status.INTERRUPTED if said is Status.INTERRUPTED else Status.SKIPPED
        case.details = [skips[0].detail()]
    else:
        case.status = said or Status.PASSED
    case.output = element.output() if case.needs_output else ""
    case.earlier = tuple(map(_retry, element.all(*_BEFORE_A_PASS)))
    case.later = tuple(map(_retry, element.all(*_AFTER_A_FAILURE)))
    return case


def _said_status(attributes: dict[str, str]) -> Status | None:
    """Bazel and GoogleTest say in `status` whether a case ran, and in `result` how it ended."""
    for name in ("result", "status"):
        if name in attributes and (status := status_of_case(attributes[name])):
            return status
    return None


def _retry(element: _Element) -> Case:
    case = Case("", "", Status.FAILED, read_seconds(element.get("time")), [element.detail()])
    case.output = element.output() if case.needs_output else ""
    return case
