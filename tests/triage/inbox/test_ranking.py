from tests.histories import MESSAGES, at, attempts, store, store_history
from tests.triage.inbox.reading import groups, many, night, only_row, rows, store_suites
from triage.reported import ReportedRun, ReportedRunFailure

PANIC = "panic: runtime error: invalid memory address or nil pointer dereference"


def test_rows_are_ranked_together_then_new_then_worse_then_back_then_ongoing(project):
    store_history(
        project,
        {
            "TestOngoing": "D" * 28,
            "TestBack": "T" * 12 + "." * 15 + "T",
            "TestSteady": "C" * 28,
            **many(5, "." * 26 + "CC"),
            "TestNew": "." * 27 + "E",
        },
    )
    assert groups(project) == [
        ("together", "capacity"),
        ("new", "service_error"),
        ("worse", "capacity"),
        ("back", "timeout"),
        ("ongoing", "plan_drift"),
    ]


def test_a_new_crash_comes_before_a_wider_new_failure(project, monkeypatch):
    monkeypatch.setitem(MESSAGES, "P", PANIC)
    store_history(project, {**many(3, "....C"), "TestCrash": "...P."})
    assert groups(project) == [("new", "crash"), ("new", "capacity")]


def test_a_row_is_a_signature_with_its_tests_trend_and_age(project):
    store_suites(project, {"tpu": {"TestA": "..CC", "TestB": "...C"}, "sql": {"TestC": "...C"}})
    row = only_row(project)
    assert [test.name for test in row.tests] == ["TestA", "TestC", "TestB"]
    assert (row.suites, row.trend.counts, row.first_night) == (["tpu", "sql"], [0, 0, 1, 3], night(2))


def test_a_weekly_signature_is_new_for_three_runs(project):
    store_history(project, {"TestA": ".....CCC", "TestB": "....DDDD"}, days_apart=7)
    assert groups(project) == [("new", "capacity"), ("ongoing", "plan_drift")]


def test_one_failure_that_did_not_come_again_needs_no_decision_and_then_leaves(project):
    store_history(project, {"TestA": "......C.", "TestB": "....D..."})
    assert groups(project) == [("ongoing", "capacity")]


def test_a_broken_test_leaves_sooner_than_a_rare_flake(project):
    store_history(project, {"TestBroken": "C" * 20 + "...", "TestRare": "..D.....D....D.....D..."})
    assert groups(project) == [("ongoing", "plan_drift")]


def test_a_rare_flake_is_not_back_each_time_it_strikes(project):
    store_history(project, {"TestA": "C.........C........C..........C"})
    assert groups(project) == [("ongoing", "capacity")]


def test_a_signature_is_back_even_when_it_stopped_before_the_window(project):
    store_history(project, {"TestA": "C" * 8 + "." * 35 + "C"})
    assert only_row(project).placement == ("back", "Back after 35 nights without it")


def test_a_suite_that_is_not_in_yet_has_no_count_rather_than_none_failed(project):
    store_suites(project, {"tpu": {"TestA": "CCCCCC"}, "sql": {"TestB": "." * 10}})
    assert only_row(project).trend.counts == [1] * 6 + [None] * 4


def test_a_second_variant_does_not_make_a_signature_worse(project):
    store_history(project, many(8, "C" * 20), variant="GA")
    store_history(project, many(8, "CCC"), variant="Beta", first=night(17))
    assert groups(project) == [("ongoing", "capacity")]


def test_a_half_finished_night_that_holds_all_the_bad_tests_is_not_worse(project):
    store_history(project, {**many(8, "C" * 20), **many(40, "." * 19, "TestSound")})
    assert groups(project) == [("ongoing", "capacity")]


def test_a_suite_that_ran_twice_is_not_worse(project):
    store_history(project, many(8, "C" * 20))
    again = ReportedRun(id="again", started_at=at(night(19), 9))
    again.attempts = [each for name in many(8, "") for each in attempts(name, "C")]
    store(project, again)
    assert (only_row(project).latest_count, only_row(project).placement.group) == (16, "ongoing")


def test_one_more_test_broken_by_an_old_signature_needs_a_decision(project):
    store_history(project, {"TestFlaky": "C..C.C...C..C..C.C...C..C..", "TestBroke": "." * 22 + "CCCCC"})
    assert only_row(project).placement == (
        "failing",
        "1 test that had been passing has failed every run since 23 Mar 2023",
    )


def test_a_failure_of_the_run_has_a_row(project):
    store_history(project, {"TestA": "...."})
    store(
        project,
        ReportedRun(
            id="b", started_at=at(night(4)), failures=[ReportedRunFailure("tpu", "x.go:1:2: undefined: y")]
        ),
    )
    row = only_row(project)
    assert (row.placement.group, row.tests, row.suites) == ("new", [], ["tpu"])


def test_an_outage_of_500_tests_is_one_row_and_changes_no_other(project):
    store_history(project, {**many(500, "....E"), "TestBroken": "DDDDE"})
    outage, broken = rows(project)
    assert (outage.placement.group, outage.latest_count) == ("outage", 501)
    assert (broken.placement.group, broken.trend.counts) == ("ongoing", [1, 1, 1, 1, None])


def test_an_outage_that_is_over_leaves_and_what_it_hid_is_not_back(project):
    store_history(project, {**many(30, "." * 10 + "E" * 8 + ".."), "TestBroken": "D" * 10 + "E" * 8 + "DD"})
    assert groups(project) == [("ongoing", "plan_drift")]
