"""Adds deliveries' attempts and failures to a run."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from math import isfinite

from django.db.models import Q

from triage.models import Attempt, Delivery, Result, Run, RunFailure
from triage.models.bulk import id_list, in_batches, insert_rows, update_rows
from triage.record.attempts import AttemptRow, as_result, contents, in_order
from triage.record.catalogue import Catalogue, TestName, suite_name
from triage.record.messages import MessageBatch, has_message
from triage.record.namesakes import find_namesakes, keep_places
from triage.record.runs import StoredRun
from triage.record.text import web_link
from triage.reported import ReportedRun, Status
from triage.reported.outcomes import Outcome

OUTCOME_NUMBERS = {status: Outcome[status.name].value for status in Status}

AttemptsByTest = dict[int, list[AttemptRow]]


def store_results(arrived: StoredRun, catalogue: Catalogue, messages: MessageBatch) -> tuple[int, int]:
    """How many results are new or have new attempts, and how many failures of the run are new."""
    run, parts = arrived.run, dict(arrived.new_parts)
    namesakes = find_namesakes(run.project, parts.values(), run.variant_id, run)
    catalogue.tell_apart(namesakes.takeovers)
    parts = {delivery: namesakes.applied_to(part) for delivery, part in parts.items()}
    test_ids = catalogue.test_ids(run, [attempt[:2] for part in parts.values() for attempt in part.attempts])
    attempts = _arriving_attempts(parts, test_ids, messages)
    result_ids, stored = _stored_attempts(run) if arrived.earlier_deliveries else ({}, {})
    deliveries = {delivery.pk: delivery for delivery in (*arrived.earlier_deliveries, *parts)}
    repeating: set[int] = set()
    for test_id in [test_id for test_id, rows in attempts.items() if len(rows) > 1 or test_id in stored]:
        every = [*stored.get(test_id, []), *attempts[test_id]]
        kept = attempts[test_id] = in_order(every, deliveries)
        if list(map(contents, kept)) == list(map(contents, stored.get(test_id, []))):
            kept = stored[test_id]
            del attempts[test_id]
        if len(kept) < len(every):
            repeating.update(row.delivery_id for row in Counter(every) - Counter(kept))
    _note_repeats(repeating)

    results = {test_id: rows[0] if len(rows) == 1 else as_result(rows) for test_id, rows in attempts.items()}
    series_ids = catalogue.series_ids(run.variant_id, results)
    keep_places(namesakes, test_ids, run.variant_id)
    run_id, night = run.pk, run.night.isoformat()
    insert_rows(
        Result,
        ["run_id", "night", "test_id", "series_id", *AttemptRow._fields],
        [
            (run_id, night, test, series_ids[test], *row)
            for test, row in results.items()
            if test not in stored
        ],
    )
    extended = results.keys() & stored.keys()
    update_rows(Result, AttemptRow._fields, [(*results[test], result_ids[test]) for test in extended])
    _replace_attempts(run, extended, attempts)
    return len(results), _store_run_failures(run, parts, messages)


def take_out(run: Run, delivery_ids: Collection[int]) -> int:
    """Leaves a run as its other deliveries made it. Returns how many results went or lost attempts."""
    result_ids, stored = _stored_attempts(run)
    left = {
        test: rest
        for test, rows in stored.items()
        if len(rest := [row for row in rows if row.delivery_id not in delivery_ids]) < len(rows)
    }
    update_rows(
        Result,
        AttemptRow._fields,
        [(*as_result(rows), result_ids[test]) for test, rows in left.items() if rows],
    )
    _replace_attempts(run, left, left)
    # Failures go now, because pages are read before the next derive and their messages may be gone.
    run.failures.filter(
        Q(result__in=id_list(result_ids[test] for test in left))
        | Q(run_failure__delivery__in=id_list(delivery_ids))
    ).delete()
    run.results.filter(test__in=id_list(test for test, rows in left.items() if not rows)).delete()
    run.run_failures.filter(delivery__in=id_list(delivery_ids)).delete()
    run.deliveries.filter(pk__in=id_list(delivery_ids)).delete()
    return len(left)


def _replace_attempts(run: Run, stored_tests: Collection[int], attempts: AttemptsByTest) -> None:
    for tests in in_batches(stored_tests):
        run.attempts.filter(test__in=tests).delete()
    insert_rows(
        Attempt,
        ["run_id", "test_id", *AttemptRow._fields],
        [(run.pk, test, *row) for test, rows in attempts.items() if len(rows) > 1 for row in rows],
    )


def _note_repeats(delivery_ids: Collection[int]) -> None:
    if delivery_ids:
        Delivery.objects.filter(pk__in=id_list(delivery_ids)).update(repeats=True)


def _arriving_attempts(
    parts: Mapping[Delivery, ReportedRun], test_ids: Mapping[TestName, int], messages: MessageBatch
) -> AttemptsByTest:
    attempts: AttemptsByTest = defaultdict(list)
    for delivery, part in parts.items():
        delivery_id = delivery.pk
        for attempt in part.attempts:
            suite, test, status, duration, message, inherited, log_url = attempt
            row = AttemptRow(
                delivery_id,
                OUTCOME_NUMBERS[status],
                duration if duration is None or isfinite(duration) else None,
                messages.ids[message] if has_message(attempt) else None,
                inherited,
                log_url and web_link(log_url),
            )
            attempts[test_ids[suite, test]].append(row)
    return attempts


def _stored_attempts(run: Run) -> tuple[dict[int, int], AttemptsByTest]:
    attempts: AttemptsByTest = {}
    for test_id, *columns in run.attempts.values_list("test_id", *AttemptRow._fields):
        attempts.setdefault(test_id, []).append(AttemptRow(*columns))
    result_ids = {}
    for pk, test_id, *columns in run.results.values_list("pk", "test_id", *AttemptRow._fields):
        result_ids[test_id] = pk
        attempts.setdefault(test_id, [AttemptRow(*columns)])
    return result_ids, attempts


def _store_run_failures(run: Run, parts: Mapping[Delivery, ReportedRun], messages: MessageBatch) -> int:
    reported = {
        (suite_name(suite), messages.ids[message], delivery.pk)
        for delivery, part in parts.items()
        for suite, message in part.failures
    }
    known = set(run.run_failures.values_list("suite", "message_id")) if reported else set()
    new = set()
    for row in sorted(reported):
        if row[:2] not in known:
            known.add(row[:2])
            new.add(row)
    insert_rows(
        RunFailure, ["run_id", "suite", "message_id", "delivery_id"], [(run.pk, *row) for row in sorted(new)]
    )
    _note_repeats({delivery_id for *_, delivery_id in reported - new})
    return len(new)
