import pytest

from tests.triage.stats.projects import assessment_of, assessments_of
from triage.stats.reasons import reason_for
from triage.stats.stopping import Commits

GOOD = "." * 31


@pytest.mark.parametrize(
    ("letters", "reason"),
    [
        (GOOD, "Healthy since 1 Jan 2024: 0 of 31 runs failed."),
        (GOOD + "F", "New since 1 Feb 2024: it failed once, after 31 passes. It is too early to say more."),
        ("FF", "New since 1 Jan 2024: it failed twice. It is too early to say more."),
        (
            ".FF..",
            "New since 2 Jan 2024: it failed twice in 4 runs, after 1 pass. It is too early to say more."
            " It passed its last 2 runs.",
        ),
        (
            "F.." * 10 + "FFFFF",
            "Flaky since 1 Jan 2024: 15 of 35 runs failed (43%)."
            " It failed its last 5 runs, so it may be breaking.",
        ),
        (GOOD + "F" * 9, "Broken since 1 Feb 2024: 9 of 9 runs, after 0 of 31 before."),
        (
            "F" * 30 + ".",
            "Broken since 1 Jan 2024: 30 of 31 runs. It passed its last run, too few to call it recovered.",
        ),
        ("F" * 31 + "..F" * 9, "Flaky since 1 Feb 2024: 9 of 27 runs failed (33%), after 31 of 31 before."),
        ("F" * 31 + "." * 9, "Recovered since 1 Feb 2024: 0 of 9 runs failed, after 31 of 31 before."),
        (GOOD + "s" * 7, "Inactive since 1 Feb 2024: it last passed or failed on 31 Jan 2024."),
        ("s", "Inactive since 1 Jan 2024: it has never passed or failed."),
    ],
)
def test_each_verdict_has_its_date_and_counts(letters, reason):
    assert reason_for(assessment_of(letters), {}) == reason


@pytest.mark.parametrize(
    ("letters", "commits", "ending"),
    [
        (GOOD + "FFFF", ("a" * 40, "b" * 40), "Last good commit aaaaaaaa, first bad bbbbbbbb."),
        (
            GOOD + "FFFF",
            ("v1", "v1"),
            "It began with no new commit (still v1), which points outside the code.",
        ),
        ("F" * 31 + "....", ("v1", "v2"), "Last bad commit v1, first good v2."),
        (
            "F" * 31 + "....",
            ("v1", "v1"),
            "It stopped with no new commit (still v1), which points outside the code.",
        ),
        (GOOD + "FFFF", ("", ""), "before."),
        (GOOD + "F...." * 6, ("v1", "v1"), "before."),
        ("F" * 31 + "..F" * 9, ("v1", "v2"), "before."),
    ],
)
def test_commits_on_either_side_of_the_change(letters, commits, ending):
    assert reason_for(
        assessment_of(letters), dict(zip((31, 32), commits, strict=True)), Commits(*commits)
    ).endswith(ending)


def test_a_shift_in_the_way_of_failing_is_named():
    assessment = assessment_of(GOOD + "CTCDTCCTTC" * 3 + "..D" * 8)
    assert reason_for(assessment, {}).endswith("Since March 2024 only plan drift failures.")


@pytest.mark.parametrize(
    "letters", ["D" * 40, "CDT" * 10 + "DD", "D" * 20 + "CDCDC" + "D" * 6, "C" * 10 + GOOD + "D" * 10]
)
def test_a_streak_that_is_nothing_new_is_no_shift(letters):
    assert assessment_of(letters).shift is None


def test_results_left_out_for_an_outage_are_mentioned():
    assessment = assessments_of([GOOD + "OOO"] * 20)[0]
    assert reason_for(assessment, {}).endswith(
        "31 runs failed. An outage failed its last 3 runs, left out here."
    )
