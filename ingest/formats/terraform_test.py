"""`terraform test` and `tofu test`. A test file is a suite, and each of its run blocks is a test."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ingest.formats.dates import date_or_none
from ingest.formats.go_package import CUT_OFF
from ingest.formats.json_items import without_half_surrogates
from ingest.formats.messages import MessageBuffer
from ingest.formats.runner_log import RunnerLog
from triage.reported import ReportedRun, Status

_TEST_FILE = r"\.(?:tf|tofu)test\.(?:hcl|json)"
_STATUSES = {"pass": Status.PASSED, "fail": Status.FAILED, "error": Status.FAILED, "skip": Status.SKIPPED}


class TerraformText(RunnerLog):
    NAME = "terraform test"
    STARTS = rf"\S+{_TEST_FILE}\.\.\. "
    _FILE = re.compile(rf"(\S+{_TEST_FILE})\.\.\. (.*)")
    _RUN = re.compile(r'\s*run "(.+)"\.\.\. (pass|fail|skip|pending)\s*$')
    _SUMMARY = re.compile(r"(?:Success|Failure)! \d+ passed|Executed 0 tests")

    def __init__(self) -> None:
        super().__init__()
        self._file, self._ended = "", False
        self._outside_runs: dict[str, MessageBuffer] = defaultdict(MessageBuffer)  # by file
        self._failed_files: set[str] = set()

    def take(self, line: str) -> bool:
        if file := self._FILE.match(line):
            self._file, self._ended = file[1].replace("\\", "/"), False
            self.message = self._outside_runs[self._file]
            self._failed_files |= {self._file} if file[2].strip() == "fail" else set()
        elif run := self._RUN.match(line):
            self.add_test(self._file, run[1], _STATUSES.get(run[2], Status.INTERRUPTED))
        elif self._SUMMARY.match(line):
            self._ended, self.message = True, None
        else:
            if self.message:
                self.message.add(line)
            return False
        return True

    def finish(self) -> ReportedRun:
        explained = {attempt.suite for attempt, _ in self.tests if attempt.status is Status.FAILED}
        for file in sorted(self._failed_files):
            text = self._outside_runs[file].text()
            if file not in explained or "Error:" in text:
                self.add_problem(file, text or "The test file failed.")
        if not self._ended:
            self.add_problem(self._file, CUT_OFF)
        return super().finish()


class TerraformJson(RunnerLog):
    NAME = "terraform test -json"
    STARTS = r'\s*\{.{0,4000}?"@module": ?"(?:terraform|tofu)\.ui"'

    def __init__(self) -> None:
        super().__init__()
        self._results: dict[tuple[str, str], tuple[Status, float | None]] = {}
        self._errors: dict[tuple[str, str], MessageBuffer] = defaultdict(MessageBuffer)
        self._is_test = self._ended = False

    def take(self, line: str) -> bool:
        if '"@module"' not in line:
            return False
        try:
            self._take_event(without_half_surrogates(json.loads(line), line))
        except (ValueError, RecursionError, LookupError, TypeError, AttributeError):
            # Without its summary, the log also counts as cut off.
            if self._is_test and line.startswith("{"):
                self.run.warnings[:] = ["a line of Terraform's JSON is broken, and was passed over"]
            return False
        return self._is_test

    def finish(self) -> ReportedRun:
        if not self._is_test:  # the output of a plan or an apply
            return ReportedRun()
        for key, (status, seconds) in self._results.items():
            failed = status is Status.FAILED
            self.add_test(*key, status, seconds).add(
                self._errors.pop(key).text() if failed and key in self._errors else ""
            )
        for (file, _), errors in self._errors.items():
            self.add_problem(file, errors.text())
        if not (self._ended or self.problems):
            self.add_problem("", CUT_OFF)
        return super().finish()

    def _take_event(self, event: dict[str, Any]) -> None:
        self.run.started_at = self.run.started_at or date_or_none(event.get("@timestamp"))
        if event["type"] == "test_abstract":
            self._is_test, self._ended = True, False
            for file, runs in event["test_abstract"].items():
                self._results |= {_key(file, run): (Status.INTERRUPTED, None) for run in runs or ()}
        elif event["type"] == "test_run" and event["test_run"].get("progress", "complete") == "complete":
            run, self._is_test = event["test_run"], True
            seconds = float(run["elapsed"]) / 1000 if "elapsed" in run else None
            self._results[_key(run["path"], run["run"])] = (
                _STATUSES.get(run["status"], Status.INTERRUPTED),
                seconds,
            )
        elif event["type"] == "test_summary":
            self._ended = True
        elif event["type"] == "diagnostic" and event["diagnostic"]["severity"] == "error":
            text = "\n".join(_as_printed(event["diagnostic"]))
            self._is_test = self._is_test or bool(re.search(_TEST_FILE, text))
            self._errors[_key(event.get("@testfile", ""), event.get("@testrun", ""))].add(f"{text}\n\n")


def _key(file: object, run: object) -> tuple[str, str]:
    return str(file).replace("\\", "/"), str(run)


def _as_printed(diagnostic: dict[str, Any]) -> Iterator[str]:
    """Laid out as in the text output, so that both give the same signature."""
    yield f"Error: {diagnostic['summary']}\n"
    if address := diagnostic.get("address"):
        yield f"  with {address},"
    if (place := diagnostic.get("range")) and (snippet := diagnostic.get("snippet")):
        context = f", in {snippet['context']}" if snippet.get("context") else ""
        yield f"  on {place['filename']} line {place['start']['line']}{context}:"
        yield f"{place['start']['line']!s:>4}: {snippet['code']}"
        yield from (f"    │ {each['traversal']} {each['statement']}" for each in snippet.get("values") or ())
        yield ""
    yield str(diagnostic.get("detail", ""))
