"""How the parts of a build, such as jobs and matrix cells, become runs."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from ingest.formats.cases import Suite, interpret
from ingest.formats.go_package import CUT_OFF
from ingest.formats.messages import join_messages
from ingest.formats.statuses import any_failed
from ingest.formats.suites import short_suite
from ingest.servers.contract import Build, ResultsGone
from ingest.servers.selection import Selection
from triage.reported import ReportedAttempt, ReportedRun, ReportedRunFailure
from triage.reported.attributes import Attributes, add_attributes

RESULTS_GONE = "No test results were found, and its artifacts or logs have expired or been deleted."


@dataclass
class Part:
    name: str  # unique within the build, and the same in a re-run
    suite: str  # the default for tests and failures with no suite
    cell: str = ""  # its place in a matrix
    url: str = ""
    ci_attempt: int = 1
    attempts: list[ReportedAttempt] = field(default_factory=list)
    failures: list[ReportedRunFailure] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # warnings that matter even if nothing is stored
    attributes: Attributes = field(default_factory=dict)
    files_gone: bool = False  # a log or artifact has expired or been deleted

    @property
    def tests(self) -> set[tuple[str, str]]:
        return {(attempt.suite, attempt.test) for attempt in self.attempts}

    @property
    def is_empty(self) -> bool:
        return not (self.attempts or self.failures)

    @property
    def has_failure(self) -> bool:
        return bool(self.failures) or any_failed(self.attempts)

    @property
    def is_cut_off(self) -> bool:
        return any(failure.message.endswith(CUT_OFF) for failure in self.failures)

    def add(self, run: ReportedRun) -> None:
        self.attempts += run.attempts
        self.failures += run.failures
        self.warnings += run.warnings
        add_attributes(self.attributes, run.attributes.items())

    def add_suites(self, suites: Iterable[Suite]) -> None:
        self.add(interpret(suites))

    def name_time_limit(self, time_limit: str) -> None:
        """Explains a log that ends in the middle of a test, where only the server knows why."""
        self.failures = [
            failure._replace(message=join_messages(time_limit, failure.message))
            if failure.message.endswith(CUT_OFF)
            else failure
            for failure in self.failures
        ]

    def fail(self, message: str) -> None:
        self.failures.append(ReportedRunFailure("", message))


def runs_of(build: Build, parts: list[Part], selection: Selection) -> list[ReportedRun]:
    """Parts share the build's run id, unless they run the same tests and would look like retries."""
    runs = []
    ids = _RunIds(build.id)
    for part in sorted(parts, key=lambda part: (part.ci_attempt, part.name)):
        if part.is_empty:
            continue
        suite = short_suite(part.suite)
        part.attempts = [attempt._replace(suite=attempt.suite or suite) for attempt in part.attempts]
        variant = selection.variant_of(part.cell)
        run_id = ids.for_part(part, variant)
        apart = bool(variant) or run_id != build.id
        runs.append(
            ReportedRun(
                attempts=part.attempts,
                failures=[failure._replace(suite=failure.suite or suite) for failure in part.failures],
                id=run_id,
                variant=variant,
                started_at=build.started_at,
                queued_at=build.queued_at,
                ci_attempt=part.ci_attempt,
                label=f"{build.label} ({part.cell or part.name})" if apart else build.label,
                url=(apart and part.url) or build.url,
                commit=build.commit,
                attributes=part.attributes,
            )
        )
    doubts = [doubt for part in parts for doubt in part.doubts]
    if any(part.files_gone for part in parts) and not any(part.attempts for part in parts):
        doubts.insert(0, RESULTS_GONE)
    if doubts and not runs:
        raise ResultsGone(" ".join(doubts))
    for run in runs[-1:]:
        run.warnings = [*(warning for part in parts for warning in part.warnings), *doubts]
    return runs


class _RunIds:
    """Gives each part a run id. A part keeps its first id, so a re-run never moves earlier results."""

    def __init__(self, build_id: str) -> None:
        self._build_id = build_id
        self._given: dict[str, str] = {}
        self._last_attempt: dict[str, dict[tuple[str, str], int]] = defaultdict(dict)

    def for_part(self, part: Part, variant: str) -> str:
        tests, taken = part.tests, self._last_attempt[variant]
        if tests and part.name not in self._given:
            # The same tests in a later attempt are a retry under a new job name, unless it is a matrix cell.
            clash = any(part.cell or taken[test] == part.ci_attempt for test in tests & taken.keys())
            self._given[part.name] = f"{self._build_id}/{part.name}" if clash else self._build_id
        run_id = self._given.get(part.name, self._build_id)
        if run_id == self._build_id:
            taken.update(dict.fromkeys(tests, part.ci_attempt))
        return run_id
