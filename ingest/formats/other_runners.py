"""Offers a log's lines to the runners that it turns out to hold."""

import re

from ingest.formats.cases import without_made_up_tests
from ingest.formats.gradle import Gradle
from ingest.formats.runner_log import RunnerLog
from ingest.formats.sbt import Sbt
from ingest.formats.tap import Tap
from ingest.formats.terraform_test import TerraformJson, TerraformText
from triage.reported import ReportedRun

RUNNERS: tuple[type[RunnerLog], ...] = (TerraformJson, TerraformText, Tap, Sbt, Gradle)
# One match a line is all that a log pays for runners that it does not hold.
_ANY_START = re.compile("|".join(f"({runner.STARTS})" for runner in RUNNERS))


class OtherRunners:
    def __init__(self) -> None:
        self._started: dict[type[RunnerLog], RunnerLog] = {}

    def take(self, line: str) -> bool:
        line = line.replace("\xa0", " ")  # as text copied from a web page has them
        if (start := _ANY_START.match(line)) and start.lastindex:
            runner = RUNNERS[start.lastindex - 1]
            if runner not in self._started:
                self._started[runner] = runner()
        return bool(self._started) and any(reader.take(line) for reader in self._started.values())

    def finish(self) -> list[tuple[str, ReportedRun]]:
        readers = (self._started[runner] for runner in RUNNERS if runner in self._started)
        return [(reader.NAME, without_made_up_tests(reader.finish())) for reader in readers]
