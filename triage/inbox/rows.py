"""The inbox's rows: one for each signature that still fails, and one for each outage."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from triage.classify.categories import Category
from triage.decisions.signatures import Decisions, decisions_of
from triage.figures.nights import WINDOW_NIGHTS
from triage.figures.trends import FRESH_NIGHTS, RECENT_NIGHTS, Course, course_of, nightly_totals
from triage.figures.window import Window
from triage.inbox.affected import Affected, affected_since, failed_before
from triage.inbox.groups import Group, Placing, Situation, Snoozed, place
from triage.models import Outage, Project, Signature
from triage.stats.worsening import Level, Point
from triage.tickets.coverage import Coverage, TicketStatus

# A signature whose suites stopped running never gets the clean nights that would show it has stopped.
LONGEST_WAIT = 14


@dataclass
class InboxRow:
    signature: Signature
    course: Course
    affected: list[Affected]  # for an outage, only its suites
    ticket_status: TicketStatus
    decisions: Decisions
    outage: Outage | None = None
    placing: Placing = Placing(Group.ONGOING)  # noqa: RUF009

    @property
    def tests(self) -> list[Affected]:
        return [each for each in self.affected if each.test_id]

    @property
    def test_count(self) -> int:
        return self.outage.test_count if self.outage else len(self.tests)

    @property
    def suites(self) -> list[str]:
        return list(dict.fromkeys(each.suite for each in self.affected if each.suite))

    @property
    def first_night(self) -> date | None:
        return self.outage.first_night if self.outage else self.signature.first_seen

    @property
    def latest_count(self) -> int | None:
        """Failures in the project's latest night; None if its suites are not in."""
        return self.course.counts[-1]


def inbox_rows(project: Project, window: Window, coverage: Coverage) -> list[InboxRow]:
    """What most needs a decision comes first."""
    outages = _present_outages(project, window)
    start = window.nights[-LONGEST_WAIT:][0]
    signatures = list(project.signatures.filter(last_seen__gte=start))
    decisions = decisions_of(project, [signature.pk for signature in signatures])
    affected = affected_since(project, start)

    rows = []
    for signature in signatures:
        if outage := outages.get(signature.pk):
            course, struck = _course_of_outage(window, outage)
        elif signature.pk in affected:
            course = course_of(window, signature.pk, signature.first_seen)
            recent = course.start_of_last(RECENT_NIGHTS)
            struck = [each for each in affected[signature.pk] if each.last_night >= recent]
        else:
            continue
        ticket_status = coverage.ticket_status(signature.pk, [(each.test_id, each.suite) for each in struck])
        # One failure after a fix is news, however quiet the nights since.
        if outage or ticket_status.failed_again or (struck and not course.has_stopped):
            rows.append(InboxRow(signature, course, struck, ticket_status, decisions[signature.pk], outage))

    earlier = failed_before(project, list(_perhaps_back(rows, window)), window.nights[0])
    for row in rows:
        row.placing = place(_situation(row, window, earlier.get(row.signature.pk, [])))
    return sorted(rows, key=_rank)


def _present_outages(project: Project, window: Window) -> dict[int, Outage]:
    """The night before counts too, as the latest may be only half in."""
    outages = project.outages.filter(last_night__gte=window.nights[-2:][0]).order_by("last_night")
    return {outage.signature_id: outage for outage in outages}


def _course_of_outage(window: Window, outage: Outage) -> tuple[Course, list[Affected]]:
    strikes = window.outage_strikes[outage.signature_id]
    counts = nightly_totals(window, strikes)
    suites = {
        suite for (_, suite), nights in strikes.items() if window.nights[max(nights)] >= outage.first_night
    }
    points = [Point(night, count, 1) for night, count in zip(window.nights, counts, strict=True)]
    return Course(list(counts), points, outage.first_night), [Affected(None, each) for each in sorted(suites)]


def _perhaps_back(rows: list[InboxRow], window: Window) -> Iterator[int]:
    for row in rows:
        quiet = row.course.points[-FRESH_NIGHTS - RECENT_NIGHTS : -FRESH_NIGHTS]
        older = row.first_night and row.first_night < window.nights[0]
        if older and not any(point.failures for point in quiet):
            yield row.signature.pk


def _situation(row: InboxRow, window: Window, earlier: list[bool]) -> Situation:
    snooze = row.decisions.snooze
    return Situation(
        row.course,
        crash=row.signature.category == Category.CRASH,
        outage_since=row.outage.first_night if row.outage else None,
        predates_history=1 < len(window.nights) < WINDOW_NIGHTS and row.first_night == window.nights[0],
        nights_away=row.course.nights_away(earlier),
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
    group = row.placing.group
    return (
        list(Group).index(group),
        not (group == Group.NEW and row.signature.category == Category.CRASH),
        not (group == Group.BACK and row.ticket_status.failed_again),
        not (group == Group.HANDLED and row.placing.reason),
        row.course.quiet_nights > 0,
        -sum(point.failures for point in row.course.points[-FRESH_NIGHTS:]),
        -len(row.affected),
        row.signature.key,
    )
