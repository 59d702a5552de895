from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.histories import store_history
from tests.triage.reports.arrangements import DUE, NIGHTS, WEEK, steady, subscribe, tick
from triage.figures.weeks import finished_week, last_seven_days
from triage.reports.models import Mail
from triage.reports.schedule import Schedule

ZONES = ["UTC", "America/New_York", "Australia/Lord_Howe", "Pacific/Kiritimati", "America/Santiago"]


@settings(derandomize=True, deadline=None)
@given(
    st.builds(Schedule, st.integers(0, 6), st.integers(0, 23), st.sampled_from(ZONES).map(ZoneInfo)),
    st.datetimes(datetime(2023, 1, 1), datetime(2025, 1, 1), timezones=st.just(UTC)),
)
def test_every_moment_lies_between_two_reports_a_week_apart(schedule, moment):
    earlier, later = schedule.latest_by(moment), schedule.next_after(moment)
    assert earlier <= moment < later
    assert abs(later - earlier - timedelta(weeks=1)) <= timedelta(hours=1)
    assert schedule.next_after(earlier) == later


@pytest.mark.parametrize(("day", "hour", "utc_hour"), [("2023-03-12", 2, 7), ("2023-11-05", 1, 5)])
def test_an_hour_that_the_clocks_skip_or_repeat_sends_once(project, clock, day, hour, utc_hour):
    midnight = datetime.fromisoformat(day).replace(tzinfo=UTC)
    clock.move_to(midnight)
    subscribe(project, weekday=6, hour=hour, time_zone="America/New_York")
    for _ in range(24):
        clock.shift(timedelta(minutes=30))
        tick()
    assert [mail.sent_at.hour for mail in Mail.objects.all()] == [utc_hour]


def test_a_week_leaves_out_the_night_in_progress_unless_it_is_asked_for_now(project):
    store_history(project, steady(1))
    assert finished_week(project, DUE) == last_seven_days(project, DUE) == WEEK
    store_history(project, steady(1, NIGHTS + 1))
    assert finished_week(project, DUE) == WEEK
    assert last_seven_days(project, DUE).last == DUE.date()
