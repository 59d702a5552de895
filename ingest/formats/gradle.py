"""Gradle's console output. It lists passes only if `testLogging` asks for them."""

import re
from collections import deque

from ingest.formats.messages import MessageBuffer
from ingest.formats.runner_log import RunnerLog
from triage.reported import ReportedRun, Status

_RESULT = re.compile(
    r"(?:Gradle Test (?:Run|Executor) \S+ > )*+([^\s>][^>]*?) > (.+) (PASSED|FAILED|SKIPPED)\s*$"
)
_COMPILER_ERROR = re.compile(r"\S+\.(?:java|scala|groovy):\d+: error|e: |\[Error\] ")
_LAST_LINES = re.compile(r"BUILD (?:SUCCESSFUL|FAILED)|\d+ (?:actionable task|tests? completed)")
_WHAT_WENT_WRONG = "* What went wrong:"
WITHOUT_PASSES = (
    "it lists no passed test, so rates will be too high; "
    'set testLogging.events("passed", "skipped", "failed"), or import build/test-results'
)


class Gradle(RunnerLog):
    NAME = "Gradle"
    STARTS = r"> Task :|FAILURE: Build |[\w.$ :]{1,300} > .* (?:PASSED|FAILED|SKIPPED)\s*$"

    def __init__(self) -> None:
        super().__init__()
        self._compiler_errors = MessageBuffer()
        self._causes: deque[MessageBuffer] = deque(maxlen=20)  # with --continue, one for each failed task

    def take(self, line: str) -> bool:
        if _LAST_LINES.match(line):
            self.run.unfinished_suites = []
        if " > " in line and len(line) < 10_000 and (result := _RESULT.match(line)):
            suite, name, status = result[1], result[2], Status(result[3].lower())
            self.run.unfinished_suites = [""]
            self.add_test(suite, name, status)
        elif line.startswith(_WHAT_WENT_WRONG):
            self.message = MessageBuffer()
            self._causes.append(self.message)
        elif _COMPILER_ERROR.match(line):
            self._compiler_errors.add(line)
        elif self.message in self._causes and not line.startswith("* "):
            self._causes[-1].add(line)
        elif self.message and line.startswith((" ", "\t", "\n")):
            self.message.add(line.removeprefix("    "))
        else:
            self.message = None
        return False

    def finish(self) -> ReportedRun:
        causes, has_failed = (each.text() for each in self._causes), self.has_failed
        if cause := "\n".join(
            each for each in causes if not (has_failed and "There were failing tests" in each)
        ):
            self.add_problem("", f"{self._compiler_errors.text()}\n{cause}")
        if self.tests and all(attempt.status is not Status.PASSED for attempt, _ in self.tests):
            self.run.warnings.append(WITHOUT_PASSES)
        return super().finish()
