"""How often a project's tests run, and so what to call one of its nights in a sentence."""

from collections.abc import Iterable
from datetime import date
from enum import StrEnum
from itertools import pairwise
from statistics import median_low
from typing import Any

from triage.figures.nights import latest_nights
from triage.lib.wording import counted
from triage.models import Project

JUDGED_NIGHTS = 10
WEEKLY_GAPS = range(5, 11)  # in days


class Rhythm(StrEnum):
    """The value is the word for one night, so a template can write `{{ count|counted:rhythm }}`."""

    NIGHTLY = "night"  # at least twice a week
    WEEKLY = "week"
    RARER = "run"

    @property
    def is_nightly(self) -> bool:
        return self is Rhythm.NIGHTLY

    def counted(self, nights: int) -> str:
        """Such as "3 nights" or "3 weeks"."""
        return counted(nights, self.value)


def rhythm_of(nights: Iterable[date]) -> Rhythm:
    """By the usual gap between the latest of these nights, so a missed or extra one changes nothing."""
    latest = sorted(set(nights))[-JUDGED_NIGHTS:]
    gap = median_low([(later - earlier).days for earlier, later in pairwise(latest)] or [1])
    if gap < WEEKLY_GAPS.start:
        return Rhythm.NIGHTLY
    return Rhythm.WEEKLY if gap in WEEKLY_GAPS else Rhythm.RARER


def project_rhythm(project: Project, until: date | None = None, **only: Any) -> Rhythm:
    """As of the night `until`, or else the latest. `only` narrows it, as in `variant=…`."""
    return rhythm_of(latest_nights(project, JUDGED_NIGHTS, until, **only))
