"""Adds deliveries' attempts and failures to a run."""

from collections import Counter
from collections.abc import Collection, Mapping
from math import isfinite
from typing import Any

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

PLACE = ("test_id", "series_id", "run_id", "night")

Row = tuple[Any, ...]  # one attempt as a Result: its PLACE, and then the columns of an AttemptRow
AttemptsByTest = dict[int, list[AttemptRow]]


def store_results(arrived: StoredRun, catalogue: Catalogue, messages: MessageBatch) -> tuple[int, int]:
    """How many results are new or have new attempts, and how many failures of the run are new."""
    run, parts = arrived.run, dict(arrived.new_parts)
    namesakes = find_namesakes(run.project, parts.values(), run.variant_id, run)
    catalogue.tell_apart(namesakes.takeovers)
    parts = {delivery: namesakes.applied_to(part) for delivery, part in parts.items()}
    test_ids = catalogue.test_ids(run, [attempt[:2] for part in parts.values() for attempt in part.attempts])
    arriving = _arriving_rows(run, parts, test_ids, catalogue, messages)
    keep_places(namesakes, test_ids, run.variant_id)

    result_ids, stored = _stored_attempts(run) if arrived.earlier_deliveries else ({}, {})
    new = {row[0]: row for row in arriving if row[0] not in stored}
    # Nearly every test has one attempt, which is its result as it stands.
    joined = {} if len(new) == len(arriving) else _joined(arriving, stored, arrived)
    for test in joined.keys() & new.keys():
        new[test] = (*new[test][: len(PLACE)], *as_result(joined[test]))
    insert_rows(Result, [*PLACE, *AttemptRow._fields], new.values())
    extended = joined.keys() & stored.keys()
    update_rows(
        Result, AttemptRow._fields, [(*as_result(joined[test]), result_ids[test]) for test in extended]
    )
    _replace_attempts(run, extended, joined)
    return len(new) + len(extended), _store_run_failures(run, parts, messages)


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


def _arriving_rows(
    run: Run,
    parts: Mapping[Delivery, ReportedRun],
    test_ids: Mapping[TestName, int],
    catalogue: Catalogue,
    messages: MessageBatch,
) -> list[Row]:
    """Other writers are waiting, so it makes plain tuples, of the types that SQLite takes fastest."""
    run_id, night = run.pk, run.night.isoformat()
    rows = []
    for delivery, part in parts.items():
        delivery_id, tests = delivery.pk, [test_ids[attempt[:2]] for attempt in part.attempts]
        series_ids = catalogue.series_ids(run.variant_id, tests)
        for test, attempt in zip(tests, part.attempts, strict=True):
            _, _, status, duration, message, inherited, log_url = attempt
            row = (
                test,
                series_ids[test],
                run_id,
                night,
                delivery_id,
                OUTCOME_NUMBERS[status],
                duration if duration is None or isfinite(duration) else None,
                messages.ids[message] if has_message(attempt) else None,
                1 if inherited else 0,
                log_url and web_link(log_url),
            )
            rows.append(row)
    return rows


def _joined(arriving: list[Row], stored: AttemptsByTest, arrived: StoredRun) -> AttemptsByTest:
    """All the attempts of each test that has several, in order. A test that gains none is left out."""
    counts = Counter(row[0] for row in arriving)
    attempts = {
        test: [*stored.get(test, ())] for test, count in counts.items() if count > 1 or test in stored
    }
    for row in arriving:
        if row[0] in attempts:
            attempt = AttemptRow(*row[len(PLACE) :])
            # It may update a stored result, and there PostgreSQL takes no number for a boolean.
            attempts[row[0]].append(attempt._replace(inherited=bool(attempt.inherited)))
    deliveries = {each.pk: each for each in (*arrived.earlier_deliveries, *dict(arrived.new_parts))}
    joined, repeating = {}, set[int]()
    for test, every in attempts.items():
        kept = in_order(every, deliveries)
        if list(map(contents, kept)) == list(map(contents, stored.get(test, []))):
            kept = stored[test]
        else:
            joined[test] = kept
        if len(kept) < len(every):
            repeating.update(row.delivery_id for row in Counter(every) - Counter(kept))
    _note_repeats(repeating)
    return joined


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
