import pytest

from tests.benchmarks.clusters import KINDS, false_alarms, share_found
from triage.stats.clusters import SuiteHistory, find_clusters

TONIGHT = 28


def suite(size, tonight=0, earlier=None):
    return SuiteHistory(
        dict.fromkeys(range(TONIGHT + 1), size), {**(earlier or {}), TONIGHT: set(range(tonight))}
    )


def found(suites):
    return [each.suite for each in find_clusters(dict(enumerate(suites)), [TONIGHT])]


@pytest.mark.parametrize("kind", KINDS)
def test_independent_flakes_are_seldom_a_cluster(kind):
    assert false_alarms(KINDS[kind], projects=2) <= 0.04


def test_five_sound_tests_are_found_among_flakes():
    assert share_found(KINDS["one test in ten at 5-40%"], 5, trials=20) >= 0.8


def test_the_same_failures_are_chance_for_tests_that_often_fail():
    often = {night: {night % 4} for night in range(TONIGHT - 3)}
    others = [suite(20)] * 50
    assert found([suite(20, 3), *others]) == [0]
    assert found([suite(20, 3, often), *others]) == []


def test_on_a_bad_night_a_suite_must_be_worse_than_the_rest():
    assert found([suite(40, 4), *[suite(40)] * 30]) == [0]
    usual = {night: {39 - night % 20} for night in range(0, TONIGHT - 3, 3)}
    assert found([suite(40, 20, usual), *[suite(40, 4, usual)] * 30]) == [0]


def test_two_tests_are_not_a_cluster():
    assert found([suite(20, 2)]) == []
