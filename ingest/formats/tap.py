"""The Test Anything Protocol, as Node, Bats and Perl print it."""

import re
from collections import Counter
from contextlib import suppress
from textwrap import dedent

import yaml

from ingest.formats.durations import read_milliseconds
from ingest.formats.go_package import CUT_OFF
from ingest.formats.messages import join_messages, tidy_message
from ingest.formats.runner_log import RunnerLog
from ingest.formats.statuses import any_failed
from triage.reported import ReportedAttempt, ReportedRun, Status

_POINT = re.compile(
    r"( *)(not )?ok\b(?: +(\d+))?(?: +-)?"
    r"((?:[^#\\\n]|\\.|(?<=\S)#|#(?! *(?i:skip|todo|time=)))*+)"  # the description
    r"(?:# *(.*))?"
)
_PLAN = re.compile(r"1\.\.(\d{1,9})\s*(?:#.*)?$")
_DURATION = re.compile(r"^\s*duration_ms: ([\d.]+)", re.MULTILINE)
_BATS_TIME = re.compile(r" in (\d+)ms$")
_SUMMARY = re.compile(r"# (?:Subtest\b|(?:tests|suites|pass|fail) +\d|Looks like)")


class Tap(RunnerLog):
    """A test point that has subtests is their suite, and is no test itself."""

    NAME = "TAP"
    STARTS = r"TAP version \d|1\.\.\d+\s*$| *(?:not )?ok \d+\b| *# Subtest"

    def __init__(self) -> None:
        super().__init__()
        self._depths: list[int] = []  # of each entry in `tests`, or of the outermost parent seen so far
        self._planned = self._seen = 0
        self._is_tap = self._in_yaml = False

    def take(self, line: str) -> bool:
        words = line.strip()
        if self._in_yaml or (words == "---" and self.message and line.startswith(" ")):
            self._in_yaml = words != "..." and (line.startswith(" ") or not words)
            if self.message and line.startswith((" ", "\n")):
                self.message.add(line)
                return True
        if (point := _POINT.match(line)) and (point[3] or self._is_tap) and "\t" not in line[:5]:
            self._take_point(point)
        elif plan := _PLAN.match(line):
            self._is_tap, self._planned = True, self._planned + int(plan[1])
        elif words.startswith("TAP version"):
            self._is_tap = True
        elif words.startswith("Bail out!"):
            self.add_problem("", words)
        elif _SUMMARY.match(words):
            self.message = None
        elif words.startswith("#") and self.message and self._last_failed:
            self.message.add(words[1:].removeprefix(" ") + "\n")
        return False

    def finish(self) -> ReportedRun:
        if not self._is_tap:
            return ReportedRun()
        if (self._seen < self._planned or not self._planned) and self.tests and not self.problems:
            self.add_problem("", CUT_OFF)
        run = super().finish()
        run.failures = [each._replace(message=_read_block(each.message)[0]) for each in run.failures]
        names: Counter[tuple[str, str]] = Counter()
        for index, attempt in enumerate(run.attempts):
            # TAP has no retries, so equal descriptions are different checks.
            names[attempt[:2]] += 1
            name = attempt.test if names[attempt[:2]] == 1 else f"{attempt.test} ({names[attempt[:2]]})"
            run.attempts[index] = _with_details(attempt._replace(test=name))
        return run

    @property
    def _last_failed(self) -> bool:
        return bool(self.tests) and self.tests[-1][0].status is Status.FAILED

    def _take_point(self, point: re.Match[str]) -> None:
        indent, failed, number, description, directive = point.groups("")
        self._seen += not indent
        name = re.sub(r"\\([#\\])", r"\1", description).strip() or f"test {number or self._seen}"
        time = _BATS_TIME.search(name)
        name = name[: time.start()] if time else name
        excused = directive.lower().startswith("skip") or (failed and directive.lower().startswith("todo"))
        if self._adopt_subtests(name, len(indent), bool(failed and not excused)):
            return
        status = Status.SKIPPED if excused else Status.FAILED if failed else Status.PASSED
        self.message = self.add_test("", name, status, read_milliseconds(time[1]) if time else None)
        self._depths.append(len(indent))
        if excused:
            self.message.add(directive.partition(" ")[2])
            self.message = None

    def _adopt_subtests(self, name: str, depth: int, failed: bool) -> bool:
        """Subtests come before their parent, and are indented further."""
        first = len(self._depths)
        while first and self._depths[first - 1] > depth:
            first -= 1
        for index, (attempt, text) in enumerate(self.tests[first:], first):
            self.tests[index] = attempt._replace(suite=" > ".join(filter(None, [name, attempt.suite]))), text
            self._depths[index] = depth
        subtests, self.message = self.tests[first:], None
        settled = (_with_details(attempt._replace(message=text.text())) for attempt, text in subtests)
        if subtests and failed and not any_failed(settled):
            self.add_problem(name)
        return bool(subtests)


def _with_details(attempt: ReportedAttempt) -> ReportedAttempt:
    if time := _DURATION.search(attempt.message):
        attempt = attempt._replace(duration=read_milliseconds(f"{time[1]}ms"))
    if attempt.status is not Status.FAILED:
        return attempt if attempt.status is Status.SKIPPED else attempt._replace(message="")
    message, was_cancelled = _read_block(attempt.message)
    return attempt._replace(message=message, status=Status.INTERRUPTED if was_cancelled else Status.FAILED)


def _read_block(text: str) -> tuple[str, bool]:
    """The error in a YAML block, and whether Node cancelled the test. Other text is kept as it is."""
    with suppress(yaml.YAMLError, RecursionError):
        block = yaml.load(dedent(text), yaml.BaseLoader) if text.lstrip().startswith("---") else None
        values = (
            {key: value for key, value in block.items() if isinstance(value, str)}
            if isinstance(block, dict)
            else {}
        )
        if error := values.get("error") or values.get("message"):
            frames = "".join(
                f"    at {line.removeprefix('at ')}\n" for line in values.get("stack", "").splitlines()
            )
            error = f"{values['name']}: {error}" if "name" in values else error
            return join_messages(error, frames), values.get("failureType") == "cancelledByParent"
    return tidy_message(dedent(text)), False
