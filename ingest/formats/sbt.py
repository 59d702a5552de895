"""sbt's console output for ScalaTest and JUnit suites, and ScalaTest's under Maven."""

import re

from ingest.formats.durations import read_seconds
from ingest.formats.go_package import CUT_OFF
from ingest.formats.messages import MessageBuffer
from ingest.formats.runner_log import RunnerLog
from triage.reported import ReportedRun, Status

_MAVEN_START = "Run starting. Expected test count"
_LEVEL = re.compile(r"\[(info|error)\] ?")
_SUITE = re.compile(r"((?:[a-z]\w*\.)*[A-Z][\w$]*):$")
_AMOUNT = r"(\d+) (hour|minute|second|millisecond)s?"
_TOOK = re.compile(rf" \({_AMOUNT}(?:, {_AMOUNT})*\)$")
_SECONDS = {"hour": 3600, "minute": 60, "second": 1, "millisecond": 0.001}
_MARKS = {
    " *** FAILED ***": Status.FAILED,
    " !!! IGNORED !!!": Status.SKIPPED,
    " !!! CANCELED !!!": Status.SKIPPED,
    " (pending)": Status.SKIPPED,
}
_ENDS = ("Run completed in", "Passed: Total", "Failed: Total", "Error: Total", "Test run ", "ScalaTest")
_JUNIT = re.compile(r"Test ([\w.$]+)[.#](\S.*?) (started|ignored|failed: |finished, )(.*)")
_JUNIT_TOOK = re.compile(r",? ?took ([\d.]+) ?s(?:ec)?$")


class Sbt(RunnerLog):
    NAME = "sbt"
    STARTS = rf"\[info\] (?:[\w.$]+:$|Test \S+ started|[Ww]elcome to sbt|[Cc]ompiling \d)|{_MAVEN_START}"

    def __init__(self) -> None:
        super().__init__()
        self._suite = ""
        self._scopes: list[tuple[int, str]] = []  # each with its indent
        self._indent = 0  # of the latest result
        self._started: dict[tuple[str, str], int] = {}  # JUnit tests, with their places in `tests`
        self._unended: int | None = None  # the place of the JUnit test that is running
        self._errors = MessageBuffer()
        self._under_maven = self._is_sure = self._running = False

    def take(self, line: str) -> bool:
        self._under_maven = self._under_maven or line.startswith(_MAVEN_START)
        level = _LEVEL.match(line)
        if not (level or self._under_maven):
            return False
        text = line[level.end() if level else 0 :].rstrip()
        if junit := _JUNIT.match(text):
            self._take_junit(*junit.groups())
        elif level and level[1] == "error":
            (self.message if self.message and text.startswith(" ") else self._errors).add(f"{text}\n")
        elif text.startswith(_ENDS):
            self._is_sure, self._running, self._suite, self.message = True, False, "", None
            self._unended = None
        else:
            self._take_scalatest(text)
        return False

    def finish(self) -> ReportedRun:
        errors = self._errors.text()
        if not (self._is_sure or "Compilation failed" in errors):
            return ReportedRun()  # other tools print lists under [info] too
        if self._unended is not None:
            attempt, buffer = self.tests[self._unended]
            self.tests[self._unended] = attempt._replace(status=Status.INTERRUPTED), buffer
            self.add_problem(attempt.suite, errors or CUT_OFF)
        elif self._running:
            self.add_problem(self._suite, errors or CUT_OFF)
        elif "Compilation failed" in errors or ("Total time:" in errors and not self.has_failed):
            self.add_problem("", errors)
        return super().finish()

    def _take_scalatest(self, text: str) -> None:
        words, indent = text.lstrip(), len(text) - len(text.lstrip())
        took = _TOOK.search(words[-100:])
        words = words.removesuffix(took[0]) if took else words
        if self.message and (indent > self._indent or not words) and not (took and words.startswith("- ")):
            self.message.add(f"{text[self._indent + 2 :]}\n")
        elif suite := _SUITE.match(text):
            self._suite, self._scopes, self._running, self.message = suite[1], [], True, None
            self._is_sure = self._is_sure or suite[1].endswith(("Suite", "Spec"))
        elif words.endswith("ABORTED ***"):
            self._is_sure, self._indent, self._running = True, indent, self._running and "RUN" not in words
            self.add_problem(self._suite if "RUN" in words else words.partition(" ")[0].rpartition(".")[2])
        elif self._suite and words.startswith("- "):
            mark = next((mark for mark in _MARKS if words.endswith(mark)), "")
            scopes = [scope for depth, scope in self._scopes if depth <= indent]
            seconds = (
                sum(int(n) * _SECONDS[unit] for n, unit in re.findall(_AMOUNT, took[0])) if took else None
            )
            name = " ".join([*scopes, words[2:].removesuffix(mark)])
            self.add_test(self._suite, name, _MARKS.get(mark, Status.PASSED), seconds)
            self._indent = indent
        elif self._suite and words and not (self._under_maven or words.startswith("+ ")):
            self._scopes = [*(each for each in self._scopes if each[0] < indent), (indent, words)]
            self.message = None

    def _take_junit(self, suite: str, name: str, what: str, rest: str) -> None:
        """A pass is only told by "started", with no failure after it."""
        self._is_sure, self._suite, self._unended = True, "", None
        took = _JUNIT_TOOK.search(rest)
        seconds = read_seconds(took[1]) if took else None
        place = self._started.pop((suite, name), None)
        if what == "started" or place is None:
            if what == "finished, ":
                return
            place = len(self.tests)
            self.add_test(suite, name, Status.PASSED)
        if what == "started":
            self._started[suite, name] = self._unended = place
        status = {"failed: ": Status.FAILED, "ignored": Status.SKIPPED}.get(what, Status.PASSED)
        attempt, buffer = self.tests[place]
        self.tests[place] = attempt._replace(status=status, duration=seconds), buffer
        self.message = buffer if status is Status.FAILED else None
        if self.message:
            self.message.add(f"{rest[: took.start()] if took else rest}\n")
