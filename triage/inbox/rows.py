"""The inbox's rows: one for each signature that still fails, and one for each outage."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from triage.classify.categories import Category
from triage.decisions.signatures import Decisions, decisions_of
from triage.figures.completeness import RECENT_NIGHTS
from triage.figures.endings import signature_endings
from triage.figures.outages import nightly_failures
from triage.figures.signature_trends import FRESH_NIGHTS, SignatureTrend, trend_of
from triage.figures.window import WINDOW_NIGHTS, Window
from triage.inbox.affected import Affected, affected_by_outages, affected_since, failed_before
from triage.inbox.groups import Group, Placement, Situation, Snoozed, place
from triage.models import Outage, Project, Signature
from triage.stats.stopping import FEWEST_QUIET_NIGHTS
from triage.stats.worsening import Level, Point
from triage.tickets.coverage import Coverage, TicketStatus

# A signature whose suites stopped running never gets the clean nights that would show it has stopped.
LONGEST_WAIT = 14


@dataclass
class InboxRow:
    signature: Signature
    trend: SignatureTrend
    affected: list[Affected]
    ticket_status: TicketStatus
    decisions: Decisions
    outage: Outage | None = None
    placement: Placement = Placement(Group.ONGOING)  # noqa: RUF009

    @property
    def title(self) -> str:
        return self.outage.title if self.outage else self.signature.title

    @property
    def tests(self) -> list[Affected]:
        return [each for each in self.affected if each.test_id]

    @property
    def test_count(self) -> int:
        return len(self.tests)

    @property
    def suites(self) -> list[str]:
        return list(dict.fromkeys(each.suite for each in self.affected if each.suite))

    @property
    def first_night(self) -> date | None:
        return self.outage.first_night if self.outage else self.signature.first_seen

    @property
    def latest_count(self) -> int | None:
        """Failures in the project's latest night; None if its suites are not in."""
        return self.trend.counts[-1]


def inbox_rows(project: Project, window: Window, coverage: Coverage) -> list[InboxRow]:
    """What most needs a decision comes first."""
    outages = _present_outages(project, window)
    start = window.nights[-LONGEST_WAIT:][0]
    signatures = list(project.signatures.filter(last_seen__gte=start))
    decisions = decisions_of(project, [signature.pk for signature in signatures])
    affected = affected_since(project, start)
    in_outages = affected_by_outages(project, list(outages.values()), window.nights[0])

    rows = []
    for signature in signatures:
        if outage := outages.get(signature.pk):
            trend, lately = _trend_of_outage(window, outage), in_outages[outage.pk]
        elif signature.pk in affected:
            trend = trend_of(window, signature.pk, signature.first_seen)
            recent = trend.start_of_last(RECENT_NIGHTS)
            lately = [each for each in affected[signature.pk] if each.last_night >= recent]
        else:
            continue
        ticket_status = coverage.ticket_status(signature.pk, [(each.test_id, each.suite) for each in lately])
        if outage or ticket_status.failed_again or lately:
            rows.append(InboxRow(signature, trend, lately, ticket_status, decisions[signature.pk], outage))

    rows = _without_stopped(project, rows, window)
    earlier = failed_before(project, list(_perhaps_back(rows, window)), window.nights[0])
    for row in rows:
        row.placement = place(_situation(row, window, earlier.get(row.signature.pk, [])))
    return sorted(rows, key=_rank)


def _without_stopped(project: Project, rows: list[InboxRow], window: Window) -> list[InboxRow]:
    """One failure after a fix stays news, however quiet the nights since."""
    long_enough_ago = window.nights[-FEWEST_QUIET_NIGHTS:][0]
    quiet = [
        row.signature
        for row in rows
        if not (row.outage or row.ticket_status.failed_again) and row.affected[0].last_night < long_enough_ago
    ]
    stopped = {
        pk for pk, ending in signature_endings(project, quiet, outages=False).items() if ending.stopped
    }
    return [row for row in rows if row.signature.pk not in stopped]


def _present_outages(project: Project, window: Window) -> dict[int, Outage]:
    """The night before counts too, as the latest may be only half in."""
    outages = project.outages.filter(last_night__gte=window.nights[-2:][0]).order_by(
        "last_night", "test_count"
    )
    return {outage.signature_id: outage for outage in outages}


def _trend_of_outage(window: Window, outage: Outage) -> SignatureTrend:
    counts = nightly_failures(outage, window.nights)
    points = [Point(night, count, 1) for night, count in zip(window.nights, counts, strict=True)]
    return SignatureTrend(list(counts), points, outage.first_night)


def _perhaps_back(rows: list[InboxRow], window: Window) -> Iterator[int]:
    for row in rows:
        quiet = row.trend.points[-FRESH_NIGHTS - RECENT_NIGHTS : -FRESH_NIGHTS]
        older = row.first_night and row.first_night < window.nights[0]
        if older and not any(point.failures for point in quiet):
            yield row.signature.pk


def _situation(row: InboxRow, window: Window, earlier: list[bool]) -> Situation:
    snooze = row.decisions.snooze
    return Situation(
        row.trend,
        crash=row.signature.category == Category.CRASH,
        outage_since=row.outage.first_night if row.outage else None,
        predates_history=1 < len(window.nights) < WINDOW_NIGHTS and row.first_night == window.nights[0],
        nights_away=row.trend.nights_away(earlier),
        breaks=[max(each.broke_on) for each in row.affected if each.broke_on],
        ticketed=row.ticket_status.ticketed,
        spread_to=row.ticket_status.spread_to,
        failed_again={
            str(ticket): max(each.on for each in ticket.verifications.all() if each.on and each.recurred)
            for ticket in row.ticket_status.failed_again
        },
        snoozed=Snoozed(snooze.night, Level(snooze.failures_a_night, snooze.dispersion)) if snooze else None,
    )


def _rank(row: InboxRow) -> tuple[object, ...]:
    group = row.placement.group
    return (
        list(Group).index(group),
        not (group == Group.NEW and row.signature.category == Category.CRASH),
        not (group == Group.BACK and row.ticket_status.failed_again),
        not (group == Group.HANDLED and row.placement.reason),
        row.trend.quiet_nights > 0,
        -sum(point.failures for point in row.trend.points[-FRESH_NIGHTS:]),
        -len(row.affected),
        row.signature.key,
    )
