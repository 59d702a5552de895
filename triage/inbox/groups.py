"""Which part of the inbox a signature belongs in, and why."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from enum import StrEnum
from typing import NamedTuple

from triage.figures.completeness import RECENT_NIGHTS
from triage.figures.signature_trends import FRESH_NIGHTS, SignatureTrend
from triage.lib.wording import counted, some_of
from triage.stats.worsening import Level, find_rise_over, mean

NEW_FOR = timedelta(days=7)


class Group(StrEnum):
    """In the order of the page."""

    OUTAGE = "outage"
    NEW = "new"
    WORSE = "worse"
    BACK = "back"
    ONGOING = "ongoing"
    HANDLED = "handled"


NEEDING_A_DECISION = (Group.OUTAGE, Group.NEW, Group.WORSE, Group.BACK)


class Placement(NamedTuple):
    group: Group
    reason: str = ""


class Snoozed(NamedTuple):
    night: date
    level: Level


@dataclass
class Situation:
    trend: SignatureTrend
    crash: bool = False
    outage_since: date | None = None
    predates_history: bool = False  # it was there on the project's first night, so nobody knows its age
    nights_away: int = 0
    breaks: list[date] = field(default_factory=list)  # when each test that it has broken last began to fail
    ticketed: bool = False
    spread_to: list[str] = field(default_factory=list)
    failed_again: dict[str, date] = field(default_factory=dict)  # by ticket
    snoozed: Snoozed | None = None


def place(situation: Situation) -> Placement:
    if situation.snoozed and not situation.ticketed:
        return _place_snoozed(situation, situation.snoozed)
    if situation.ticketed:
        return Placement(Group.HANDLED, "An outage" if situation.outage_since else _worsening(situation))
    if situation.outage_since:
        return Placement(Group.OUTAGE)
    if situation.failed_again:
        return _back_after(list(situation.failed_again))
    if situation.spread_to:
        return Placement(Group.WORSE, f"Spread to {some_of(situation.spread_to)} since it was ticketed")
    if _is_new(situation):
        return Placement(Group.NEW)
    if situation.nights_away:
        return Placement(Group.BACK, f"Back after {situation.nights_away:,} nights without it")
    if reason := _worsening(situation):
        return Placement(Group.WORSE, reason)
    return Placement(Group.ONGOING)


def _place_snoozed(situation: Situation, snoozed: Snoozed) -> Placement:
    """Only what has happened since the snooze can end it."""
    if situation.outage_since:
        return Placement(Group.OUTAGE if situation.outage_since > snoozed.night else Group.HANDLED)
    if tickets := [ticket for ticket, night in situation.failed_again.items() if night > snoozed.night]:
        return _back_after(tickets)
    since = [point for point in situation.trend.points if point.night > snoozed.night]
    rise = find_rise_over(snoozed.level, since)
    if reason := rise.figures if rise else _fresh_breaks(situation, after=snoozed.night):
        return Placement(Group.WORSE, f"Worse than when snoozed: {reason}")
    return Placement(Group.HANDLED)


def _back_after(tickets: Sequence[str]) -> Placement:
    return Placement(Group.BACK, f"Failed again after the fix for {some_of(tickets)}")


def _is_new(situation: Situation) -> bool:
    trend = situation.trend
    if situation.predates_history or not (trend.first_seen and trend.points):
        return False
    if trend.first_seen >= trend.start_of_last(FRESH_NIGHTS):
        # One failure that did not come again is no decision, unless it was a crash.
        return situation.crash or not trend.quiet_nights or sum(point.failures for point in trend.points) > 1
    return not trend.quiet_nights and trend.points[-1].night - trend.first_seen < NEW_FOR


def _worsening(situation: Situation) -> str:
    trend = situation.trend
    return trend.rise.figures if trend.rise else _fresh_breaks(situation, trend.first_seen or date.min)


def _fresh_breaks(situation: Situation, after: date) -> str:
    """One more broken test is too few failures for a rise, but its verdict rests on a change point too."""
    trend = situation.trend
    breaks = [
        night for night in situation.breaks if night > after and night >= trend.start_of_last(RECENT_NIGHTS)
    ]
    if not breaks:
        return ""
    before = [point for point in trend.points if point.night < min(breaks)]
    if mean(trend.points[len(before) :]) <= mean(before):
        return ""
    return counted(len(breaks), "newly broken test")
