from datetime import date

from tests.histories import at, store, store_history
from tests.triage.inbox.reading import many, night, store_suites
from triage.figures.completeness import completeness
from triage.figures.usual import Mood, compare_with_usual
from triage.figures.window import load_window
from triage.reported import ReportedRun, ReportedRunFailure
from triage.stats.rates import Rate


def arrived(project):
    return completeness(load_window(project))


def comparison(project):
    return compare_with_usual(load_window(project), arrived(project))


def test_missing_suites_are_named_and_usual_is_only_for_those_that_are_in(project):
    store_suites(project, {"bad": many(30, "C" * 9), "fair": {"TestA": "D" * 10, "TestB": "." * 10}})
    assert ([suite for _, suite in arrived(project).missing], arrived(project).expected) == (["bad"], 2)
    found = comparison(project)
    assert (found.rate, found.usual_failures, found.mood) == (Rate(1, 2), 1, Mood.USUAL)


def test_part_of_one_suite_is_incomplete_and_never_better_than_usual(project):
    store_history(project, {**many(20, "C" * 9), **many(20, "." * 10, "TestSound")})
    assert (arrived(project).results, arrived(project).usual_results) == (20, 40)
    assert not arrived(project).is_whole
    assert comparison(project).mood == Mood.PARTIAL


def test_a_retired_suite_is_not_waited_for(project):
    store_suites(project, {"gone": {"TestA": "." * 10}, "tpu": {"TestB": "." * 20}})
    assert arrived(project).is_whole


def test_a_suite_that_skips_weekends_is_missing_only_on_a_weekday(project):
    monday = date(2023, 3, 6)
    store_suites(project, {"weekdays": {"TestA": ".....  " * 3}, "daily": {"TestB": "." * 20}}, first=monday)
    assert arrived(project).is_whole
    store_history(project, {"TestB": "." * 22}, suite="daily", first=monday)
    assert [suite for _, suite in arrived(project).missing] == ["weekdays"]


def test_a_suite_that_did_not_compile_is_in_but_leaves_the_night_incomplete(project):
    store_suites(project, {"tpu": {"TestA": "....."}, "sql": {"TestB": "...."}})
    store(
        project,
        ReportedRun(
            id="b", started_at=at(night(4)), failures=[ReportedRunFailure("sql", "x.go:1:2: undefined: y")]
        ),
    )
    found = arrived(project)
    assert (len(found.present), len(found.without_results), found.is_whole) == (2, 1, False)


def test_an_outage_makes_its_night_worse_and_is_no_part_of_usual_afterwards(project):
    store_history(project, many(30, "......E"))
    assert (comparison(project).in_outage, comparison(project).mood) == (30, Mood.WORSE)
    store_history(project, many(30, "."), first=night(7))
    assert (comparison(project).usual_failures, comparison(project).mood) == (0, Mood.USUAL)


def test_a_fix_of_many_tests_is_better_than_usual(project):
    store_history(project, many(20, "CCCCCC."))
    assert comparison(project).mood == Mood.BETTER


def test_a_first_night_is_compared_with_nothing(project):
    store_history(project, {"TestA": "C"})
    assert (comparison(project).usual_failures, comparison(project).mood) == (None, None)
