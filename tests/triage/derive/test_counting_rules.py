from datetime import date
from importlib import import_module

import pytest
from django.apps import apps

from tests.histories import FIRST_NIGHT, MESSAGES, at, store, store_history
from triage.api.listings import failures_of
from triage.data.rebuild import rebuild
from triage.derive import derive
from triage.figures.rate_table import months_of, rate_rows
from triage.models import SuiteMonth, SuiteMonthCategory
from triage.reported import ReportedAttempt, ReportedRun, ReportedRunFailure, Status
from triage.tickets.failure_rows import failure_rows


def rates(project):
    return list(rate_rows(months_of(project)))


def failures(project):
    return list(failure_rows(project, failures_of(project)))


def test_the_rate_counts_retries_and_leaves_out_skips_and_interruptions(project):
    store_history(project, {"TestA": "..CrDsi ."})
    [row] = rates(project)
    assert (row["runs"], row["failures"], row["skips"], row["rate"]) == (6, 3, 1, 0.5)
    assert (row["capacity"], row["service_error"], row["plan_drift"], row["timeout"]) == (1, 1, 1, 0)
    assert (row["low"], row["high"]) == pytest.approx((0.1876, 0.8124), abs=1e-4)


def test_a_month_with_no_runs_has_a_row_and_no_rate(project):
    store_history(project, {"TestA": ".i"}, first=date(2023, 3, 31))
    assert [(row["month"], row["rate"], row["low"]) for row in rates(project)] == [
        ("2023-03", 0, 0),
        ("2023-04", None, None),
    ]


def test_a_result_is_classified_from_its_first_failed_attempt(project):
    tries = [ReportedAttempt("tpu", "TestA", Status.FAILED, message=MESSAGES[mark]) for mark in "CD"]
    store(project, ReportedRun(tries))
    assert [row["category"] for row in failures(project)] == ["capacity"]


def test_a_parent_counts_its_subtests_failure_only_in_its_own_rate(project):
    subtest = ReportedAttempt("tpu", "TestA/basic", Status.FAILED, message=MESSAGES["C"])
    store(project, ReportedRun([subtest._replace(test="TestA", inherited=True), subtest]))
    assert [(row["failures"], row["capacity"]) for row in rates(project)] == [(1, 1), (1, 1)]
    assert [row["test"] for row in failures(project)] == ["TestA/basic"]
    totals = (project.nights, SuiteMonth.objects, SuiteMonthCategory.objects)
    assert [figure.get().failures for figure in totals] == [1, 1, 1]


def test_a_failure_of_the_run_is_listed_and_is_in_no_rate(project):
    broken = ReportedRunFailure("tpu", "./node.go:7:2: undefined: zone\nFAIL\texample.com/tpu [build failed]")
    store(project, ReportedRun(failures=[broken], started_at=at(FIRST_NIGHT)))
    assert [(row["test"], row["category"]) for row in failures(project)] == [(None, "build")]
    assert (rates(project), project.latest_night) == ([], FIRST_NIGHT)
    assert project.signatures.get().failure_count == 1


def test_a_rebuild_gives_the_same_answers(project):
    store_history(project, {"TestA": ".CrD" * 12, "TestB": "sT.." * 12})
    before = rates(project), failures(project)
    project.messages.update(rules_version="earlier", category="unknown")
    project.failures.update(category="unknown")
    rebuild(project)
    assert (rates(project), failures(project)) == before


def test_an_upgrade_recounts_the_nights_in_which_format_1_counted_a_parent(project):
    subtest = ReportedAttempt("tpu", "TestA/basic", Status.FAILED, message=MESSAGES["C"])
    sound = ReportedAttempt("tpu", "TestB", Status.PASSED)
    store(project, ReportedRun([subtest._replace(test="TestA", inherited=True), subtest, sound]))
    project.nights.update(runs=3)

    import_module("triage.migrations.0003_recount_parents").recount(apps, None)
    derive(project)

    assert [str(each.get().rate) for each in (project.nights, SuiteMonth.objects)] == ["50% (1 of 2)"] * 2
