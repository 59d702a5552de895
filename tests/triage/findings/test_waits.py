from datetime import date, timedelta

import pytest

from triage.findings.waits import Pass, Reading, cut_off, judge_wait, share_used

START = date(2023, 3, 1)


def judged(minutes, timed_out_after=10, limit=10, stopped_on=None):
    """One pass a night. `stopped_on` is the place of the last night with a time-out."""
    limit_seconds = limit and 60 * limit
    passes = [
        Pass(
            START + timedelta(place), 1, 60 * each, share_used(60 * each, 60 * timed_out_after, limit_seconds)
        )
        for place, each in enumerate(minutes)
    ]
    return judge_wait(passes, stopped_on and START + timedelta(stopped_on), bool(limit))


def test_passes_that_crowd_the_limit_make_it_too_tight():
    assert judged([7, 9, 9.5, 6, 8.5, 7]) == (
        Reading.TIGHT,
        "The limit is probably too tight: 3 of 6 passes came within a fifth of it.",
    )


def test_passes_far_from_the_limit_make_it_a_hang():
    assert judged([2, 3, 2, 2, 3]).reading is Reading.HANG


@pytest.mark.parametrize(("minutes", "reading"), [(29, Reading.TIGHT), (22, Reading.HANG)])
def test_the_rest_of_a_test_is_not_taken_for_its_wait(minutes, reading):
    assert judged([minutes] * 6, timed_out_after=30).reading is reading


def test_passes_past_the_old_limit_show_that_the_fix_held():
    reading, reason = judged([9, 9, 8.5, 7, 9, 14, 9, 19, 12], stopped_on=4)

    assert reading is Reading.RAISED
    assert "too tight: 4 of 5 passes" in reason
    assert "3 of 4 passes ran past the old limit, up to 19 min" in reason


def test_a_lull_with_no_longer_passes_is_no_fix():
    assert judged([9, 9, 8.5, 7, 9, 8, 9, 9, 7], stopped_on=4).reading is Reading.TIGHT


def test_a_test_that_always_outlasted_the_limit_shows_no_fix():
    assert judged([25] * 10, stopped_on=4).reading is Reading.UNCLEAR


def test_a_few_passes_decide_nothing():
    assert judged([9.5, 9.5]).reading is Reading.UNCLEAR


@pytest.mark.parametrize(("minutes", "reading"), [(9.5, Reading.UNCLEAR), (2, Reading.HANG)])
def test_with_no_known_limit_only_a_hang_is_told(minutes, reading):
    assert judged([minutes] * 6, limit=None).reading is reading


def test_a_limit_on_a_whole_package_is_not_one_tests_cut_off():
    assert cut_off([40, 55], limit=3600) is None
    assert cut_off([], limit=600) == 600
