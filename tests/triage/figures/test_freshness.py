from datetime import date, timedelta

import pytest

from tests.histories import at, store_history
from tests.triage.inbox.reading import night
from triage.figures.freshness import Silence, find_silence, silences

FRIDAY = date(2023, 3, 31)
DAILY = [FRIDAY - timedelta(days) for days in reversed(range(40))]
WEEKDAYS = [each for each in DAILY if each.weekday() < 5]
WEEKLY = [each for each in DAILY if each.weekday() == 4]
EVERY_THIRD_DAY = DAILY[::3]


@pytest.mark.parametrize(
    ("nights", "days_later", "missed"),
    [
        (DAILY, 0, None),
        (DAILY, 2, 2),
        (WEEKDAYS, 2, None),
        (WEEKDAYS, 3, 1),
        (WEEKLY, 6, None),
        (WEEKLY, 15, 2),
        (EVERY_THIRD_DAY, 5, None),
        (EVERY_THIRD_DAY, 7, 0),
        ([FRIDAY], 10, None),
        ([FRIDAY], 20, 0),
    ],
)
def test_only_nights_of_the_usual_schedule_are_missed(nights, days_later, missed):
    silence = find_silence(nights, FRIDAY + timedelta(days_later))
    assert silence == (None if missed is None else Silence(FRIDAY, missed))


def test_a_history_that_ended_long_ago_is_not_an_alarm():
    assert find_silence(WEEKLY, FRIDAY + timedelta(200)).is_history


def test_a_nightly_gets_most_of_a_day_to_finish(project):
    store_history(project, {"TestA": "." * 10})
    assert silences(project, at(night(10), 21)) == {}
    assert silences(project, at(night(10), 23)) == {"": Silence(night(9), 1)}


def test_a_variant_that_went_quiet_is_named_until_it_is_retired(project):
    store_history(project, {"TestA": "." * 10}, variant="Beta")
    store_history(project, {"TestA": "." * 20}, variant="GA")
    assert silences(project, at(night(19), 23)) == {"Beta": Silence(night(9), 10)}
    store_history(project, {"TestA": "." * 40}, variant="GA")
    assert silences(project, at(night(39), 23)) == {}
