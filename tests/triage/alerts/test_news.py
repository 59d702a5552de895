"""What is sent, and when. Thirty quiet nights of two suites come first, and the clock is on the next."""

from datetime import timedelta

import pytest
import time_machine
from django.core.management import call_command

from ingest.models import Source
from tests.histories import FIRST_NIGHT, at, attempts, store, store_history
from tests.triage.alerts.webhook import VARIABLE
from triage.decisions.signatures import snooze
from triage.decisions.teams.plans import TeamPlan, save_plans
from triage.reported import ReportedRun
from triage.teaching.corrections import correct
from triage.tickets.fixes import set_state
from triage.tickets.linking import link_ticket
from triage.tickets.trackers import State

NIGHTS = 30
TONIGHT = FIRST_NIGHT + timedelta(NIGHTS)
TESTS = [f"Test{number}" for number in range(30)]
GREEN, YELLOW, RED = (f"{colour}: provider, 31 Mar 2023" for colour in ("Green", "Yellow", "Red"))


@pytest.fixture(autouse=True)
def clock(project):
    with time_machine.travel(at(TONIGHT, 6), tick=False) as traveller:
        for suite in ("tpu", "emr"):
            store_history(project, dict.fromkeys(TESTS, "." * NIGHTS), suite=suite)
        yield traveller


def build(project, suite, marks="", night=TONIGHT, tests=TESTS, run=""):
    """The first tests get the marks, and the rest pass."""
    reported = [
        each
        for test, mark in zip(tests, marks.ljust(99, "."), strict=False)
        for each in attempts(test, mark, suite)
    ]
    store(project, ReportedRun(reported, id=f"{suite} {night} {run}", started_at=at(night)))


def test_a_night_is_told_once_when_its_last_suite_is_in(project, destination, hook):
    build(project, "tpu", "DD")
    assert hook.news() == []
    build(project, "emr", "C")
    assert (hook.news(), hook.news()) == ([RED], [])
    lead, rows, last = hook.text.split("\n\n")
    assert lead == "1 new or worse problem is the code's, and 1 is the environment's."
    assert rows.startswith("- [New](http://127.0.0.1:8000/p/provider/?show=new&tests=v")
    assert rows.splitlines()[0].endswith(" in `Test0` and `Test1`")
    assert last == "[Open the inbox](http://127.0.0.1:8000/p/provider/)"
    assert hook.messages[0]["type"] == "failure"


def test_an_overdue_night_is_yellow_until_its_late_build_comes(project, destination, hook, clock):
    build(project, "tpu")
    clock.move_to(at(TONIGHT, 21))
    assert hook.news() == []
    clock.move_to(at(TONIGHT, 22))
    assert hook.news() == [YELLOW]
    assert "Results are missing for emr." in hook.text
    build(project, "emr")
    assert hook.news() == ["Now green: provider, 31 Mar 2023"]


def test_a_red_night_does_not_wait_all_day_for_a_missing_suite(project, destination, hook, clock):
    build(project, "tpu", "D")
    clock.shift(timedelta(hours=2))
    assert hook.news() == [RED]
    assert "Results are missing for emr." in hook.text


def test_a_night_with_no_results_at_all_is_told_once(project, destination, hook, clock):
    build(project, "tpu"), build(project, "emr")
    assert hook.news() == [GREEN]
    clock.shift(timedelta(hours=41))
    assert hook.news() == ["Yellow: provider has no new results"]
    clock.shift(timedelta(hours=24))
    assert hook.news() == []


def test_a_late_build_sends_an_update_only_if_the_colour_changes(project, destination, hook):
    build(project, "tpu"), build(project, "emr")
    assert hook.news() == [GREEN]
    for run, marks, titles in (
        ("a", ".", []),
        ("b", "C", ["Now yellow"]),
        ("c", "T", []),
        ("d", "D", ["Now red"]),
    ):
        build(project, "tpu", marks, tests=[f"TestLate{run}"], run=run)
        assert [title.partition(":")[0] for title in hook.news()] == titles


def test_a_decision_correction_or_rebuild_sends_nothing(project, destination, hook, admin_user):
    build(project, "tpu", "C"), build(project, "emr")
    assert hook.news() == [YELLOW]
    signature = project.signatures.get()
    correct(project, category="crash", cause="panic", signature=signature)
    call_command("rebuild")
    assert hook.news() == []
    snooze(project, [signature], 7, admin_user)
    build(project, "tpu", tests=["TestLate"], run="late")
    assert hook.news() == []


def test_a_backfill_sends_nothing(project, destination, hook, clock):
    clock.shift(timedelta(days=9))
    build(project, "tpu", "E" * 30), build(project, "emr", "D")
    assert project.outages.exists()
    assert hook.news() == []


def test_a_quiet_destination_hears_only_when_green_turns(project, destination, hook):
    project.destinations.update(quiet_when_green=True)
    build(project, "tpu"), build(project, "emr")
    assert hook.news() == []
    build(project, "tpu", "D", tests=["TestLate"], run="late")
    assert hook.news() == ["Now red: provider, 31 Mar 2023"]


def test_an_outage_is_told_as_it_begins_and_once_a_whole_night_shows_its_end(
    project, destination, hook, clock
):
    project.destinations.update(topics=["outage"])
    build(project, "tpu", "E" * 30)
    assert hook.news() == ["An outage began in provider"]
    assert "began on 31 Mar 2023, in 30 tests so far" in hook.text
    build(project, "emr", "E" * 30)
    assert hook.news() == []
    titles = []
    for days in (1, 2, 3):
        clock.shift(timedelta(1))
        build(project, "tpu", night=TONIGHT + timedelta(days))
        assert hook.news() == []
        build(project, "emr", night=TONIGHT + timedelta(days))
        titles += hook.news()
    assert titles == ["An outage is over in provider"]
    assert hook.text.endswith("over since 1 Apr 2023.")


def test_a_failed_fix_is_told_once(project, destination, hook, clock):
    project.destinations.update(topics=["fix"])
    build(project, "tpu", "C")
    set_state(link_ticket(project, "b/7", signature=project.signatures.get()).ticket, State.DONE)
    titles = hook.news()
    for days in (1, 2):
        clock.shift(timedelta(1))
        build(project, "tpu", "C", night=TONIGHT + timedelta(days))
        titles += hook.news()
    assert titles == ["A fix failed in provider"]
    assert "`b/7`" in hook.text


def test_a_source_is_told_each_time_that_it_stops(project, destination, hook):
    project.destinations.update(topics=["source"])
    variant = project.variants.get()
    Source.objects.create(project=project, variant=variant, kind="jenkins", url=hook.url, since=FIRST_NIGHT)
    for stopped, count in ((False, 0), (True, 1), (True, 0), (False, 0), (True, 1)):
        Source.objects.update(stopped=stopped, error="401")
        assert hook.news() == ["A source of provider has stopped"] * count


def test_a_team_hears_of_its_own_suites_and_categories(project, hook):
    plans = [
        TeamPlan("ml", [("tpu", "")]),
        TeamPlan("data", [("emr", "")]),
        TeamPlan("cloud", categories=["capacity"]),
    ]
    for team in save_plans(project, plans):
        project.destinations.create(name=team.name, url_env=VARIABLE, team=team)
    build(project, "emr")
    assert hook.news() == ["Green: provider (data), 31 Mar 2023"]
    build(project, "tpu", "DC")
    assert hook.news() == ["Yellow: provider (cloud), 31 Mar 2023", "Red: provider (ml), 31 Mar 2023"]
    assert "Test0" not in hook.messages[1]["message"]
    assert "`Test1`" in hook.messages[1]["message"]
