"""What gotestsum prints in place of Go's own text: a line for each test, and a closing summary."""

import re
from collections import defaultdict, deque

from ingest.formats.durations import read_seconds
from ingest.formats.go_junit import NO_RESULT, settle_unfinished
from ingest.formats.go_package import STATUSES
from ingest.formats.go_text import WITHOUT_PASSES
from ingest.formats.limits import check_tests_in_run
from ingest.formats.messages import MessageBuffer
from ingest.formats.subtests import inherit_subtest_failures
from ingest.formats.suites import short_suite
from triage.reported import ReportedAttempt, ReportedRun, ReportedRunFailure, Status

_TIME = r"(?: \(re-run \d+\))? \((-?[\d.]+s|unknown|panic)\)\s*$"
_TEST_LINE = re.compile(rf"(PASS|FAIL|SKIP) (?:(\S*?)\.)??((?:Test|Example|Fuzz)\S*){_TIME}")
_SUMMARY_ENTRY = re.compile(rf"=== (FAIL|SKIP): (\S+) (\S*){_TIME}")
_SECTIONS = ("=== Failed\n", "=== Skipped\n", "=== Errors\n")
_LINE_STARTS = ("=== ", "PASS ", "FAIL ", "SKIP ", "DONE ")


class Gotestsum:
    def __init__(self) -> None:
        self._listed: list[ReportedAttempt] = []
        self._summary: list[tuple[ReportedAttempt, MessageBuffer]] = []
        self._in_summary = self._is_done = False
        self._text: MessageBuffer | None = None

    @property
    def lists_every_test(self) -> bool:
        return bool(self._listed)

    def take(self, line: str) -> bool:
        """Whether the line is gotestsum's own. Its summary repeats output, which must not count twice."""
        if line.startswith(_LINE_STARTS) and self._take_own_line(line):
            check_tests_in_run(max(len(self._listed), len(self._summary)))
            return True
        if self._text:
            self._text.add(line)
        return self._in_summary

    def finish(self) -> ReportedRun:
        run = ReportedRun(unfinished_suites=[] if self._is_done else [""])
        summarised: dict[tuple[str, str, Status], deque[ReportedAttempt]] = defaultdict(deque)
        for attempt, text in self._summary:
            if attempt.test:
                summarised[attempt[:3]].append(attempt._replace(message=text.text()))
            elif attempt.status is Status.FAILED:
                run.failures.append(ReportedRunFailure(attempt.suite, text.text()))
        attempts = [(summarised[attempt[:3]] or deque([attempt])).popleft() for attempt in self._listed]
        attempts.extend(attempt for unlisted in summarised.values() for attempt in unlisted)

        by_suite = defaultdict(list)
        for attempt in attempts:
            by_suite[attempt.suite].append(attempt)
        for suite, of_suite in by_suite.items():
            crashes = [failure.message for failure in run.failures if failure.suite == suite]
            run.attempts.extend(inherit_subtest_failures(settle_unfinished(of_suite, crashes)))
        if run.attempts and not self._listed:
            run.warnings.append(WITHOUT_PASSES)
        return run

    def _take_own_line(self, line: str) -> bool:
        if line in _SECTIONS:
            self._in_summary, self._text = True, None
            if line == "=== Errors\n":
                self._open_entry(ReportedAttempt("", "", Status.FAILED))
        elif self._in_summary and (entry := _SUMMARY_ENTRY.match(line)):
            text = self._open_entry(_attempt(entry))
            if entry[4] == "unknown":
                text.add(f"{NO_RESULT}\n")
        elif line.startswith("DONE ") and (self._in_summary or self._listed):
            self._in_summary, self._text, self._is_done = False, None, True
        elif listed := _TEST_LINE.match(line):
            self._listed.append(_attempt(listed))
        else:
            return False
        return True

    def _open_entry(self, attempt: ReportedAttempt) -> MessageBuffer:
        self._text = MessageBuffer()
        self._summary.append((attempt, self._text))
        return self._text


def _attempt(line: re.Match[str]) -> ReportedAttempt:
    word, package, test, time = line.groups("")
    return ReportedAttempt(short_suite(package.strip(".")), test, STATUSES[word.lower()], read_seconds(time))
