"""One execution of one Go package's tests, as both `go test` formats describe it."""

import re
from collections import deque
from dataclasses import dataclass, field

from ingest.formats.go_crashes import (
    CRASH_STARTS,
    TIME_LIMIT,
    StateAtCrash,
    innermost,
    is_time_limit,
    listed_as_running,
    tests_at_fault,
)
from ingest.formats.limits import check_tests_in_run
from ingest.formats.messages import MessageBuffer, join_messages
from ingest.formats.statuses import any_failed
from ingest.formats.subtests import inherit_subtest_failures
from ingest.formats.suites import short_suite
from triage.classify.secrets.cutting import CONTEXT_LINES, last_lines, start_of
from triage.reported import ReportedAttempt, ReportedRun, ReportedRunFailure, Status
from triage.reported.subtests import parents_of

CUT_OFF = "The log ends before its tests did."
STATUSES = {"pass": Status.PASSED, "fail": Status.FAILED, "skip": Status.SKIPPED}
RESULT_LINE = re.compile(r"--- (PASS|FAIL|SKIP): (\S+) \((-?[\d.,]+) ?s(?:econds)?\)\s*$")

_LOGGER_LINE = re.compile(r"\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d")
_TEST_LOG_LINE = re.compile(r"\s+\S+\.go:\d+:")
_SIGNED_LINE = re.compile(r" *(Test\S*?):? ")  # Terratest, and Go 1.14, start each line with the test's name
_STOPPED_FROM_OUTSIDE = ("signal: interrupt", "signal: terminated")
_OWN_LINES = 60


@dataclass(slots=True)
class _Test:
    name: str
    status: Status | None = None
    duration: float | None = None
    paused: bool = False
    output: MessageBuffer | None = field(default_factory=MessageBuffer)  # dropped once it has passed


