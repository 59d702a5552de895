"""The events of `go test -json`, one a line."""

import json
import re
from typing import Any

from ingest.formats.dates import date_or_none
from ingest.formats.durations import read_seconds
from ingest.formats.go_compiler import CompilerOutput, package_of
from ingest.formats.go_package import RESULT_LINE, STATUSES, GoPackage
from ingest.formats.json_items import without_half_surrogates
from ingest.formats.messages import join_messages
from ingest.formats.suites import short_suite
from triage.reported import ReportedRun, ReportedRunFailure

_EVENT_START = re.compile(r'\{\s*"(?:Time|Action|ImportPath|Package|Test|Elapsed|Output)"\s*:')
# What sets an event apart from other JSON with an Action, such as an access policy that a test prints.
_EVENT_SIGN = re.compile(
    r'"(?:Time|Package|Test|Output|ImportPath)"\s*:|"Action"\s*:\s*"(?:start|pass|fail)"'
)
_IGNORED_ACTIONS = ("bench", "attr", "artifacts")
_ACTIONS = {
    "start",
    "run",
    "pause",
    "cont",
    "output",
    "build-output",
    "build-fail",
    *STATUSES,
    *_IGNORED_ACTIONS,
}
_MARKERS = ("=== RUN", "=== PAUSE", "=== CONT", "=== NAME", "=== ATTR", "=== ARTIFACTS")
_NOT_BUILT = re.compile(r"FAIL\s+\S+ \[(?:build|setup) failed\]")
_VERDICT = re.compile(r"(?:PASS|FAIL)\s*$|(?:ok|FAIL)\s+\S+\s+[\d.]+s")
_decode = json.JSONDecoder(strict=False).raw_decode


class GoJson:
    def __init__(self, compiler: CompilerOutput) -> None:
        self._compiler = compiler
        self._run = ReportedRun()
        self._packages: dict[str, GoPackage] = {}
        self._not_built: dict[str, str] = {}  # package to the import path that the compiler refused
        self._unreported_builds: dict[str, None] = {}
        self._broken_line = 0

    def take(self, line: str, number: int) -> bool:
        """Reads the line's events, and says if it had any. Events quoted in a test's output are ignored."""
        start = _EVENT_START.search(line)
        if not start or line.find(".go:", 0, start.start()) >= 0:
            return False
        if '"Action"' not in line or not _EVENT_SIGN.search(line):
            return False
        while start:
            try:
                event, end = _decode(line, start.start())
                event = without_half_surrogates(event, line)
            except (ValueError, RecursionError):
                event, end = {}, len(line)
            action = _text(event, "Action").strip().lower()
            if action in _ACTIONS:
                self._run.started_at = self._run.started_at or date_or_none(event.get("Time"))
                self._take_event(action, event)
            else:
                self._broken_line = self._broken_line or number
            start = _EVENT_START.search(line, end)
        return True

    def finish(self) -> ReportedRun:
        for name, package in self._packages.items():
            if name in self._not_built:
                self._fail_build(name, self._not_built[name])
            else:
                package.close(name, None, self._run)
        for import_path in list(self._unreported_builds):
            self._fail_build(package_of(import_path), import_path)
        if self._broken_line and self._run.attempts:
            warning = f"line {self._broken_line}: an event is broken or cut off, and was passed over"
            self._run.warnings.append(warning)
        return self._run

    def _take_event(self, action: str, event: dict[str, Any]) -> None:
        name, test = _text(event, "Package"), _text(event, "Test")
        if action == "build-output":
            self._compiler.add(_text(event, "ImportPath"), _text(event, "Output"))
        elif action == "build-fail":
            self._unreported_builds[_text(event, "ImportPath")] = None
        elif action == "output":
            self._take_output(name, test, _text(event, "Output"))
        elif test:
            self._take_test_event(self._package(name), action, test, event)
        elif action == "start" and name in self._packages:
            self._packages.pop(name).close(name, None, self._run)
        elif action in STATUSES:
            package = self._packages.pop(name, None) or GoPackage()
            refused = self._not_built.pop(name, "")
            if refused := _text(event, "FailedBuild") or refused:
                self._fail_build(name, refused)
            else:
                package.close(name, action == "fail", self._run)

    def _take_test_event(self, package: GoPackage, action: str, test: str, event: dict[str, Any]) -> None:
        if action == "run" and not test.startswith("Benchmark"):
            package.start(test)
        elif action == "pause":
            package.pause(test)
        elif action == "cont":
            package.resume(test)
        elif action in STATUSES:
            package.finish(test, STATUSES[action], read_seconds(event.get("Elapsed")))

    def _take_output(self, name: str, test: str, text: str) -> None:
        package = self._package(name)
        if not text or text.startswith(_MARKERS):
            return
        result = RESULT_LINE.search(text) if "--- " in text else None
        if result and (result[2] == test or result[2] in package.open):
            if before := text[: result.start()].strip():
                package.output(test or None, before + "\n")
            package.note_result(result[2], STATUSES[result[1].lower()], read_seconds(result[3]))
        elif not test and _NOT_BUILT.match(text):
            self._not_built[name] = name
        elif test or not _VERDICT.match(text):
            # A benchmark has output but never a result.
            package.output(test if test and not test.startswith("Benchmark") else None, text)

    def _package(self, name: str) -> GoPackage:
        if name not in self._packages:
            self._packages[name] = GoPackage()
        return self._packages[name]

    def _fail_build(self, package: str, import_path: str) -> None:
        for unreported in list(self._unreported_builds):
            if package_of(unreported) == package_of(import_path):
                del self._unreported_builds[unreported]
        message = join_messages(self._compiler.about(import_path), f"FAIL\t{package} [build failed]")
        self._run.failures.append(ReportedRunFailure(short_suite(package), message))


def _text(event: dict[str, Any], key: str) -> str:
    value = event.get(key)
    return value if isinstance(value, str) else ""
