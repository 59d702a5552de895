"""What `record` would make of some parts: the same results, messages and tests. Nothing is written."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from triage.models import Delivery, Message, Project
from triage.models.bulk import in_batches
from triage.record.attempts import AttemptRow, as_result, in_order
from triage.record.attributes import AttributeWriter
from triage.record.catalogue import TestName, suite_name
from triage.record.identity import IncomingRun, identify_runs
from triage.record.messages import draft_message
from triage.record.namesakes import find_namesakes
from triage.record.results import OUTCOME_NUMBERS
from triage.record.text import digest_of
from triage.reported import ReportedAttempt, ReportedRun, ReportedRunFailure, Status
from triage.reported.outcomes import Outcome

OUTCOMES = {status: Outcome(number) for status, number in OUTCOME_NUMBERS.items()}


class FailedResult(NamedTuple):
    inherited: bool
    texts: list[str]  # of its failed attempts, in the order they ran


@dataclass
class RunPreview:
    """Tests have the names that CI gave, which `find_tests` takes."""

    variant: str
    outcomes: dict[TestName, Outcome] = field(default_factory=dict)
    failed: dict[TestName, FailedResult] = field(default_factory=dict)
    run_failures: list[ReportedRunFailure] = field(default_factory=list)
    unfinished_suites: set[str] = field(default_factory=set)


def preview_runs(
    project: Project, parts: Sequence[ReportedRun], variant: str
) -> tuple[list[RunPreview], list[str]]:
    """The runs that the parts make, and warnings for whoever sent them."""
    runs, warnings = identify_runs(parts, project.zone, variant, "", None, {}, AttributeWriter())
    return [_preview(project, run) for run in runs], warnings


def preview_messages(project: Project, texts: Iterable[str]) -> dict[str, Message]:
    """By text. One that is not stored yet has no id."""
    by_digest = {digest_of(text): text for text in texts}
    stored = {
        message.digest: message
        for digests in in_batches(by_digest)
        for message in project.messages.filter(digest__in=digests)
    }
    return {
        text: stored.get(digest) or draft_message(project, digest, text) for digest, text in by_digest.items()
    }


def _preview(project: Project, incoming: IncomingRun) -> RunPreview:
    variant_id = project.variants.filter(name__iexact=incoming.variant).values_list("pk", flat=True).first()
    namesakes = find_namesakes(project, incoming.parts.values(), variant_id).as_stored_now()
    run = RunPreview(incoming.variant)
    attempts: dict[TestName, list[tuple[int, ReportedAttempt]]] = defaultdict(list)
    deliveries = {}
    for number, (digest, part) in enumerate(incoming.parts.items()):
        deliveries[number] = Delivery(digest=digest, ci_attempt=part.ci_attempt, started_at=part.started_at)
        for attempt in namesakes.applied_to(part).attempts:
            attempts[attempt[:2]].append((number, attempt))
        run.run_failures += [ReportedRunFailure(suite_name(suite), text) for suite, text in part.failures]
        run.unfinished_suites.update(map(suite_name, part.unfinished_suites))
    run.run_failures = list(dict.fromkeys(run.run_failures))
    for name, tries in attempts.items():
        if len(tries) == 1 and (status := tries[0][1].status) is not Status.FAILED:
            run.outcomes[name] = OUTCOMES[status]
            continue
        texts = [each.message for _, each in tries]
        numbers = {text: number for number, text in enumerate(texts)}
        rows = [
            AttemptRow(part, OUTCOMES[each.status], each.duration, numbers[each.message], each.inherited, "")
            for part, each in tries
        ]
        rows = in_order(rows, deliveries)
        result = as_result(rows)
        run.outcomes[name] = Outcome(result.outcome)
        if failed := [texts[row.message_id or 0] for row in rows if row.outcome == Outcome.FAILED]:
            run.failed[name] = FailedResult(result.inherited, failed)
    return run
