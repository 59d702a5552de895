from dataclasses import replace

import numpy as np

from tests.benchmarks.simulated_histories import WORLDS, World, simulate
from tests.benchmarks.verdicts import score
from tests.triage.stats.projects import FIRST_NIGHT, assessment_of, assessments_of, history_of, nights_of
from triage.stats import snapshots
from triage.stats.history import History
from triage.stats.nights import NightFailure, NightResults
from triage.stats.verdicts import assessments

ROWS = [test.letters for test in simulate(World(nights=(40, 40), late_outage=True), seed=1, tests=80)]


def test_going_on_from_a_snapshot_gives_the_same_verdicts():
    history = History()
    for results in nights_of(ROWS):
        history.add_night(results)
        history = snapshots.from_bytes(snapshots.to_bytes(history))
    assert assessments(history) == assessments_of(ROWS)


def test_ids_do_not_matter():
    backwards = assessments_of(ROWS[::-1])
    assert {len(ROWS) - 1 - row: assessment for row, assessment in backwards.items()} == assessments_of(ROWS)


def test_a_history_does_not_grow_with_its_nights():
    short, long = (history_of(["F.." * count]) for count in (3, 100))
    assert long.stretches.nbytes == short.stretches.nbytes
    assert len(snapshots.to_bytes(long)) < 1.5 * len(snapshots.to_bytes(short))


def test_several_runs_in_one_night_count_in_their_order():
    letters = "." * 10 + "F" * 6
    same = np.zeros(len(letters), int)
    outcomes = np.array([1 if letter == "." else 2 for letter in letters])
    failures = [NightFailure(place, "one") for place in range(10, 16)]
    history = History()
    history.add_night(NightResults(FIRST_NIGHT, same, same, same, np.arange(1, 17), outcomes, failures))
    assert assessments(history)[0] == replace(assessment_of(letters), since=FIRST_NIGHT)


def test_verdicts_are_right_on_a_simulated_project():
    tally = score(WORLDS["60 to 200 nights"], seeds=[1000, 1001])
    assert tally["right"] >= 0.97 * tally["tests"] > tally["usual"]
    assert tally["dated"] >= 0.95 * tally["breaks"] > 0
