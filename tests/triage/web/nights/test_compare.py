from datetime import timedelta

import pytest

from tests.histories import FIRST_NIGHT, MESSAGES, at, attempts, store, store_history
from tests.triage.web.rates.reading import words
from triage.figures.result_changes import ResultChange, change_between
from triage.reported import ReportedAttempt, ReportedRun, Status
from triage.reported.outcomes import Outcome


def listed(page):
    return {
        section.get("id"): [words(link) for link in section.find_class("name")]
        for section in page.xpath("//section[@id]")
    }


@pytest.mark.parametrize("after", [None, *(each for each in Outcome if each is not Outcome.PASSED)])
def test_only_a_clean_pass_is_a_fix(after):
    assert change_between(Outcome.FAILED, after) not in (ResultChange.FIXED, None)


def test_each_test_is_listed_under_its_change(project, visit):
    marks = {"Broke": ".C", "Mended": "C.", "Muted": "Cs", "Gone": "C ", "Cut": ".i", "Shaky": "Cr"}
    store_history(project, marks | {"Stuck": "CD", "Added": " .", "Fine": "..", "Idle": "ss"})

    assert listed(visit("nights/compare/")) == {
        "newly_failing": ["Broke"],
        "fixed": ["Mended"],
        "newly_skipped": ["Muted"],
        "not_run": ["Cut", "Gone"],
        "retried": ["Shaky"],
        "still_failing": ["Stuck"],
        "newly_run": ["Added"],
    }


def test_variants_stand_side_by_side_under_the_commit_range(project, visit):
    store_history(project, {"TestA": ".C"}, variant="GA")
    store_history(project, {"TestA": ".."}, variant="Beta")

    page = visit("nights/compare/")

    beta, ga = page.xpath("//*[@id='newly_failing']//td")
    assert words(beta) == "passed → passed"
    assert words(ga).startswith("passed → failed Capacity")
    assert words(page.get_element_by_id("range-1")) == "c230301..c230302"


def test_a_pass_beside_a_failure_in_one_night_is_no_fix(project, visit):
    store_history(project, {"TestA": "CC"})
    store(project, ReportedRun(attempts("TestA", "."), id="again", started_at=at(project.latest_night, 9)))

    assert listed(visit("nights/compare/")) == {"still_failing": ["TestA"]}


def test_a_parent_is_left_to_its_failing_subtest(project, visit):
    store_history(project, {"TestA": ".", "TestA/sub": "."})
    parent = ReportedAttempt("tpu", "TestA", Status.FAILED, 1, MESSAGES["C"], inherited=True)
    later = at(FIRST_NIGHT + timedelta(1))
    store(project, ReportedRun([parent, *attempts("TestA/sub", "C")], id="2", started_at=later))

    assert listed(visit("nights/compare/")) == {"newly_failing": ["TestA/sub"]}


def test_dates_move_back_to_nights_with_results_in_either_order(project, visit):
    store_history(project, {"TestA": "C.C"}, days_apart=7)

    page = visit("nights/compare/", before="2023-03-10", after="3 March 2023")

    assert "from 1 Mar 2023 to 8 Mar 2023" in words(page)
    assert listed(page) == {"fixed": ["TestA"]}


def test_one_night_has_nothing_to_compare(project, visit):
    store_history(project, {"TestA": "C"})

    assert "Nothing to compare" in words(visit("nights/compare/"))
