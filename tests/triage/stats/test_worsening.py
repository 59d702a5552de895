import pytest

from tests.benchmarks.worsening import KINDS, share_flagged
from tests.triage.inbox.reading import night
from triage.stats.worsening import Point, find_rise


def rise_in(counts):
    return find_rise([Point(night(index), count, 1) for index, count in enumerate(counts)])


@pytest.mark.parametrize("kind", KINDS)
def test_a_steady_signature_is_hardly_ever_called_worse(kind):
    assert share_flagged(find_rise, KINDS[kind], trials=500) <= 0.01


def test_a_rise_says_how_large_it_is():
    assert rise_in([1, 2, 1, 0] * 5 + [8, 10]).in_words() == "9 failures a night over 2 nights, up from 1"


def test_a_bad_night_like_earlier_bad_nights_is_no_rise():
    assert rise_in([0, 0, 0, 9, 0, 0, 0, 0, 12, 0, 0, 0, 0, 0, 0, 0, 0, 10]) is None


def test_a_spike_that_has_passed_is_no_rise():
    assert rise_in([1] * 20 + [30, 1, 1]) is None


def test_a_small_step_is_no_rise_however_certain():
    assert rise_in([100] * 21 + [120] * 7) is None


def test_a_few_nights_are_too_little_to_compare_with():
    assert rise_in([1, 1, 1, 20]) is None
