"""The inbox's rows: one for each signature that still fails, each outage, and each cluster."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from triage.classify.categories import Category
from triage.decisions.signatures import Decisions, decisions_of, decisions_of_clusters
from triage.figures.clusters import Cluster, present_clusters
from triage.figures.completeness import RECENT_NIGHTS
from triage.figures.endings import signature_endings
from triage.figures.outages import OutageState, outage_states
from triage.figures.remembered import remembered
from triage.figures.rhythm import rhythm_of
from triage.figures.run_changes import AttributeChange, changes_at_break, outage_changes
from triage.figures.signature_trends import (
    FRESH_NIGHTS,
    SignatureTrend,
    present_outages,
    trend_of,
    trend_of_cluster,
    trend_of_outage,
)
from triage.figures.window import WINDOW_NIGHTS, Window
from triage.inbox.affected import Affected, affected_by_outages, affected_since, failed_before
from triage.inbox.failing import FailingTest, failing_tests, oldest_news
from triage.inbox.groups import (
    NEEDING_A_DECISION,
    ClosedTicket,
    Group,
    Onset,
    Placement,
    Situation,
    Snoozed,
    place,
)
from triage.lib.wording import counted, day
from triage.models import Outage, Project, Signature, Snooze
from triage.models.faults import Fault
from triage.stats.stopping import FEWEST_QUIET_NIGHTS
from triage.stats.worsening import Level
from triage.tickets.coverage import Coverage, TicketStatus
from triage.tickets.trackers import State

# A signature whose suites stopped running never gets the clean nights that would show it has stopped.
LONGEST_WAIT = 14


@dataclass
class InboxRow:
    signature: Signature  # for a cluster, the commonest
    trend: SignatureTrend
    affected: list[Affected]
    ticket_status: TicketStatus
    decisions: Decisions
    outage: Outage | None = None
    cluster: Cluster | None = None
    # Its tests that are failing now. A cluster's are not also their signature's.
    failing: list[FailingTest] = field(default_factory=list)
    unticketed: list[FailingTest] = field(default_factory=list)  # those that are fresh and have no ticket
    placement: Placement = Placement(Group.ONGOING)  # noqa: RUF009

    @property
    def key(self) -> str:
        return self.cluster.key if self.cluster else self.signature.key

    @property
    def outage_state(self) -> OutageState | None:
        return outage_states(self.outage.project, [self.outage])[0] if self.outage else None

    @property
    def title(self) -> str:
        return (self.cluster or self.outage or self.signature).title

    @cached_property
    def tests(self) -> list[Affected]:
        return [each for each in self.affected if each.test_id]

    @property
    def test_count(self) -> int:
        return len(self.tests)

    @property
    def newly_failing(self) -> list[FailingTest]:
        return [each for each in self.unticketed if each.is_news]

    @property
    def at_issue(self) -> list[Affected]:
        """What the decision is about. Where the error is known, that is only the newly failing tests."""
        if self.placement.group != Group.FAILING:
            return self.affected
        return [
            Affected(each.test_id, each.suite, each.name, each.streak.last_night)
            for each in self.newly_failing
        ]

    @property
    def suites(self) -> list[str]:
        return list(dict.fromkeys(each.suite for each in self.affected if each.suite))

    @property
    def first_night(self) -> date | None:
        if self.cluster:
            return self.cluster.night
        return self.outage.first_night if self.outage else self.signature.first_seen

    @property
    def latest_count(self) -> int | None:
        """Failures in the project's latest night; None if its suites are not in."""
        return self.trend.counts[-1]

    @property
    def fault(self) -> Fault:
        return self.signature.project.fault_of(self.signature.category, self.signature.cause)

    @property
    def needs_a_decision(self) -> bool:
        return self.placement.group in NEEDING_A_DECISION

    @property
    def is_snoozed(self) -> bool:
        """False once it has woken."""
        return bool(self.decisions.snooze) and self.placement.group == Group.HANDLED

    @cached_property
    def changes_at_end(self) -> list[AttributeChange]:
        """Of an outage that has just ended."""
        return outage_changes(self.outage).end if self.outage and not self.latest_count else []

    @cached_property
    def changes(self) -> list[AttributeChange]:
        """What differed between the last good runs and the first bad ones. It takes several queries."""
        if self.outage:
            return outage_changes(self.outage).start
        if self.cluster:
            return self._changes_at([each.series_id for each in self.cluster.members], self.cluster.night)
        if self.placement.group == Group.FAILING:
            failing, night = self.newly_failing, self._commonest_onset
        else:
            failing, night = self.failing, self.first_night or date.min
        series = [
            each.series_id for each in failing if each.streak.began == night and each.streak.follows_a_pass
        ]
        return self._changes_at(series, night) if series else []

    def _changes_at(self, series: list[int], night: date) -> list[AttributeChange]:
        return remembered(self.signature.project, (series, night), lambda: changes_at_break(series, night))

    @property
    def changes_lead(self) -> str:
        """The words before `changes`. An old signature did not begin when these tests began to fail."""
        if self.placement.group != Group.FAILING:
            return "It began when"
        night = self._commonest_onset
        tests = len({each.test_id for each in self.newly_failing if each.streak.began == night})
        return f"{counted(tests, 'test')} began to fail on {day(night)}, when"

    @property
    def _commonest_onset(self) -> date:
        return Counter(each.streak.began for each in self.newly_failing).most_common(1)[0][0]


