"""A page for each of capacity, plan drift, timeouts and leaks: the answer first, then the evidence."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from triage.classify.categories import Category
from triage.findings import possible_leaks
from triage.findings.finding import by_facts
from triage.findings.leaks import SAYS_SO
from triage.models import Project
from triage.web.access import project_view
from triage.web.causes.charts import durations_chart, night_counts, nights_chart, timings
from triage.web.causes.parts import FACETS, FINDINGS, name_of_value
from triage.web.causes.summary import CauseSummary, FindingRow
from triage.web.causes.values import ValueRow, value_rows
from triage.web.filters import paged, remembered_unless_filtered
from triage.web.nights.filters import GridFilters, NightSpanFilters

FINDINGS_A_PAGE = 10
MOST_DURATION_CHARTS = 6


def _cause_page(describe: Callable[[HttpRequest, CauseSummary], dict[str, Any]]) -> Callable[..., Any]:
    name = describe.__name__

    @project_view()
    def view(request: HttpRequest, project: Project) -> HttpResponse:
        context: dict[str, Any] = {}
        if project.latest_night:
            filters = NightSpanFilters(request.GET, project)
            variants = list(project.variants.values_list("name", flat=True))
            context = {"filters": filters, "variants": variants} | describe(
                request, CauseSummary(project, filters)
            )
        return render(request, f"triage/causes/{name}.html", context)

    return view


@_cause_page
def capacity(request: HttpRequest, summary: CauseSummary) -> dict[str, Any]:
    return _overview(request, summary, Category.CAPACITY)


@_cause_page
def drift(request: HttpRequest, summary: CauseSummary) -> dict[str, Any]:
    context = _overview(request, summary, Category.PLAN_DRIFT)
    values = [
        (entry, [(row, _value_url(entry, row)) for row in value_rows(entry.finding)])
        for entry in context["entries"]
    ]
    return context | {"values": values}


def _value_url(entry: FindingRow, row: ValueRow) -> str:
    return entry.counted.but(part=name_of_value(entry.counted.part, row)).url


@_cause_page
def timeouts(request: HttpRequest, summary: CauseSummary) -> dict[str, Any]:
    context = _overview(request, summary, Category.TIMEOUT)
    timed = [(each.finding, each.counted) for each in context["entries"] if each.finding.passes]
    waits = [
        (finding, durations_chart(summary.project, finding, summary.nights), timings(finding, counted))
        for finding, counted in timed[:MOST_DURATION_CHARTS]
    ]
    return context | {"waits": waits}


@_cause_page
def leaks(request: HttpRequest, summary: CauseSummary) -> dict[str, Any]:
    findings = possible_leaks(*summary.scope)
    named = {failure.failure_id for finding in findings for failure in finding.failures}
    rows = paged(request, findings, FINDINGS_A_PAGE)
    return {
        "rows": rows,
        "entries": [summary.entry(finding) for finding in rows],
        "total": len(named),
        "unnamed": len(set(summary.failures.filter(SAYS_SO).values_list("pk", flat=True)) - named),
    }


def _overview(request: HttpRequest, summary: CauseSummary, category: Category) -> dict[str, Any]:
    findings, unread = remembered_unless_filtered(
        request, summary.project, category, lambda: (FINDINGS[category](*summary.scope), summary.unread)
    )
    named, unnamed = by_facts(findings)
    counted = summary.counted.but(category=category)
    counts = night_counts(sorted(summary.ran), named, unnamed, counted)
    rows = paged(request, findings, FINDINGS_A_PAGE)
    entries = [summary.entry(finding, category) for finding in rows]
    return {
        "category": category,
        "unread": unread,
        "rows": rows,
        "entries": entries,
        "ongoing": [entry for entry in entries if not entry.finding.stop],
        "stopped": [entry for entry in entries if entry.finding.stop],
        "total": len(named) + len(unnamed),
        "without_facts": len(unnamed),
        "counts": counts,
        "list_url": counted.url,
        "unread_url": counted.but(category=Category.UNKNOWN).url,
        "fits_the_grid": summary.filters.length in GridFilters.lengths
        and any(each.test_id for each in named + unnamed),
        "figure": nights_chart(counts, category) if findings else None,
        "facets": [summary.facet(category, title, named + unnamed) for title in FACETS.get(category, ())],
    }
