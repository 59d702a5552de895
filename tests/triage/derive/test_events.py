import random
from collections import Counter
from datetime import timedelta

import pytest

from tests.histories import FIRST_NIGHT, at, attempts, store, store_history
from triage.data.rebuild import rebuild
from triage.decisions.renames import merge_tests, unmerge_test
from triage.derive import derive
from triage.derive.night_reader import NightReader
from triage.figures.events import notable_events, verdict_changes, verdicts_as_of
from triage.models import Project
from triage.record.removal import remove_runs
from triage.reported import ReportedRun
from triage.stats.history import History
from triage.stats.verdicts import assessments

NIGHTS = 32


def night(number):
    return FIRST_NIGHT + timedelta(days=number)


def many(count, marks):
    return {f"TestAccMany{number}": marks for number in range(count)}


def told(project, **narrowed):
    """Each event's kind, the nights on which it began and became known, and an outage's ending."""
    events = notable_events(project, night(0), night(999)).filter(**narrowed)
    return [
        (each.ending or each.kind, (each.began_on - FIRST_NIGHT).days, (each.known_on - FIRST_NIGHT).days)
        for each in events
    ]


@pytest.mark.parametrize(
    ("marks", "expected"),
    [
        ("..........", []),
        (".....C....", [("began_to_fail", 5, 5)]),
        ("." * 10 + "D" * 8 + "." * 5, [("began_to_fail", 10, 10), ("broke", 10, 12), ("recovered", 18, 20)]),
        ("." * 10 + "rrrr", [("began_to_fail", 10, 10), ("turned_flaky", 10, 12)]),
    ],
)
def test_a_change_has_the_night_it_began_and_the_night_it_became_known(project, marks, expected):
    store_history(project, {"TestAccNode": marks})
    assert told(project) == expected


@pytest.mark.parametrize(
    ("marks", "ending"),
    [("EE..", ("cleared", 5, 5)), ("E" * 16, ("lapsed", 17, 17)), ("E", ("abandoned", 4, 18))],
)
def test_an_outage_says_how_it_ended(project, marks, ending):
    store_history(project, many(40, "." * 20) | many(12, "..." + marks))
    assert told(project, outage=project.outages.get()) == [("outage_began", 3, 3), ending]
    assert told(project, series__isnull=False) == [("broke", 3, 17)] * (12 if "lapsed" in ending else 0)


def test_a_test_that_is_fixed_and_breaks_again_in_one_night_broke_anew(project):
    store_history(project, {"TestAccNode": "." * 10 + "D" * 10})
    runs = [
        ReportedRun(attempts("TestAccNode", mark), id=str(hour), started_at=at(night(20), hour))
        for hour, mark in enumerate("." * 14 + "D" * 10)
    ]
    store(project, *runs)
    assert told(project, kind="broke") == [("broke", 10, 12), ("broke", 20, 20)]


def random_runs(chance):
    """Two variants. In GA, one outage lapses and another clears."""

    def stretches():
        kinds = [".", "....C", "..Cr", "D", "DT", " ", ".s"]
        return "".join("".join(chance.choices(chance.choice(kinds), k=8)) for _ in range(NIGHTS // 8))

    start = chance.randrange(3, 8)
    lasting = many(11, "." * start + "E" * 20 + "." * NIGHTS)
    brief = {f"TestAccBrief{number}": "." * (start + 18) + "TT" + "." * NIGHTS for number in range(11)}
    marks = {
        "GA": lasting | brief | {f"TestAcc{number}": stretches() for number in range(8)},
        "Beta": {f"TestAcc{number}": stretches() for number in range(8)},
    }
    return [
        ReportedRun(results, id=f"{variant}-{number}", variant=variant, started_at=at(night(number)))
        for variant, tests in marks.items()
        for number in range(NIGHTS)
        if (results := [each for test, its in tests.items() for each in attempts(test, its[number])])
    ]


def events_of(project):
    """Without ids."""
    run_ids = dict(project.runs.values_list("pk", "ci_id"))
    rows = project.events.values_list(
        *("last_good_run", "first_bad_run", "kind", "began_on", "known_on", "verdict", "previous_verdict"),
        *("series__test__name", "series__variant__name", "failures", "runs", "earlier_failures"),
        *("earlier_runs", "outage__signature__key", "outage__first_night", "ending"),
    )
    return Counter((good and run_ids[good], bad and run_ids[bad], *rest) for good, bad, *rest in rows)


def checked_events_of(project):
    derive(project)
    latest = verdicts_as_of(project.series.all())
    assert set(latest.values_list("series", "verdict", "began_on", "last_good_run", "first_bad_run")) == set(
        project.series.values_list("pk", "verdict", "since", "last_good_run", "first_bad_run")
    )
    return events_of(project)


def stored_afresh(name, *batches):
    project = Project.objects.create(name=name)
    for batch in batches:
        store(project, *batch)
    return project


@pytest.mark.parametrize("seed", range(2))
def test_events_depend_only_on_the_stored_results(db, seed):
    chance = random.Random(seed)
    runs = random_runs(chance)
    project = stored_afresh("at once", runs)
    expected = checked_events_of(project)
    assert {"lapsed", "cleared"} <= set(project.events.values_list("ending", flat=True))

    shuffled = chance.sample(runs, len(runs))
    assert checked_events_of(stored_afresh("shuffled", *(shuffled[part::3] for part in range(3)))) == expected
    by_night = sorted(runs, key=lambda run: run.started_at)
    resumed = stored_afresh("resumed", *(by_night[start : start + 7] for start in range(0, len(runs), 7)))
    assert checked_events_of(resumed) == expected
    rebuild(resumed)
    assert checked_events_of(resumed) == expected

    pair = project.tests.filter(name__in=["TestAcc0", "TestAccMany0"])
    former, _ = merge_tests(project, *pair)
    merged = checked_events_of(project)
    assert merged != expected
    rebuild(project)
    assert checked_events_of(project) == merged
    unmerge_test(project, former)
    assert checked_events_of(project) == expected

    removed = chance.choice([run for run in runs if run.variant == "GA"])
    remove_runs(project.runs.filter(ci_id=removed.id))
    without = stored_afresh("without", [run for run in runs if run is not removed])
    assert checked_events_of(project) == checked_events_of(without) != expected


@pytest.mark.parametrize("seed", range(2))
def test_events_give_what_a_replay_gives_as_of_any_night(db, seed):
    project = stored_afresh("replayed", random_runs(random.Random(seed)))
    history, reader, series = History(), NightReader(project), project.series.all()
    compared = 0
    for number in range(NIGHTS):
        history.add_night(reader.read(night(number)).results)
        then = assessments(history)
        assert set(verdicts_as_of(series, night(number)).values_list("series", "verdict", "began_on")) == {
            (pk, each.verdict, each.since) for pk, each in then.items()
        }
        troubled = verdicts_as_of(series, night(number)).exclude(verdict__in=("healthy", "inactive"))
        for change in verdict_changes(troubled, night(number)):
            replayed = then[change.series_id]
            assert (change.present, change.before) == (replayed.present, replayed.before)
            compared += 1
    assert compared > 100