def inbox_rows(project: Project, window: Window, coverage: Coverage) -> list[InboxRow]:
    """What most needs a decision comes first."""
    start = window.nights[-LONGEST_WAIT:][0]
    failing = remembered(
        project, ("failing", window.nights), lambda: list(failing_tests(project, window, start))
    )
    rows = _signature_rows(project, window, coverage, start)
    rows = _without_stopped(project, rows, window, {each.streak.signature_id for each in failing})
    rows = _without_repeats(rows, list(_cluster_rows(project, window, coverage)))
    _share_out(failing, rows, coverage)

    earlier = failed_before(project, list(_perhaps_back(rows, window)), window.nights[0])
    for row in rows:
        row.placement = place(_situation(row, window, earlier.get(row.signature.pk, [])))
    return sorted(rows, key=_rank)


def _signature_rows(project: Project, window: Window, coverage: Coverage, start: date) -> list[InboxRow]:
    outages = {outage.signature_id: outage for outage in present_outages(project, window)}
    signatures = list(project.signatures.filter(last_seen__gte=start))
    # An outage with no common error can outlast the signature that it is listed under.
    signatures += project.signatures.filter(pk__in=outages, last_seen__lt=start)
    decisions = decisions_of(project, [signature.pk for signature in signatures])
    affected = remembered(project, ("affected", start), lambda: affected_since(project, start))
    in_outages = affected_by_outages(list(outages.values()))

    rows = []
    for signature in signatures:
        if outage := outages.get(signature.pk):
            trend, lately = trend_of_outage(window, outage), in_outages[outage.pk]
        elif signature.pk in affected:
            trend = trend_of(window, signature.pk, signature.first_seen)
            recent = trend.start_of_last(RECENT_NIGHTS)
            lately = [each for each in affected[signature.pk] if each.last_night >= recent]
        else:
            continue
        ticket_status = coverage.ticket_status(signature.pk, [(each.test_id, each.suite) for each in lately])
        if outage or ticket_status.failed_again or lately:
            rows.append(InboxRow(signature, trend, lately, ticket_status, decisions[signature.pk], outage))
    return rows


def _cluster_rows(project: Project, window: Window, coverage: Coverage) -> Iterator[InboxRow]:
    clusters = present_clusters(project)
    signatures = project.signatures.in_bulk([each.signature_id for each in clusters])
    for cluster, decisions in zip(clusters, decisions_of_clusters(project, clusters), strict=True):
        affected = {
            each.test_id: Affected(each.test_id, cluster.suite, each.name, each.failures[-1].night)
            for each in cluster.failing
        }
        failing = [(each.signature_id, each.test_id, cluster.suite) for each in cluster.failing]
        yield InboxRow(
            signatures[cluster.signature_id],
            trend_of_cluster(window, cluster),
            list(affected.values()),
            coverage.status_of_tests(failing),
            decisions,
            cluster=cluster,
        )


def _without_repeats(rows: list[InboxRow], of_clusters: list[InboxRow]) -> list[InboxRow]:
    """Where a signature has just a cluster's tests, one row is enough.

    A signature that began with the cluster keeps it. An older one gives way, as its decisions are older too.
    """
    by_signature = {row.signature.pk: row for row in rows}
    kept = []
    for row in of_clusters:
        other = by_signature.get(row.signature.pk)
        tests = {each.test_id for each in other.affected} if other and not other.outage else set()
        if other and row.cluster and set(row.cluster.failing_ids) <= tests <= row.cluster.test_ids:
            if (other.first_night or date.min) >= row.cluster.night:
                if row.decisions == Decisions():
                    continue
            elif not other.ticket_status.failed_again:
                del by_signature[row.signature.pk]
        kept.append(row)
    return [*by_signature.values(), *kept]


