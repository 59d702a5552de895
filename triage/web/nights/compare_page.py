"""What changed between two nights, for whoever cuts a release."""

from typing import Any, NamedTuple

from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from triage.figures.comparison import Pair, Step, changed_tests, commit_ranges, steps_of
from triage.figures.nights import nightly_rates, outages_on
from triage.figures.outages import outage_states
from triage.figures.result_changes import ResultChange
from triage.models import Project, Test, Variant
from triage.web.access import project_view
from triage.web.filters import paged
from triage.web.nights.filters import CompareFilters

ROWS_IN_OVERVIEW, ROWS_A_PAGE = 10, 50
MOST_RUN_FAILURES = 10


class ChangeSection(NamedTuple):
    change: ResultChange
    page: Page
    variants: list[Variant]
    rows: list[tuple[Test, list[Step | None]]]


@project_view()
def compare(request: HttpRequest, project: Project) -> HttpResponse:
    context: dict[str, Any] = {"section": "grid"}
    if project.latest_night:
        filters = CompareFilters(request.GET, project)
        pair = filters.pair()
        context |= {"filters": filters} | (_comparison(request, project, pair) if pair else {})
    return render(request, "triage/nights/compare.html", context)


def _comparison(request: HttpRequest, project: Project, pair: Pair) -> dict[str, Any]:
    tests = changed_tests(project, pair)
    chosen = next((change for change in ResultChange if change.key == request.GET.get("change")), None)
    if chosen:
        pages = {chosen: paged(request, tests[chosen], ROWS_A_PAGE)}
    else:
        pages = {change: Paginator(ids, ROWS_IN_OVERVIEW).page(1) for change, ids in tests.items() if ids}
    steps = steps_of(project, {test for page in pages.values() for test in page}, pair)
    rates = nightly_rates(project, pair)
    of_runs = project.failures.filter(night=pair[1], test=None).select_related("signature", "variant")
    return {
        "before": pair[0],
        "after": pair[1],
        "rates": [rates[night] for night in pair],
        "ranges": commit_ranges(project, pair),
        "outages": outage_states(project, outages_on(project, pair)),
        "run_failures": Paginator(of_runs.order_by("suite", "pk"), MOST_RUN_FAILURES).page(1),
        "counts": [(change, len(ids)) for change, ids in tests.items()],
        "chosen": chosen,
        "sections": [_section(change, page, steps) for change, page in pages.items()],
    }


def _section(change: ResultChange, page: Page, steps: dict[int, list[Step]]) -> ChangeSection:
    variants = sorted({step.series.variant for test in page for step in steps[test]}, key=str)
    rows = []
    for test in page:
        by_variant = {step.series.variant: step for step in steps[test]}
        rows.append((steps[test][0].series.test, [by_variant.get(variant) for variant in variants]))
    return ChangeSection(change, page, variants, rows)
