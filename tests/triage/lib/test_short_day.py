from datetime import date

import pytest
import time_machine

from triage.lib.wording import short_day


@pytest.mark.parametrize(
    ("night", "seen_from", "written"),
    [
        (date(2026, 8, 1), date(2026, 8, 8), "1 Aug"),
        (date(2026, 8, 15), date(2026, 8, 8), "15 Aug"),
        (date(2025, 8, 9), date(2026, 8, 8), "9 Aug 2025"),
        (date(2025, 12, 27), date(2026, 1, 3), "27 Dec 2025"),
        (date(2026, 1, 3), date(2026, 12, 26), "3 Jan 2026"),
    ],
)
def test_a_date_has_its_year_wherever_it_could_mislead(night, seen_from, written):
    assert short_day(night, seen_from) == written


@time_machine.travel("2026-08-08 12:00Z")
def test_a_page_is_read_today():
    assert [short_day(date(year, 8, 1)) for year in (2025, 2026)] == ["1 Aug 2025", "1 Aug"]
