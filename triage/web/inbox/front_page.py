"""The inbox."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date
from typing import Any

from django import forms
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from triage.decisions.owners import Ownership, maintainers_of
from triage.decisions.signatures import SNOOZE_CHOICES
from triage.figures.events import verdict_news
from triage.figures.nights import nightly_rates
from triage.figures.outages import outage_states
from triage.figures.remembered import remembered
from triage.figures.usual import compare_with_usual
from triage.figures.weeks import Week
from triage.inbox.filtering import Filters
from triage.inbox.groups import NEEDING_A_DECISION, Group
from triage.inbox.overview import Inbox, read_inbox
from triage.inbox.rows import InboxRow
from triage.inbox.stopped import WITHIN_DAYS, most_notable, stopped_signatures, with_endings
from triage.lib.dates import days_before
from triage.models import Project
from triage.models.failures import CATEGORY_CHOICES
from triage.stats.verdict_names import Verdict
from triage.web.access import project_view
from triage.web.filters import AddressFilters, paged

PAGE_SIZE = 40
PREVIEW_SIZE, STOPPED_SHOWN, OUTAGES_SHOWN = 5, 6, 3
STOPPED = "stopped"
ABOUT = {
    Group.OUTAGE: "Many tests failed at once. It changes no test's verdict.",
    Group.TOGETHER: "Tests of one suite that had been passing, and all began to fail at once.",
    Group.NEW: "First seen lately. Crashes come first.",
    Group.WORSE: "Failing more than chance explains, or spreading.",
    Group.FAILING: "The error is known, but these tests had been passing.",
    Group.BACK: "Back after a fix or a long quiet spell, or left without its ticket.",
    Group.ONGOING: "No worse than before, and no ticket.",
    Group.HANDLED: "They come back if they spread, or get worse while snoozed.",
}


class FilterForm(AddressFilters):
    q = forms.CharField(label="Search", required=False, max_length=200)
    category = forms.ChoiceField(required=False, choices=CATEGORY_CHOICES)
    mine = forms.BooleanField(required=False)
    show = forms.ChoiceField(required=False, choices=[(name, name) for name in (*map(str, Group), STOPPED)])


@dataclass
class Section:
    group: Group
    title: str
    about: str
    count: int
    rows: Any


@project_view()
def inbox(request: HttpRequest, project: Project) -> HttpResponse:
    night, found = project.latest_night, read_inbox(project)
    if night is None:
        return render(request, "triage/inbox/inbox.html", {"inbox": found})
    form = FilterForm(request.GET)
    form.offer_teams(project)
    form.full_clean()
    chosen = defaultdict(str, form.cleaned_data)
    user_id, team = request.user.pk if chosen["mine"] else None, form.chosen_team
    filters = Filters(project, chosen["q"], chosen["category"], user_id, team)

    every_row = found.rows
    sections = _sections(request, filters.narrow_rows(every_row), chosen["show"])
    stopped = stopped_signatures(project, night, [row.signature.pk for row in every_row], filters)
    stopped_page = paged(request, stopped, PAGE_SIZE)
    shown = (
        stopped_page.object_list if chosen["show"] == STOPPED else most_notable(stopped, night, STOPPED_SHOWN)
    )
    context = {
        "inbox": found,
        "colour": found.colour_of(Ownership(project, team=team)) if team else found.colour,
        "form": form,
        "show": chosen["show"],
        "filtered": bool(filters),
        "sections": sections,
        "to_decide": sum(section.count for section in sections if section.group in NEEDING_A_DECISION),
        "stopped": with_endings(project, list(shown), found.coverage),
        "stopped_page": stopped_page,
        "past_outages": _past_outages(project, night, every_row, filters),
        "maintainers": maintainers_of(project),
        "snooze_choices": SNOOZE_CHOICES,
    }
    return render(request, "triage/inbox/inbox.html", context | _summary(project, found))


def _sections(request: HttpRequest, rows: list[InboxRow], show: str) -> list[Section]:
    sections = []
    for group, about in ABOUT.items():
        own = [row for row in rows if row.placement.group == group]
        shown = paged(request, own, PAGE_SIZE) if show == group else [] if show else _preview(own)
        sections.append(Section(group, group.heading, about, len(own), shown))
    return sections


def _preview(rows: list[InboxRow]) -> list[InboxRow]:
    """A link to a row or two more would take as much room as they do."""
    return rows if len(rows) <= PREVIEW_SIZE + 2 else rows[:PREVIEW_SIZE]


def _summary(project: Project, found: Inbox) -> dict[str, Any]:
    window, arrived = found.window, found.arrived
    variants = dict(project.variants.values_list("pk", "name"))
    present = Counter(variant for variant, _ in arrived.present)
    missing = defaultdict(list)
    for variant, suite in arrived.missing:
        missing[variant].append(suite)
    rates = nightly_rates(project, window.nights)
    return {
        "arrived": arrived,
        "by_variant": [
            (name, present[pk], present[pk] + len(missing[pk]), missing[pk])
            for pk, name in variants.items()
            if present[pk] or missing[pk]
        ],
        "comparison": compare_with_usual(window, arrived),
        "nightly_rates": [rates[night].value for night in window.nights],
        "verdicts": remembered(project, "verdicts", lambda: _verdict_counts(project, window.nights[-1])),
        "groups": {group.value: count for group, count in found.counts.items()},
        "all_to_decide": len(found.to_decide),
    }


def _verdict_counts(project: Project, night: date) -> dict[str, int]:
    troubled = project.series.filter(verdict__in=(Verdict.BROKEN, Verdict.FLAKY)).values_list("verdict")
    just_failing = verdict_news(project.series.all(), Week(night), Verdict.NEW)
    return dict(troubled.annotate(Count("pk"))) | {Verdict.NEW.value: just_failing.count()}


def _past_outages(project: Project, night: date, rows: list[InboxRow], filters: Filters) -> Any:
    outages = filters.narrow_outages(project.outages.filter(last_night__gte=days_before(night, WITHIN_DAYS)))
    past = outages.exclude(pk__in=[row.outage.pk for row in rows if row.outage])
    return outage_states(project, past.select_related("signature").order_by("-last_night")[:OUTAGES_SHOWN])
