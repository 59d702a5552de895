"""Notices when a test whose failures were of several categories now has only one."""

from datetime import date
from typing import NamedTuple

import numpy as np

from triage.classify.categories import Category
from triage.stats.nights import Ints, Records

CATEGORIES = list(Category)
FEWEST_FAILURES = 3  # both in the one category, and in the others before
CHANCE = 0.02  # a streak likelier than this, by the test's earlier mix, is no shift

RECORD = np.dtype(
    [
        ("totals", np.int32, len(CATEGORIES)),
        ("category", np.int32),  # of the latest failure
        ("streak", np.int32),  # failures in a row in that category
        ("night", np.int32),  # of the first of them
    ]
)


class Shift(NamedTuple):
    category: Category
    since: date


def advance(records: Records, categories: Ints, nights: Ints) -> None:
    """Adds one failure to each record. Categories are places in `CATEGORIES`."""
    same = (records["category"] == categories) & (records["streak"] > 0)
    records["night"] = np.where(same, records["night"], nights)
    records["streak"] = np.where(same, records["streak"] + 1, 1)
    records["category"] = categories
    records["totals"][np.arange(len(records)), categories] += 1


def shift_within(record: np.void, failures: int) -> Shift | None:
    """The shift, if there was one within the test's last so many failures."""
    streak, category = int(record["streak"]), int(record["category"])
    if (
        not FEWEST_FAILURES <= streak <= failures - FEWEST_FAILURES
        or CATEGORIES[category] == Category.UNKNOWN
    ):
        return None
    before = int(record["totals"].sum()) - streak
    alike = int(record["totals"][category]) - streak
    if before - alike < FEWEST_FAILURES or ((alike + 1) / (before + 2)) ** streak > CHANCE:
        return None
    return Shift(CATEGORIES[category], date.fromordinal(record["night"]))
