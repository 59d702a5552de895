"""Which part of the inbox a row belongs in, and why."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from enum import StrEnum
from typing import NamedTuple

from triage.figures.signature_trends import FRESH_NIGHTS, NEW_FOR, SignatureTrend
from triage.inbox.failing import FailingTest
from triage.lib.wording import counted, day, plural, some_of
from triage.stats.worsening import Level, find_rise_over

OUTAGE_GROWTH_TO_WAKE = 1.5


class Group(StrEnum):
    """In the order of the page."""

    OUTAGE = "outage"
    TOGETHER = "together"
    NEW = "new"
    WORSE = "worse"
    FAILING = "failing"
    BACK = "back"
    ONGOING = "ongoing"
    HANDLED = "handled"

    @property
    def heading(self) -> str:
        return _HEADINGS.get(self) or self.capitalize()


_HEADINGS = {
    Group.TOGETHER: "Broke together",
    Group.WORSE: "Getting worse",
    Group.FAILING: "Newly failing tests",
    Group.BACK: "Back again",
    Group.HANDLED: "Ticketed or snoozed",
}

NEEDING_A_DECISION = tuple(group for group in Group if group not in (Group.ONGOING, Group.HANDLED))


class Placement(NamedTuple):
    group: Group
    reason: str = ""


class Snoozed(NamedTuple):
    """What the person saw, and so accepted."""

    at: datetime
    night: date
    level: Level
    failures: int  # on that night
    tests: int  # of the outage or the cluster


class Onset(NamedTuple):
    """Of an outage or a cluster."""

    night: date
    tests: int


class ClosedTicket(NamedTuple):
    """It was closed with no fix."""

    reference: str
    how: str  # such as "closed as duplicate"
    at: datetime | None


@dataclass
class Situation:
    trend: SignatureTrend
    unit: str = "night"  # what to call the nights on which its tests ran
    news_from: date = date.min  # nothing that began earlier is new, however seldom its tests have run
    crash: bool = False
    outage: Onset | None = None
    cluster: Onset | None = None
    predates_history: bool = False  # it was there on the project's first night, so nobody knows its age
    already_failing: bool = False  # all its tests were, before it was first seen
    nights_away: int = 0
    newly_failing: list[FailingTest] = field(default_factory=list)  # with no ticket, and in no cluster
    ticketed: bool = False
    spread_to: list[str] = field(default_factory=list)
    failed_again: dict[str, date] = field(default_factory=dict)  # by ticket
    closed: list[ClosedTicket] = field(default_factory=list)
    snoozed: Snoozed | None = None
    # If an upgrade divided its signature, what happened until then was already known as part of the whole.
    divided_on: date = date.min


def place(situation: Situation) -> Placement:
    if situation.snoozed:
        return _woken(situation, situation.snoozed) or Placement(Group.HANDLED)
    if situation.ticketed:
        return Placement(Group.HANDLED, "An outage" if situation.outage else _rise(situation))
    if situation.outage:
        return Placement(Group.OUTAGE)
    if situation.failed_again:
        return _back_after(list(situation.failed_again))
    if situation.spread_to:
        return Placement(Group.WORSE, f"Spread to {some_of(situation.spread_to)} since it was ticketed")
    if situation.closed:
        return _left_without(situation.closed[-1])
    if situation.cluster:
        return Placement(Group.TOGETHER if _is_fresh(situation, situation.cluster.night) else Group.ONGOING)
    if _is_new(situation):
        return Placement(Group.NEW, "Its tests were already failing another way" * situation.already_failing)
    if situation.nights_away and not (_has_passed(situation.trend) or _returned_before_division(situation)):
        return Placement(
            Group.BACK, f"Back after {counted(situation.nights_away, situation.unit)} without it"
        )
    if reason := _rise(situation):
        return Placement(Group.WORSE, reason)
    return _newly_failing(situation.newly_failing) or Placement(Group.ONGOING)


def _woken(situation: Situation, snoozed: Snoozed) -> Placement | None:
    """Only what has happened since the snooze can end it."""
    if outage := situation.outage:
        if outage.night > snoozed.night or not snoozed.tests:
            return Placement(Group.OUTAGE)
        if outage.tests >= OUTAGE_GROWTH_TO_WAKE * snoozed.tests:
            return Placement(Group.OUTAGE, _grown(outage, snoozed))
    if tickets := [ticket for ticket, night in situation.failed_again.items() if night > snoozed.night]:
        return _back_after(tickets)
    if closed := [each for each in situation.closed if each.at and each.at > snoozed.at]:
        return _left_without(closed[-1])
    if cluster := situation.cluster:
        return Placement(Group.TOGETHER, _grown(cluster, snoozed)) if cluster.tests > snoozed.tests else None
    # The night of the snooze may have been only half in.
    since = [
        point
        for point in situation.trend.points
        if (point.night, point.failures) > (snoozed.night, snoozed.failures)
    ]
    if not outage and (rise := find_rise_over(snoozed.level, since)):
        return Placement(Group.WORSE, f"Worse than when snoozed: {rise.in_words(situation.unit)}")
    first = since[0].night if since else date.max
    return _newly_failing([each for each in situation.newly_failing if each.streak.began >= first])


def _grown(onset: Onset, snoozed: Snoozed) -> str:
    return f"Worse than when snoozed: {counted(onset.tests, 'test')}, up from {snoozed.tests:,}"


def _back_after(tickets: Sequence[str]) -> Placement:
    return Placement(Group.BACK, f"Failed again after the fix for {some_of(tickets)}")


def _left_without(ticket: ClosedTicket) -> Placement:
    return Placement(Group.BACK, f"It still fails, but {ticket.reference} was {ticket.how}")


def _is_new(situation: Situation) -> bool:
    trend = situation.trend
    if situation.predates_history or not (trend.first_seen and _is_fresh(situation, trend.first_seen)):
        return False
    if trend.first_seen <= situation.divided_on:
        return False
    if _has_passed(trend):
        return situation.crash
    # One failure that did not come again is no decision, unless it was a crash.
    return situation.crash or not trend.quiet_nights or sum(point.failures for point in trend.points) > 1


def _has_passed(trend: SignatureTrend) -> bool:
    """Whether it has been quiet for a week, which for a weekly suite is one run."""
    last = max((point.night for point in trend.points if point.failures), default=date.min)
    return bool(trend.points) and trend.points[-1].night - last >= NEW_FOR


def _is_fresh(situation: Situation, began: date) -> bool:
    """Whether it began in its last three nights, or in the last week and still fails."""
    trend = situation.trend
    if not trend.points or began < situation.news_from:
        return False
    lately = not trend.quiet_nights and trend.points[-1].night - began < NEW_FOR
    return lately or began >= trend.start_of_last(FRESH_NIGHTS)


def _returned_before_division(situation: Situation) -> bool:
    fresh = situation.trend.points[-FRESH_NIGHTS:]
    return any(point.failures and point.night <= situation.divided_on for point in fresh)


def _rise(situation: Situation) -> str:
    trend = situation.trend
    rise = None if situation.cluster else trend.rise
    if rise and trend.start_of_last(rise.nights) <= situation.divided_on:
        before = trend.until(situation.divided_on)
        rise = find_rise_over(before.level, trend.points[len(before.points) :])
    is_news = rise and trend.start_of_last(rise.nights) >= situation.news_from
    return rise.in_words(situation.unit) if rise and is_news else ""


def _newly_failing(failing: Sequence[FailingTest]) -> Placement | None:
    if not failing:
        return None
    tests, began = len({each.test_id for each in failing}), {each.streak.began for each in failing}
    since = f"since {day(min(began))}" if len(began) == 1 else "lately"
    reason = f"{counted(tests, 'test')} that had been passing {plural(tests, 'has|have')} failed every run"
    return Placement(Group.FAILING, f"{reason} {since}")
