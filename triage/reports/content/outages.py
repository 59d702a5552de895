"""The outages that had failures in the week, or that ended in it, and what became of each."""

from collections import Counter
from dataclasses import dataclass
from datetime import date

from django.conf import settings
from django.db.models import Count, Exists, OuterRef, Q

from triage.figures.nights import counted_nights
from triage.figures.outages import OutageState, OutageStatus, outage_states
from triage.figures.rhythm import Rhythm
from triage.figures.run_changes import outage_changes
from triage.figures.weeks import DAYS, Week
from triage.lib.wording import counted, day, short_day
from triage.models import EventKind, Failure
from triage.reports.content.figures import last_weeks
from triage.reports.content.missing import latest_results
from triage.reports.content.sections import MOST_ITEMS, Item, Section, link, what_changed
from triage.reports.scope import Scope
from triage.stats.rates import Rate

USUAL_WEEKS = 4
# The headline's words for one that began before the week.
EARLIER = {
    OutageStatus.GOING_ON: "outage still going on|outages still going on",
    OutageStatus.LASTING: "outage became a lasting break|outages became lasting breaks",
    OutageStatus.OVER: "outage ended|outages ended",
}
UNRESOLVED = "earlier outage"


@dataclass
class WeekOutages:
    section: Section
    events: list[str]  # for the headline
    since: date | None  # the first night of the earliest


def week_outages(scope: Scope, week: Week, rhythm: Rhythm) -> WeekOutages:
    project = scope.project
    by_outage = scope.failures(week).values_list("outage").annotate(Count("test", distinct=True))
    tests = {outage: count for outage, count in by_outage if outage}
    ended = project.events.filter(kind=EventKind.OUTAGE_ENDED, known_on__range=week.bounds).values("outage")
    in_scope = Exists(Failure.objects.filter(scope.failure_filter, outage=OuterRef("pk")))
    outages = project.outages.filter(Q(pk__in=list(tests)) | Q(in_scope, pk__in=ended))
    ranked = sorted(outages.select_related("signature"), key=lambda each: (-tests.get(each.pk, 0), each.pk))
    states = outage_states(project, ranked, week.last)
    items = [_item(scope, week, rhythm, state, tests.get(state.outage.pk)) for state in states[:MOST_ITEMS]]
    began = "outage" if all(outage.first_night in week for outage in ranked) else "new outage"
    kinds = Counter(
        began if state.outage.first_night in week else EARLIER.get(state.status, UNRESOLVED)
        for state in states
    )
    all_over = all(state.status == OutageStatus.OVER and state.last_night not in week for state in states)
    return WeekOutages(
        Section("Outages", items, len(states), link(project, "outages"), "good" if all_over else "bad"),
        [counted(kinds[words], words) for words in (began, *EARLIER.values(), UNRESOLVED) if kinds[words]],
        min((outage.first_night for outage in ranked), default=None),
    )


def rate_before(scope: Scope, outages: WeekOutages) -> Rate | None:
    """Of the last weeks before these outages, without any earlier outage."""
    night = outages.since and latest_results(scope, before=outages.since)
    weeks = last_weeks(scope, Week(night), USUAL_WEEKS) if night else []
    rate = sum((each.rate_without_outages or Rate() for each in weeks), Rate())
    return rate if rate.runs else None


def _item(scope: Scope, week: Week, rhythm: Rhythm, state: OutageState, tests: int | None) -> Item:
    """`tests` is how many it failed in the week."""
    outage = state.outage
    changes = outage_changes(outage, state)
    notes = [what_changed("When it began", changes.start), what_changed("When it ended", changes.end)]
    figure = "" if tests is None else counted(tests, "test")
    if figure and outage.first_night not in week:
        figure += " this week"
    detail = f"{_span(scope, week, rhythm, state)} · {state.sentence}"
    category = "" if outage.is_scattered else outage.signature.category
    url = settings.TRIAGE_URL + outage.get_absolute_url()
    return Item(outage.title, url, detail, figure, category, notes=notes)


def _span(scope: Scope, week: Week, rhythm: Rhythm, state: OutageState) -> str:
    first, last = state.outage.first_night, state.last_night
    start = f"{first:%a} {short_day(first, week.last)}"
    if state.status == OutageStatus.LASTING or (first == last and state.status == OutageStatus.GOING_ON):
        return f"Since {start}"
    if first == last:
        return start
    if rhythm is Rhythm.WEEKLY:
        length = rhythm.counted(round((last - first).days / DAYS) + 1)
    else:
        length = rhythm.counted(counted_nights(scope.project, last, date__gte=first).count())
    if state.status == OutageStatus.GOING_ON:
        return f"Since {start}, {length} so far"
    end = short_day(last, week.last) if first.year == last.year else day(last)
    return f"{start} to {last:%a} {end}, {length}"
