"""TeamCity service messages: `##teamcity[testFailed name='…' details='…']`."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import groupby

from ingest.formats.cases import WAS_CUT_OFF, Case, Detail, Suite, interpret
from ingest.formats.dates import date_or_none
from ingest.formats.durations import read_milliseconds
from ingest.formats.go_package import CUT_OFF
from ingest.formats.limits import check_tests_in_run
from ingest.formats.messages import MessageBuffer, join_messages, without_colours
from ingest.formats.suites import short_suite
from triage.classify.vagueness import says_nothing
from triage.reported import ReportedRun, ReportedRunFailure, Status

MARK = "##teamcity["
_KIND = re.compile(r"\s*(\w*)")
_ATTRIBUTE = re.compile(r"\s*([\w:.-]++)\s*=\s*'((?:[^'|]++|\|.)*+)'")
_WELL_FORMED = re.compile(rf"(?:{_ATTRIBUTE.pattern})*+\s*\]")
# With quotes left unescaped, a value runs up to the next attribute that TeamCity knows.
_KNOWN_ATTRIBUTE = re.compile(
    r"(?:'\s+|\s)(name|message|details|flowId|timestamp|duration|type|expected|actual|out|locationHint)\s*=\s*'"
)
_ESCAPE = re.compile(r"\|(0x(?![dD][89a-fA-F])[0-9a-fA-F]{4}|.)")
_ESCAPED = {"n": "\n", "r": "\r", "x": "\x85", "l": "\u2028", "p": "\u2029"}
_MOST_WARNINGS = 10
_MOST_SUITES = 5  # around one test; suites that were never finished pile up


@dataclass(slots=True)
class _Test:
    suites: tuple[str, ...]  # outermost first
    name: str
    status: Status = Status.INTERRUPTED
    duration: float | None = None
    message: str = ""
    has_details: bool = False
    output: MessageBuffer | None = field(default_factory=MessageBuffer)


class ServiceMessages:
    def __init__(self) -> None:
        self._run = ReportedRun()
        self._tests: list[_Test] = []
        self._open: dict[str, list[tuple[str, _Test]]] = {}  # by name, each with its flow
        self._finished: dict[tuple[str, str], _Test] = {}
        self._suites: dict[str, list[str]] = defaultdict(list)
        self._parent_flows: dict[str, str] = {}
        self._problems = MessageBuffer()

    def take(self, line: str, number: int) -> None:
        for message in line.split(MARK)[1:]:
            start = _KIND.match(message)
            assert start
            kind, rest = start[1], message[start.end() :]
            if whole := _WELL_FORMED.match(rest):
                pairs = _ATTRIBUTE.findall(whole[0])
            else:
                pairs = _salvage(rest)
                if kind.startswith("test") and len(self._run.warnings) < _MOST_WARNINGS:
                    cause = "has an unescaped quote or is cut off, and was read as far as possible"
                    self._run.warnings.append(f"line {number}: a {kind} message {cause}")
            self._take_message(kind, defaultdict(str, {key: _unescape(value) for key, value in pairs}))

    def take_output(self, line: str) -> None:
        """Adds a plain line to the running test's output, but only if just one test is running."""
        if len(self._open) == 1:
            (namesakes,) = self._open.values()
            if len(namesakes) == 1 and (output := namesakes[0][1].output):
                output.add(line)

    def finish(self) -> ReportedRun:
        run = self._run
        found = interpret(
            Suite(names[-1], list(map(_case, tests)), parents=names[:-1])
            for names, tests in groupby(self._tests, lambda test: test.suites)
        )
        run.attempts = found.attempts
        run.failures += [each for each in found.failures if each.message != WAS_CUT_OFF]  # told below
        statuses = {test.status for test in self._tests}
        problems = self._problems.text()
        run.unfinished_suites = [short_suite(each[-1]) for each in self._suites.values() if each]
        if Status.INTERRUPTED in statuses:
            run.failures.append(ReportedRunFailure("", problems or CUT_OFF))
        elif problems and Status.FAILED not in statuses:
            run.failures.append(ReportedRunFailure("", problems))
        return run

    def _take_message(self, kind: str, values: dict[str, str]) -> None:
        flow, name = values["flowId"], without_colours(values["name"]).strip()
        self._run.started_at = self._run.started_at or date_or_none(values["timestamp"])
        if kind == "flowStarted":
            self._parent_flows[flow] = values["parent"]
        elif kind == "testSuiteStarted":
            self._suites[flow].append(name)
        elif kind == "testSuiteFinished":
            suites = self._suites[flow]
            if name in suites:
                del suites[-1 - suites[::-1].index(name)]
        elif kind == "buildProblem" or (kind == "buildStatus" and values["status"] == "FAILURE"):
            self._problems.add((values["description"] or values["text"] or "The build failed.") + "\n")
        elif kind == "testStarted" and name:
            self._open.setdefault(name, []).append((flow, self._add(flow, name)))
        elif kind == "testFailed":
            self._fail(flow, name, values)
        elif name:
            self._take_test_message(kind, flow, name, values)

    def _take_test_message(self, kind: str, flow: str, name: str, values: dict[str, str]) -> None:
        test = self._running(flow, name)
        if kind == "testIgnored":
            test = test or self._add(flow, name)
            if test.status is not Status.FAILED:
                test.status, test.message = Status.SKIPPED, join_messages(values["message"])
        elif kind in ("testStdOut", "testStdErr") and test and test.output:
            test.output.add(values["out"].removesuffix("\n") + "\n")
        elif kind == "testFinished" and test:
            test.duration = read_milliseconds(values["duration"])
            if test.status is Status.INTERRUPTED:
                test.status, test.output = Status.PASSED, None
            self._finished[flow, name] = test
            self._open[name] = [entry for entry in self._open[name] if entry[1] is not test]
            if not self._open[name]:
                del self._open[name]

    def _fail(self, flow: str, name: str, values: dict[str, str]) -> None:
        compared = [f"{side}: {values[side]}" for side in ("expected", "actual") if values[side]]
        message = join_messages(values["message"], *compared, values["details"])
        test = self._running(flow, name) or self._finished.get((flow, name)) or self._garbled(flow, name)
        if test is None and not name:
            self._run.failures.append(ReportedRunFailure("", message or "A test with no name failed."))
            return
        if test is None:
            test = self._finished[flow, name] = self._add(flow, name)
        earlier = test.message if test.status is Status.FAILED else ""
        test.status, test.message = Status.FAILED, join_messages(earlier, message)
        test.has_details = test.has_details or not says_nothing(values["details"])

    def _running(self, flow: str, name: str) -> _Test | None:
        """The open test of this name in this flow. A message may leave its flow out."""
        namesakes = self._open.get(name, [])
        matches = [test for its_flow, test in namesakes if its_flow == flow]
        matches = matches or [test for its_flow, test in namesakes if not (its_flow and flow)]
        return matches[-1] if matches else None

    def _garbled(self, flow: str, name: str) -> _Test | None:
        """The open test that a broken message was meant for, so that it cannot end as a pass."""
        in_flow = (test for entries in self._open.values() for its_flow, test in entries if its_flow == flow)
        matches = [test for test in in_flow if not name or name.startswith(f"{test.name}'")]
        return matches[-1] if matches else None

    def _add(self, flow: str, name: str) -> _Test:
        self._tests.append(_Test(self._suites_of(flow), name))
        check_tests_in_run(len(self._tests))
        return self._tests[-1]

    def _suites_of(self, flow: str) -> tuple[str, ...]:
        visited = set()
        while flow not in visited:
            if suites := self._suites.get(flow):
                return tuple(suites[-_MOST_SUITES:])
            visited.add(flow)
            flow = self._parent_flows.get(flow, "")
        return ("",)


def _salvage(attributes: str) -> list[tuple[str, str]]:
    _, *pieces = _KNOWN_ATTRIBUTE.split(attributes.rstrip().removesuffix("]").rstrip().removesuffix("'"))
    return list(zip(pieces[::2], pieces[1::2], strict=True))


def _unescape(value: str) -> str:
    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        return chr(int(code, 16)) if len(code) > 1 else _ESCAPED.get(code, code)

    return _ESCAPE.sub(character, value)


def _case(test: _Test) -> Case:
    message = test.message
    unexplained = {Status.FAILED: not test.has_details, Status.SKIPPED: not message}.get(test.status)
    if unexplained and test.output:
        message = join_messages(message, test.output.text())
    return Case(test.name, "", test.status, test.duration, [Detail(body=message)] if message else ())
