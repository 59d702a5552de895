from tests.histories import at, store, store_history
from tests.triage.reports.arrangements import ending, news_of, section, steady
from tests.triage.tickets.arrangements import night
from triage.reported import ReportedRun, ReportedRunFailure


def missing(project, **scope):
    found = section(news_of(project, **scope), "Nights with missing data")
    return [(item.title, item.detail) for item in found.items] if found else []


def test_a_missing_night_is_named_and_is_in_the_subject(project):
    store_history(project, {"TestNode": ending(" ...")})
    assert missing(project) == [("Thursday 6 April", "No results.")]
    assert "1 night missing data" in news_of(project).subject


def test_days_on_which_the_project_never_runs_are_not_missing(project):
    store_history(project, {"TestNode": "." * 6}, days_apart=7)
    assert missing(project) == []
    assert news_of(project).is_quiet


def test_one_variant_can_be_missing_and_a_retired_one_is_not(project):
    store_history(project, {"TestNode": ending("")}, variant="GA")
    store_history(project, {"TestNode": ending(" ..")}, variant="Beta")
    store_history(project, {"TestNode": "." * 8}, variant="Old")
    assert missing(project) == [("Friday 7 April", "No results from Beta.")]


def test_a_night_with_few_of_its_results_is_missing_in_part(project):
    store_history(project, steady(2))
    store_history(project, {f"Test{number}": ending(" .") for number in range(8)}, suite="emr")
    assert missing(project) == [("Saturday 8 April", "Only 2 of the usual 10 results.")]
    assert missing(project, suites=["tpu"]) == []


def test_nights_before_the_first_are_not_missing(project):
    store_history(project, {"TestNode": "...."}, first=night(36))
    assert missing(project) == []


def test_last_night_may_still_be_running(project, clock):
    store_history(project, {"TestNode": ending(" ")})
    assert missing(project) == [("Sunday 9 April", "No results. They may still be on their way.")]


def test_a_weekly_suite_that_runs_a_day_late_has_missed_nothing(project):
    store_history(project, {"TestNode": "." * 5}, days_apart=7)
    store_history(project, {"TestNode": "."}, first=night(36))
    assert news_of(project).is_quiet


def test_a_small_suite_that_is_missing_is_named(project):
    store_history(project, steady())
    store_history(project, {"TestGroup": ending(" .")}, suite="emr")
    assert missing(project) == [("Saturday 8 April", "No results for emr.")]


def test_a_suite_that_only_ever_failed_as_a_run_is_not_expected_again(project):
    store_history(project, steady(2))
    failure = ReportedRunFailure("tools", "FAIL tools [build failed]")
    store(project, ReportedRun(id="1", started_at=at(night(32)), failures=[failure]))
    assert missing(project) == []
