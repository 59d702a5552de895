from random import Random

import pytest

from tests.histories import store_history
from triage.findings.knock_on import knock_on_failures


def marks(mark, nights, length=70):
    return "".join(mark if night in nights else "." for night in range(length))


def followed(project):
    return {test.name: each.after.name for test in project.tests.all() for each in knock_on_failures(test)}


NIGHTS = {5, 16, 29, 41, 42, 55, 66}


def test_the_page_names_the_test_that_a_failure_follows_with_the_counts(project, admin_client):
    first = marks("T", NIGHTS | {9, 22, 48})
    store_history(project, {"TestSecond": marks("E", NIGHTS) + "E", "TestFirst": first + "s"})
    assert followed(project) == {"TestSecond": "TestFirst"}
    page = admin_client.get(project.url("test", project.tests.get(name="TestSecond").pk)).text
    assert "in 7 of the 10 runs in which TestFirst failed, and in none of the 60 in which it passed" in page
    assert "Another 1 came in runs that show nothing of that test" in page


def test_the_test_with_one_signature_follows_the_test_with_several(project):
    first = marks("T", NIGHTS)[:45] + marks("C", NIGHTS)[45:]
    store_history(project, {"TestSecond": marks("E", NIGHTS), "TestFirst": first, "TestBroken": "D" * 70})
    assert followed(project) == {"TestSecond": "TestFirst"}


def test_of_two_tests_that_only_fail_together_the_later_one_follows(project):
    store_history(project, {"TestZ": marks("T", NIGHTS), "TestA": marks("E", NIGHTS)})
    assert followed(project) == {"TestA": "TestZ"}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("T" * 70, marks("E", NIGHTS)),
        (marks("T", range(35)), marks("E", {6, 10, 14, 18, 22, 26})),
        (marks("T", range(20, 35)), marks("E", range(20, 35))),
        (marks("E", NIGHTS | {9}), marks("E", NIGHTS)),
        (marks("T", {5, 16, 29, 60, 62}), marks("E", NIGHTS)),
    ],
    ids=["always fails", "was broken then", "one shared break", "one signature", "only sometimes"],
)
def test_failing_in_the_same_runs_is_not_enough(project, first, second):
    store_history(project, {"TestFirst": first, "TestSecond": second})
    assert followed(project) == {}


def test_outages_show_nothing(project):
    tests = {f"Test{number}": marks("E", NIGHTS) for number in range(25)}
    store_history(project, tests | {"TestOther": marks("T", NIGHTS)})
    assert project.failures.filter(outage=None, test__name="Test0").count() == 0
    assert followed(project) == {}


def test_independent_flakes_follow_nothing(project):
    chance = Random(1)
    store_history(
        project,
        {
            f"Test{number}": marks(
                "CDTE"[number % 4], chance.sample(range(70), chance.choice([4, 8, 30, 55]))
            )
            for number in range(24)
        },
    )
    assert followed(project) == {}
