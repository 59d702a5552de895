"""A page for each of capacity, plan drift, timeouts and leaks: the answer first, then the evidence."""

from collections.abc import Callable, Sequence
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from triage.classify.categories import Category
from triage.findings import Finding, capacity_findings, drift_findings, possible_leaks, timeout_findings
from triage.findings.capacity import place_of
from triage.findings.failures import FailureFacts
from triage.findings.finding import by_facts
from triage.findings.leaks import SAYS_SO
from triage.models import Project
from triage.web.access import project_view
from triage.web.causes.charts import durations_chart, night_counts, nights_chart, timings
from triage.web.causes.summary import CauseSummary
from triage.web.causes.values import value_rows
from triage.web.facts import fact_text
from triage.web.filters import paged
from triage.web.nights.filters import GridFilters, NightSpanFilters

FINDINGS_A_PAGE = 10
MOST_DURATION_CHARTS = 6


def _fact(key: str) -> Callable[[FailureFacts], str]:
    return lambda failure: fact_text(key, value) if (value := failure.facts.get(key)) else ""


CAPACITY_FACETS = {"Zone or region": place_of, "Machine type": _fact("machine_type"), "Quota": _fact("quota")}
TIMEOUT_FACETS = {
    "Resource": _fact("resource"),
    "Stuck state": _fact("last_state"),
    "Limit": _fact("limit_seconds"),
}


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
    return _overview(request, summary, Category.CAPACITY, capacity_findings(*summary.scope), CAPACITY_FACETS)


@_cause_page
def drift(request: HttpRequest, summary: CauseSummary) -> dict[str, Any]:
    context = _overview(request, summary, Category.PLAN_DRIFT, drift_findings(*summary.scope), {})
    return context | {"values": [(entry, value_rows(entry.finding)) for entry in context["entries"]]}


@_cause_page
def timeouts(request: HttpRequest, summary: CauseSummary) -> dict[str, Any]:
    context = _overview(request, summary, Category.TIMEOUT, timeout_findings(*summary.scope), TIMEOUT_FACETS)
    timed = [finding for finding in context["rows"] if finding.passes][:MOST_DURATION_CHARTS]
    waits = [
        (finding, durations_chart(summary.project, finding, summary.nights), timings(finding))
        for finding in timed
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


def _overview(
    request: HttpRequest,
    summary: CauseSummary,
    category: Category,
    findings: Sequence[Finding],
    facets: dict[str, Callable[[FailureFacts], str]],
) -> dict[str, Any]:
    named, unnamed = by_facts(findings)
    counted = summary.counted.but(category=category)
    counts = night_counts(sorted(summary.ran), named, unnamed, counted)
    rows = paged(request, findings, FINDINGS_A_PAGE)
    entries = [summary.entry(finding) for finding in rows]
    return {
        "category": category,
        "unread": summary.unread,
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
        "facets": [summary.facet(title, named + unnamed, name_of) for title, name_of in facets.items()],
    }
