import pytest

from tests.triage.stats.projects import assessment_of, assessments_of, night
from triage.stats.rates import Rate

GOOD = "." * 50


def first_to_recover(trouble):
    """How many passes it takes. The rows are variants of one test, or they would be an outage."""
    rows = [trouble + "." * passes for passes in range(80)]
    found = assessments_of(rows, variants=range(80), tests=[0] * 80)
    return min(passes for passes, assessment in found.items() if assessment.verdict == "recovered")


@pytest.mark.parametrize(
    ("letters", "verdict", "since"),
    [
        (".", "healthy", 0),
        (GOOD, "healthy", 0),
        (GOOD + "F.", "healthy", 0),
        ("..F" + GOOD, "healthy", 0),
        ((GOOD * 2 + "F") * 3 + "...", "healthy", 0),
        ("F", "new", 0),
        (GOOD + "F", "new", 50),
        (GOOD + "FF", "new", 50),
        (GOOD + "F.F", "new", 50),
        (GOOD + "R", "new", 50),
        (GOOD + "F" * 20 + "." * 10 + "F", "new", 80),
        ("FFF", "broken", 0),
        ("F" * 300, "broken", 0),
        (".FFF", "broken", 1),
        (".FFFFFF", "broken", 1),
        (GOOD + "FFF", "broken", 50),
        (GOOD + "F" + GOOD + "FFFFF", "broken", 101),
        (GOOD + "F" * 30 + "..", "broken", 50),
        (GOOD + "F" * 30 + "." + "F" * 10, "broken", 50),
        (GOOD + "F" * 1000, "broken", 50),
        ("F.." * 15 + "F" * 12, "broken", 45),
        (("." * 30 + "F" * 20) * 6, "broken", 280),
        ("F." * 10, "flaky", 0),
        ("F........." * 6, "flaky", 0),
        ("FF.F.FFF.F" * 4 + "FFFF", "flaky", 0),
        (GOOD + "F..F.F..", "flaky", 50),
        ("F" * 30 + "..F" * 10, "flaky", 30),
        (GOOD + "F......." * 8 + "FF.F." * 10, "flaky", 50),
        ("R" * 40, "flaky", 0),
        (GOOD + "R" * 8, "flaky", 50),
        (GOOD + "F" * 20 + "...", "recovered", 70),
        (GOOD + "F" * 20 + "." * 25, "recovered", 70),
        (GOOD + "F" * 20 + ".....F.....", "recovered", 70),
        (GOOD + "F" * 20 + GOOD, "healthy", 70),
    ],
)
def test_verdict_and_the_night_it_began(letters, verdict, since):
    assessment = assessment_of(letters)
    assert (assessment.verdict, assessment.since) == (verdict, night(since))


def test_counts_cover_the_present_stretch_and_the_one_before():
    assessment = assessment_of("F" * 15 + "." * 40 + "F" * 31)
    assert (assessment.present, assessment.before) == (Rate(31, 31), Rate(0, 40))
    assert (assessment.run_before, assessment.first_run) == (55, 56)


def test_a_rarer_failure_needs_more_passes_to_recover():
    hard, half, rare = map(first_to_recover, ("F" * 60, ".F" * 30, ".........F" * 6))
    assert hard == 3
    assert 6 <= half <= 14
    assert 28 <= rare <= 50


def test_runs_are_counted_and_not_days():
    nightly = "." * 20 + "F" * 6
    weekly = assessment_of("      ".join(nightly))
    assert (weekly.verdict, weekly.since, weekly.present) == ("broken", night(140), Rate(6, 6))


def test_skipped_and_interrupted_results_are_neither_passes_nor_failures():
    assessment = assessment_of(GOOD + "ssFsiF F")
    assert (assessment.verdict, assessment.since, assessment.present) == ("broken", night(52), Rate(3, 3))


def test_a_test_is_inactive_after_seven_of_its_variants_nights():
    found = assessments_of(["." * 20, "F" * 14, "F" * 13, "." * 10 + "s" * 10, " " * 18 + "ss"])
    assert [found[row].verdict for row in range(1, 5)] == ["broken", "inactive", "inactive", "inactive"]
    assert [found[row].since for row in range(2, 5)] == [night(13), night(10), night(18)]


def test_nights_of_other_variants_make_no_test_inactive():
    assert assessments_of(["." * 40, "." * 5], variants=[0, 1])[1].verdict == "healthy"


def test_a_test_that_runs_again_is_what_it_was():
    assert assessments_of(["." * 40, "F" * 10 + " " * 29 + "F"])[1].since == night(0)


@pytest.mark.parametrize(("failures", "last_recovered_run"), [(9, 31), (99, 30)])
def test_a_chance_of_exactly_one_percent_rules_out_luck(failures, last_recovered_run):
    row = "F" * failures + "." * last_recovered_run
    assert [assessment_of(each).verdict for each in (row, row + ".")] == ["recovered", "healthy"]