def _share_out(failing: Sequence[FailingTest], rows: Sequence[InboxRow], coverage: Coverage) -> None:
    by_signature = {row.signature.pk: row for row in rows if not row.cluster}
    by_series = {each.series_id: row for row in rows if row.cluster for each in row.cluster.failing}
    for each in failing:
        signature_id = each.streak.signature_id
        if row := by_series.get(each.series_id) or by_signature.get(signature_id):
            row.failing.append(each)
            if each.is_fresh and not coverage.tickets_for(signature_id, each.test_id, each.suite):
                row.unticketed.append(each)
    for row in by_signature.values():
        news = {each.test_id for each in row.newly_failing}
        row.affected.sort(key=lambda each: each.test_id not in news)


def _without_stopped(
    project: Project, rows: list[InboxRow], window: Window, failing: set[int]
) -> list[InboxRow]:
    """One failure after a fix stays news, however quiet the nights since."""
    long_enough_ago = window.nights[-FEWEST_QUIET_NIGHTS:][0]
    quiet = [
        row.signature
        for row in rows
        if not (row.outage or row.ticket_status.failed_again or row.signature.pk in failing)
        and row.affected[0].last_night < long_enough_ago
    ]
    stopped = {pk for pk, ending in signature_endings(project, quiet, outages=False).items() if ending.gone}
    return [row for row in rows if row.signature.pk not in stopped]


def _perhaps_back(rows: list[InboxRow], window: Window) -> Iterator[int]:
    for row in rows:
        quiet = row.trend.points[-FRESH_NIGHTS - RECENT_NIGHTS : -FRESH_NIGHTS]
        older = row.first_night and row.first_night < window.nights[0]
        if older and not any(point.failures for point in quiet):
            yield row.signature.pk


def _situation(row: InboxRow, window: Window, earlier: list[bool]) -> Situation:
    snooze, status, first = row.decisions.snooze, row.ticket_status, row.first_night or date.min
    news_from = oldest_news(window)
    last_failure = max((each.last_night for each in row.affected), default=date.min)
    return Situation(
        row.trend,
        "night" if rhythm_of(window.nights).is_nightly else "run",
        news_from,
        crash=row.signature.category == Category.CRASH,
        outage=Onset(first, row.outage.test_count) if row.outage else None,
        cluster=Onset(first, len(row.cluster.test_ids)) if row.cluster else None,
        predates_history=1 < len(window.nights) < WINDOW_NIGHTS and first == window.nights[0],
        already_failing=0
        < row.test_count
        == len({each.test_id for each in row.failing if each.streak.own_began < first}),
        nights_away=row.trend.nights_away(earlier) if last_failure >= news_from else 0,
        newly_failing=row.newly_failing,
        ticketed=status.ticketed,
        spread_to=status.spread_to,
        failed_again={
            str(ticket): max(each.on for each in ticket.verifications.all() if each.on and each.recurred)
            for ticket in status.failed_again
        },
        closed=[
            ClosedTicket(str(ticket), State(ticket.state).label.lower(), ticket.closed_at)
            for ticket in status.closed_unfixed
            if not row.trend.quiet_nights
            or (ticket.closed_at and last_failure >= row.signature.project.night_of(ticket.closed_at))
        ],
        snoozed=_snoozed(snooze) if snooze else None,
        divided_on=row.signature.divided_on or date.min,
    )


def _snoozed(snooze: Snooze) -> Snoozed:
    level = Level(snooze.failures_a_night, snooze.dispersion)
    return Snoozed(snooze.created_at, snooze.night, level, snooze.failures_seen, snooze.tests_seen)


def _rank(row: InboxRow) -> tuple[object, ...]:
    group = row.placement.group
    return (
        list(Group).index(group),
        not (group == Group.NEW and row.signature.category == Category.CRASH),
        not (group == Group.BACK and row.ticket_status.failed_again),
        not (group == Group.HANDLED and row.placement.reason),
        -(row.first_night or date.min).toordinal() if group == Group.TOGETHER else 0,
        -len(row.newly_failing) if group == Group.FAILING else 0,
        not (group == Group.ONGOING and row.unticketed),
        row.trend.quiet_nights > 0,
        -sum(point.failures for point in row.trend.points[-FRESH_NIGHTS:]),
        -len(row.affected),
        row.key,
    )
