from datetime import date, timedelta

import pytest

from ingest.sources.schedule import missing_nights

MONDAY = date(2026, 3, 2)


@pytest.mark.parametrize(
    ("history", "missing"),
    [
        ("xxxxxxx xxx.xxx xxxxx.x", [19, 10]),
        ("xxxxx.. xx.xx.. xxxxx..", [9]),
        ("x...... x...... ....... x......", [14]),
        ("xx.xx", [2]),
        ("xxxxxxx ...", [9, 8, 7]),
        ("x..", []),
        ("", []),
    ],
)
def test_nights_are_missing_only_on_days_that_usually_have_builds(history, missing):
    days = history.replace(" ", "")
    nights = {MONDAY + timedelta(number) for number, mark in enumerate(days) if mark == "x"}
    assert [
        (night - MONDAY).days for night in missing_nights(nights, MONDAY + timedelta(len(days)))
    ] == missing
