from datetime import UTC, date, datetime
from itertools import permutations

import pytest

from tests.histories import FIRST_NIGHT, at, attempts, store
from triage.figures.rate_table import months_of, rate_rows
from triage.lib.errors import BadInput
from triage.models import Message, Project, Result, SeriesMonth, SeriesMonthCategory
from triage.record import record
from triage.reported import ReportedRun
from triage.reported.outcomes import Outcome

MARCH_31 = datetime(2023, 3, 31, 23, tzinfo=UTC)
APRIL_1 = datetime(2023, 4, 1, 3, tzinfo=UTC)


def outcomes(project):
    return dict(Result.objects.filter(run__project=project).values_list("test__name", "outcome"))


def test_contents_that_a_run_has_change_nothing(project):
    part = ReportedRun(attempts("TestA", "C"))
    store(project, part)
    receipt = store(project, part)
    assert (receipt.changed_runs, project.runs.count(), project.failures.count()) == (0, 1, 1)


def test_with_no_id_the_given_start_tells_equal_contents_apart(project):
    for start in (MARCH_31, APRIL_1, APRIL_1):
        store(project, ReportedRun(attempts("TestA", ".")), started_at=start)
    assert project.runs.count() == 2


def test_files_with_no_id_are_one_run_in_any_order(project):
    shards = [ReportedRun(attempts("TestA", ".")), ReportedRun(attempts("TestB", "C"))]
    store(project, *shards)
    store(project, *reversed(shards))
    assert project.runs.get().results.count() == 2


def test_an_undated_run_says_that_it_is_dated_now(project):
    assert "now" in store(project, ReportedRun(attempts("TestA", "."))).warnings[0]


def test_shards_and_reruns_give_the_same_run_in_any_order(db):
    deliveries = [
        ReportedRun(attempts("TestA", "C") + attempts("TestB", "."), id="7", started_at=MARCH_31),
        ReportedRun(attempts("TestC", "s"), id="7", started_at=MARCH_31),
        ReportedRun(attempts("TestA", ".") + attempts("TestB", "D"), id="7", started_at=APRIL_1),
    ]
    for number, order in enumerate(permutations(deliveries)):
        project = Project.objects.create(name=f"order {number}")
        for part in order:
            store(project, part)
        assert project.runs.get().started_at == MARCH_31
        assert outcomes(project) == {
            "TestA": Outcome.PASSED_ON_RETRY,
            "TestB": Outcome.FAILED,
            "TestC": Outcome.SKIPPED,
        }
        assert [(row["month"], row["failures"]) for row in rate_rows(months_of(project))] == [
            ("2023-03", 1),
            ("2023-03", 1),
            ("2023-03", 0),
        ]
        assert list(project.nights.values_list("date", "runs", "failures")) == [(date(2023, 3, 31), 2, 2)]


def test_a_fuller_copy_of_a_run_adds_only_what_is_new(project):
    store(project, ReportedRun(attempts("TestA", "r"), id="7", started_at=MARCH_31))
    receipt = store(
        project, ReportedRun(attempts("TestA", "r") + attempts("TestB", "."), id="7", started_at=MARCH_31)
    )
    assert (receipt.results, project.runs.get().attempts.count()) == (1, 2)


def test_a_test_in_two_variants_or_suites_is_not_a_retry(project):
    both_suites = attempts("TestA", "C", suite="tpu") + attempts("TestA", ".", suite="emr")
    store(
        project, ReportedRun(both_suites, id="7"), ReportedRun(attempts("TestA", "."), id="7", variant="Beta")
    )
    assert sorted(Result.objects.values_list("outcome", flat=True)) == [
        Outcome.PASSED,
        Outcome.PASSED,
        Outcome.FAILED,
    ]


def test_the_same_id_on_two_servers_is_two_runs(project):
    for origin in ("teamcity:https://a.example.com", "teamcity:https://b.example.com"):
        store(project, ReportedRun(attempts("TestA", "."), id="7"), origin=origin)
    assert project.runs.count() == 2


def test_a_delivery_that_fails_half_way_stores_nothing(project):
    good = ReportedRun(attempts("TestA", "C"), id="1", started_at=at(FIRST_NIGHT))
    with pytest.raises(BadInput, match="variant"):
        record(project, [good, ReportedRun(attempts("TestA", "."), id="2", variant="x" * 300)])
    assert not (project.runs.exists() or project.tests.exists() or Message.objects.exists())


@pytest.mark.parametrize("scraped_first", [True, False])
def test_a_build_that_is_imported_and_scraped_counts_once(project, scraped_first):
    build = {"id": "41", "build_key": "teamcity:41", "started_at": MARCH_31}
    link = "https://logs.example.com/41-TestA.txt"
    imported = [attempts("TestA", "C", suite="TPU")[0]._replace(log_url=link)]
    deliveries = [
        (ReportedRun(attempts("TestA", "C"), **build), "teamcity:https://ci.example.com"),
        (ReportedRun(imported, variant="GA", **build), ""),
    ]
    for part, origin in (deliveries if scraped_first else deliveries[::-1]) * 2:
        store(project, part, origin=origin)
    assert [(row["suite"], row["runs"]) for row in rate_rows(months_of(project))] == [("tpu", 1)]
    assert Result.objects.get().debug_log_url == link
    assert project.series.count() == 1


def test_a_replaced_import_leaves_no_counts_for_a_series_that_is_gone(project):
    """Pages are read before the next derive."""
    build = {"id": "41", "build_key": "teamcity:41", "started_at": MARCH_31}
    store(project, ReportedRun(attempts("TestA", "C", suite="TPU"), **build))
    assert (SeriesMonth.objects.count(), SeriesMonthCategory.objects.count()) == (1, 1)
    record(project, [ReportedRun(attempts("TestA", "C"), **build)], origin="teamcity:https://ci.example.com")
    assert [series.test.suite for series in project.series.all()] == ["tpu"]
    assert (SeriesMonth.objects.count(), SeriesMonthCategory.objects.count()) == (0, 0)
