"""The text that `go test` prints, with or without -v."""

import re

from ingest.formats.durations import read_seconds
from ingest.formats.go_command import package_in_command
from ingest.formats.go_compiler import CompilerOutput
from ingest.formats.go_package import RESULT_LINE, STATUSES, GoPackage
from ingest.formats.messages import join_messages
from ingest.formats.suites import short_suite
from triage.reported import ReportedRun, ReportedRunFailure
from triage.reported.subtests import parents_of

# A name with "\n" in it is a marker inside a JSON string.
_MARKER = re.compile(
    r"=== (RUN|PAUSE|CONT|NAME|ATTR|ARTIFACTS)(?: +(?!\S*\\n)((?:Test|Example|Fuzz)\S*)|\s*$)"
)
_PACKAGE_LINE = re.compile(r"(ok|FAIL)\s+(\S+)\s+(?:[\d.]+s\b|\(cached\)|(\[(?:build|setup) failed\]))")
_TEST_NAME = ("Test", "Example", "Fuzz")
WITHOUT_PASSES = "passing tests are not listed, so rates will be too high; run go test with -v or -json"
WITHOUT_PACKAGE = (
    "the log never names the package of its last tests, so their suite is “default”; use go test -json"
)


class GoText:
    def __init__(self, compiler: CompilerOutput) -> None:
        self.saw_package = False
        self._compiler = compiler
        self._run = ReportedRun()
        self._verbose = False
        self._package = GoPackage()
        self._speaker: str | None = None  # the test that the next line belongs to
        self._below_result = False
        self._asked_for = ""  # the package in the last command that the log echoed
        self._failed: bool | None = None  # set by a line that is only PASS or FAIL

    def take(self, line: str) -> None:
        if "=== " in line and self._take_marker(line):
            return
        if "--- " in line and self._take_result(line):
            return
        if line.startswith(("ok", "FAIL", "PASS")) and self._take_verdict(line):
            return
        if not self._package.tests:
            self._note_command(line)
        # The compiler's text comes between packages, and is not about the next one.
        if not self._package.open and self._compiler.take_line(line) and not self._package.tests:
            return
        # Only indented lines belong to the result above them.
        if self._below_result and not line[0].isspace():
            self._speaker, self._below_result = None, False
        self._package.output(self._speaker, line)

    def finish(self) -> ReportedRun:
        if self._package.tests:  # a test binary that is run by hand, or cut off, never names its package
            self._package.close(self._asked_for, self._failed, self._run)
            if not self._asked_for:
                self._run.warnings.append(WITHOUT_PACKAGE)
        if self._run.attempts and not self._verbose:
            self._run.warnings.append(WITHOUT_PASSES)
        return self._run

    def _note_command(self, line: str) -> None:
        if "go test " in line:
            self._asked_for = package_in_command(line)

    def _take_marker(self, line: str) -> bool:
        marker = _MARKER.search(line)
        # An indented marker is a test quoting another run's output.
        if not marker or line[0].isspace():
            return False
        if marker.start():
            self._package.output(self._speaker, line[: marker.start()] + "\n")
        action, name = marker.groups()
        if name and action == "RUN":
            self._verbose = True
            self._failed = None
            self._package.start(name)
        elif name and action == "PAUSE":
            self._package.pause(name)
        elif name:
            self._package.resume(name)
        self._speaker, self._below_result = (None if action == "PAUSE" else name), False
        return True

    def _take_result(self, line: str) -> bool:
        result = RESULT_LINE.search(line)
        if not result or not self._is_real_result(result[2], line[: result.start()]):
            return False
        if line[: result.start()].strip():
            self._package.output(self._speaker, line[: result.start()] + "\n")
        name, status, duration = result[2], STATUSES[result[1].lower()], read_seconds(result[3])
        self._verbose = self._verbose or result[1] == "PASS"
        self._package.note_result(name, status, duration)
        self._package.finish(name, status, duration)
        self._speaker, self._below_result = name, True
        return True

    def _is_real_result(self, name: str, before: str) -> bool:
        """False for a result that a test's own output quotes."""
        if name in self._package.open:
            return True
        if not name.startswith(_TEST_NAME):
            return False
        if any(map(self._package.knows, parents_of(name))):
            return not before.strip()
        return not before or not (self._verbose or before[0].isspace())

    def _take_verdict(self, line: str) -> bool:
        if line.rstrip() in ("PASS", "FAIL") and not self._package.open:
            self._package.carry_on()
            self._speaker, self._failed = None, line.startswith("FAIL")
            return True
        verdict = _PACKAGE_LINE.match(line)
        if not verdict:
            return False
        self.saw_package = True
        word, package, not_built = verdict.groups()
        if short_suite(package) != short_suite(self._asked_for):
            self._asked_for = ""  # the command tested other packages too
        if not_built:
            message = join_messages(self._compiler.about(package), line)
            self._run.failures.append(ReportedRunFailure(short_suite(package), message))
        else:
            self._package.close(package, word == "FAIL", self._run)
            self._package, self._speaker, self._failed = GoPackage(), None, None
        return True
