import random
from collections import Counter

import pytest

from tests.triage.stats.projects import FIRST_NIGHT, assessments_of, night, nights_of
from triage.stats.history import History
from triage.stats.outages import ANY_SIGNATURE
from triage.stats.rates import Rate

GOOD = "." * 20


def outages_of(rows, **layout):
    """The number of failures in each outage, by its signature and first night."""
    history, found = History(), Counter()
    for results in nights_of(rows, **layout):
        owners = filter(None, history.add_night(results).owners)
        found.update((owner.signature, owner.first_night - FIRST_NIGHT.toordinal()) for owner in owners)
    return found


def project(failing, total, ending):
    return [GOOD + ending] * failing + [GOOD + "." * len(ending)] * (total - failing)


def verdicts_of(rows):
    return Counter(assessment.verdict for assessment in assessments_of(rows).values())


@pytest.mark.parametrize(
    ("failing", "total", "is_outage"),
    [
        (500, 4000, True),
        (25, 4000, True),
        (12, 4000, False),
        (12, 60, True),
        (6, 30, False),
        (8, 20, True),
        (5, 12, False),
        (6, 6, True),
        (3, 3, False),
    ],
)
def test_how_many_tests_make_an_outage(failing, total, is_outage):
    assert outages_of(project(failing, total, "O")) == ({("O", 20): failing} if is_outage else {})


def test_a_few_tests_in_many_variants_are_no_outage():
    rows = project(30, 600, "O")
    assert not outages_of(rows, tests=[row // 6 for row in range(600)], variants=[*range(6)] * 100)


def test_tests_that_break_together_each_in_its_own_way_are_broken():
    assert verdicts_of(project(40, 60, "FFFFF")) == {"broken": 40, "healthy": 20}


def test_ten_thousand_tests_that_fail_each_in_its_own_way_are_one_outage():
    rows = ["..FF."] * 9850 + ["..??."] * 50 + ["..OO."] * 50 + ["FFFFF"] * 50
    assert outages_of(rows) == {(ANY_SIGNATURE, 2): 20_000}


def test_an_outage_with_no_common_signature_goes_on_while_most_of_its_tests_fail():
    assert outages_of([GOOD + "FF."] * 30 + [GOOD + "F.."] * 20) == {(ANY_SIGNATURE, 20): 80}


@pytest.mark.parametrize(("ending", "found"), [("FO", [ANY_SIGNATURE, "O"]), ("OF", ["O", ANY_SIGNATURE])])
def test_an_outage_with_a_signature_is_not_one_with_none(ending, found):
    assert outages_of(project(40, 40, ending)) == {(found[0], 20): 40, (found[1], 21): 40}


def test_tests_that_mostly_fail_every_night_are_no_outage():
    chance = random.Random(1)
    assert not outages_of(["".join(chance.choices("F.", [3, 1], k=40)) for _ in range(1000)])


def test_tests_stay_what_they_were():
    befores = (GOOD, "." * 10 + "F" * 10, "F." * 10)
    rows = [before + "O" * 10 for before in befores for _ in range(30)]
    assert outages_of(rows) == {("O", 20): 900}
    assert verdicts_of(rows) == {"healthy": 30, "broken": 30, "flaky": 30}
    assert assessments_of(rows)[30].present == Rate(10, 10)


def test_a_test_first_seen_in_an_outage_is_new():
    assert assessments_of([*project(30, 30, "OOOO"), " " * 21 + "OOO"])[30].verdict == "new"


def test_a_test_that_breaks_in_its_own_way_during_an_outage_is_broken():
    assert assessments_of([*project(30, 100, "OOOO"), GOOD + "FFFF"])[100].verdict == "broken"


@pytest.mark.parametrize("between", ["OO", "..", "F "])
def test_small_partial_runs_do_not_split_an_outage(between):
    rows = [GOOD + "O  O  O"] * 40 + [GOOD + "O" + between + "O" + between + "O"] * 2
    assert list(outages_of(rows)) == [("O", 20)]


def test_a_clean_night_ends_an_outage():
    assert outages_of(project(30, 100, "OO.O")) == {("O", 20): 60, ("O", 23): 30}


def test_a_test_that_goes_on_failing_after_the_outage_is_broken():
    assessment = assessments_of([GOOD + "OOOOO", *project(30, 100, "OO...")])[0]
    assert (assessment.verdict, assessment.since) == ("broken", night(22))


@pytest.mark.parametrize("share", [0.02, 0.1, 0.7])
def test_a_signature_that_is_common_every_night_is_no_outage(share):
    chance = random.Random(1)
    assert not outages_of(["".join(chance.choices("C.", [share, 1 - share], k=40)) for _ in range(1000)])


def test_a_common_signature_is_an_outage_when_it_strikes_far_more_than_usual():
    chance = random.Random(1)
    rows = ["".join(chance.choices("C.", [1, 30], k=20)) + chance.choice("C.") for _ in range(1000)]
    assert list(outages_of(rows)) == [("C", 20)]


def test_a_bad_first_night_does_not_hide_a_later_outage():
    rows = ["O" + GOOD + "O"] * 40 + ["O" + GOOD + "."] * 60
    assert outages_of(rows) == {("O", 21): 40}


def test_failures_with_no_message_are_an_outage_only_when_most_tests_fail():
    assert outages_of(project(95, 100, "?")) == {("?", 20): 95}
    assert not outages_of(project(30, 100, "?"))


def test_other_wordings_belong_to_an_outage_that_stops_everything():
    rows = [GOOD + "OO O"] * 45 + [GOOD + "AAAA"] * 3 + ["F" * 24]
    assert outages_of(rows) == {("O", 20): 45 * 3 + 3 * 4}


def test_an_outage_that_never_ends_becomes_a_break_dated_from_its_first_night():
    assert verdicts_of(project(12, 60, "D" * 14)) == {"healthy": 60}
    rows = project(12, 60, "D" * 25)
    assessment = assessments_of(rows)[0]
    assert (assessment.verdict, assessment.since, assessment.present) == ("broken", night(20), Rate(25, 25))
    assert outages_of(rows) == {("D", 20): 12 * 14}


def test_an_outage_of_everything_is_given_longer():
    assert verdicts_of(project(50, 50, "O" * 30)) == {"healthy": 50}
    assert verdicts_of(project(50, 50, "O" * 31)) == {"broken": 50}
