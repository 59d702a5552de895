"""Files that are sent again with a date or id correct their run, and dates that disagree are pointed out."""

from dataclasses import replace
from datetime import date, timedelta
from itertools import permutations

import pytest

from tests.histories import FIRST_NIGHT, at, attempts, store
from triage.models import Delivery, Result, Run
from triage.reported import ReportedRun

FILE = ReportedRun(attempts("TestA", "C"), fingerprint="a")
SHARD = ReportedRun(attempts("TestB", "."), fingerprint="b")
RIGHT = at(FIRST_NIGHT)
WRONG = [at(date(2013, 3, 1)), RIGHT - timedelta(days=1), RIGHT + timedelta(days=1), at(date(2062, 3, 1))]


@pytest.mark.parametrize(
    "ways",
    [
        *permutations([{}, {"started_at": RIGHT}, {"run_id": "7"}]),
        ({}, {"started_at": RIGHT, "run_id": "7"}, {}),
        ({"run_id": "7"}, {"started_at": RIGHT, "run_id": "7"}),
        ({"started_at": RIGHT}, {"started_at": RIGHT, "run_id": "7"}),
        ({"started_at": WRONG[-1]}, {"started_at": RIGHT}, {"run_id": "7"}),
    ],
)
def test_an_undated_file_counts_once_and_takes_its_date_and_id_in_any_order(project, ways):
    for way in ways:
        store(project, FILE, **way)
    assert list(project.runs.values_list("ci_id", "started_at", "start_assumed")) == [("7", RIGHT, False)]
    assert list(project.nights.values_list("date", "failures")) == [(FIRST_NIGHT, 1)]


def test_an_undated_run_of_the_first_release_is_corrected_too(project):
    store(project, FILE)
    Run.objects.update(id_assumed=False)
    Delivery.objects.update(contents="")
    receipt = store(project, FILE, started_at=RIGHT)
    assert project.runs.get().night == FIRST_NIGHT
    assert "to 1 Mar 2023, 02:00" in receipt.corrections[0]
    assert not store(project, FILE, started_at=RIGHT).corrections


def test_shards_that_were_sent_apart_are_joined_by_an_id(project):
    store(project, FILE)
    store(project, SHARD)
    store(project, FILE, SHARD, run_id="7", started_at=RIGHT)
    assert (project.runs.get().ci_id, Result.objects.count(), project.failures.count()) == ("7", 2, 1)


@pytest.mark.parametrize(
    ("first", "file", "second"),
    [
        ({"run_id": "7"}, FILE, {"run_id": "8"}),
        ({"started_at": RIGHT}, FILE, {"started_at": WRONG[1], "run_id": "8"}),
        ({}, replace(FILE, fingerprint="another night"), {"started_at": RIGHT}),
        ({}, FILE, {"started_at": RIGHT, "variant": "Beta"}),
    ],
)
def test_equal_results_can_still_be_two_runs(project, first, file, second):
    store(project, FILE, **first)
    store(project, file, **second)
    assert project.runs.count() == 2


@pytest.mark.parametrize("wrong", WRONG)
@pytest.mark.parametrize("in_the_file", [True, False])
def test_the_same_id_with_a_corrected_date_moves_the_run(project, wrong, in_the_file):
    for start in (wrong, RIGHT):
        part, given = (replace(FILE, started_at=start), None) if in_the_file else (FILE, start)
        receipt = store(project, part, run_id="7", started_at=given)
    assert list(project.nights.values_list("date", "runs")) == [(FIRST_NIGHT, 1)]
    assert "Corrected the start of run 7" in receipt.corrections[0]
    assert not receipt.warnings


def test_a_later_shard_sent_again_keeps_the_start(project):
    later = RIGHT + timedelta(hours=3)
    for part, start in [(FILE, RIGHT), (SHARD, later), (SHARD, later), (SHARD, later + timedelta(hours=1))]:
        assert not store(project, part, run_id="7", started_at=start).corrections
    assert project.runs.get().started_at == RIGHT


def test_a_date_that_is_not_taken_is_pointed_out(project):
    store(project, replace(FILE, started_at=at(FIRST_NIGHT, 23)), run_id="7")
    receipt = store(project, replace(FILE, started_at=RIGHT + timedelta(days=1)), run_id="7")
    assert "keeps its earlier start" in receipt.warnings[0]


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize(("hours", "warns"), [(18, False), (24, True), (24 * 9, True)])
def test_files_of_one_run_that_are_days_apart_are_pointed_out(project, together, hours, warns):
    files = [replace(FILE, started_at=RIGHT), replace(SHARD, started_at=RIGHT + timedelta(hours=hours))]
    for some in [files] if together else zip(files):
        receipt = store(project, *some, run_id="" if together else "7")
    assert ["are dated from 1 Mar 2023 to" in warning for warning in receipt.warnings] == [True] * warns