class GoPackage:
    def __init__(self) -> None:
        self.tests: list[_Test] = []
        self.open: dict[str, _Test] = {}
        self._latest: dict[str, _Test] = {}
        self._parallel: set[str] = set()  # the innermost tests that run side by side
        self._last_subtest: dict[str, str] = {}
        self._awaiting_result: set[str] = set()
        self._just_failed: list[str] = []
        self._own_output: deque[str] = deque(maxlen=_OWN_LINES + CONTEXT_LINES)
        self._in_shared_log = False
        self._crash: MessageBuffer | None = None
        self._crash_printed_under: str | None = None
        self._timed_out = False

    def start(self, name: str) -> None:
        self.carry_on()
        self._just_failed.clear()
        self._awaiting_result.discard(name)
        self._add(name)
        # A subtest's result is printed only with its parent's, but it is over once its sibling starts.
        if parent := next((parent for parent in parents_of(name) if parent in self.open), None):
            sibling = self.open.get(self._last_subtest.get(parent, ""))
            if sibling and not sibling.paused and sibling.name != name:
                self._awaiting_result.add(sibling.name)
            self._last_subtest[parent] = name

    def pause(self, name: str) -> None:
        if test := self.open.get(name):
            test.paused = True

    def resume(self, name: str) -> None:
        self.carry_on()
        self._just_failed.clear()
        if (test := self.open.get(name)) and test.paused:
            test.paused = False
            self._parallel.difference_update(parents_of(name))
            self._parallel.add(name)

    def note_result(self, name: str, status: Status, duration: float | None) -> None:
        """Records a result line. The result counts even if the event that should follow never comes."""
        self.carry_on()
        test = self.open.get(name) or self._add(name)
        test.status, test.duration = status, duration
        if status is Status.FAILED:
            self._just_failed.append(name)
        elif "/" not in name:
            self._just_failed.clear()

    def finish(self, name: str, status: Status, duration: float | None) -> None:
        test = self.open.get(name) or self._add(name)
        del self.open[name]
        self._parallel.discard(name)
        if test.status is None and status is Status.FAILED:
            self._just_failed.append(name)
        test.status = status
        test.duration = test.duration if duration is None else duration
        if status is Status.PASSED:
            test.output = None

    def knows(self, name: str) -> bool:
        return name in self._latest

    def carry_on(self) -> None:
        """Call when the tests are seen to continue: what looked like a crash was only a test's output."""
        self._in_shared_log = False
        if self._crash and not self._timed_out:
            crash, self._crash = self._crash, None
            self._keep(self._crash_printed_under, crash.text() + "\n")

    def output(self, name: str | None, line: str) -> None:
        """A line that was printed while Go attributed output to `name`."""
        if not self._timed_out and TIME_LIMIT in line and not line[0].isspace():
            self.carry_on()
            self._crash, self._timed_out = MessageBuffer(), True
            line = line[line.index(TIME_LIMIT) :]
        elif self._crash is None and line.startswith(CRASH_STARTS):
            self._crash, self._crash_printed_under = MessageBuffer(), name
        if self._crash:
            self._crash.add(line)
        elif (signed := _SIGNED_LINE.match(line)) and signed[1] in self._latest:
            self._in_shared_log = False
            self._keep(signed[1], line)
        elif not self._is_shared_log(line):
            self._keep(name, line)

    def close(self, package: str, failed: bool | None, into: ReportedRun) -> None:
        """Add the results to a run. `failed` is None when the log never says how the package ended."""
        suite = short_suite(package)
        crash = self._crash.text() if self._crash and failed is not False else ""
        unexplained = self._settle(crash, failed)
        attempts = [
            ReportedAttempt(
                suite, test.name, test.status or Status.INTERRUPTED, test.duration, _message(test)
            )
            for test in self.tests
        ]
        if failed and not unexplained and not any_failed(attempts):
            unexplained = self._last_own_output() or f"FAIL {package}".strip()
        into.attempts.extend(inherit_subtest_failures(attempts))
        if failed is None:
            into.unfinished_suites.append(suite)
        if unexplained:
            into.failures.append(ReportedRunFailure(suite, unexplained))
        check_tests_in_run(len(into.attempts) + len(into.failures))

    def _add(self, name: str) -> _Test:
        test = self.open[name] = self._latest[name] = _Test(name)
        self.tests.append(test)
        check_tests_in_run(len(self.tests))
        return test

    def _keep(self, name: str | None, line: str) -> None:
        if name is None:
            self._own_output.append(line if len(line) < 4000 else start_of(line, 4000) + "…\n")
        elif output := (self._latest.get(name) or self._add(name)).output:
            output.add(line)

    def _last_own_output(self) -> str:
        return join_messages(last_lines(list(self._own_output), _OWN_LINES))

    def _is_shared_log(self, line: str) -> bool:
        """Whether the process's logger printed the line while several tests ran, so its test is unknown."""
        if len(self._parallel) > 1 and _LOGGER_LINE.match(line):
            self._in_shared_log = True
        elif self._in_shared_log and _TEST_LOG_LINE.match(line):
            self._in_shared_log = False
        return self._in_shared_log

    def _settle(self, crash: str, failed: bool | None) -> str:
        """Fail the tests that brought the package down. Returns the failure that no test explains."""
        unfinished = [test for test in self.open.values() if test.status is None]
        running = [test.name for test in unfinished if not test.paused and not self._is_over(test.name)]
        if crash:
            state = StateAtCrash(running, self._just_failed, set(self._latest), self._crash_printed_under)
            at_fault = tests_at_fault(crash, state)
            self._fail(at_fault, crash)
            return "" if at_fault else crash
        if not unfinished or failed is False:
            return ""
        if failed is None:
            return CUT_OFF
        # The binary exited without a panic: os.Exit, log.Fatal or a kill.
        last_words = self._last_own_output() or "The test binary exited early."
        alone = innermost(running)
        last_output = _text(self.open[alone[0]]) if len(alone) == 1 else ""
        if len(alone) == 1 and not any(sign in last_words + last_output for sign in _STOPPED_FROM_OUTSIDE):
            self._fail(alone, last_words)
            return ""
        return last_words

    def _is_over(self, name: str) -> bool:
        return not self._awaiting_result.isdisjoint((name, *parents_of(name)))

    def _fail(self, names: list[str], cause: str) -> None:
        durations = listed_as_running(cause) if is_time_limit(cause) else {}
        parents = [parent for name in names for parent in parents_of(name) if parent in self.open]
        for name in dict.fromkeys([*names, *parents]):
            test = self._latest.get(name) or self._add(name)
            if test.output and test.status in (None, Status.FAILED):
                test.status, test.duration = Status.FAILED, durations.get(name, test.duration)
                test.output.add(cause)


def _text(test: _Test) -> str:
    return test.output.text() if test.output else ""


def _message(test: _Test) -> str:
    if test.status is Status.SKIPPED:
        return _text(test).strip()
    return _text(test) if test.status is Status.FAILED else ""
