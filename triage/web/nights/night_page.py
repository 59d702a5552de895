"""One night: how complete it is, and its signatures, failures and runs."""

from datetime import date
from typing import Any

from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from triage.figures.completeness import completeness
from triage.figures.nights import counted_nights, outages_on, signature_totals
from triage.figures.outages import outage_states
from triage.figures.tallies import outcomes_by_run
from triage.figures.usual import compare_with_usual
from triage.figures.window import load_window
from triage.models import Project, Signature
from triage.web.access import project_view
from triage.web.filters import paged

ROWS_A_PAGE, FAILURES_A_PAGE = 50, 20


@project_view()
def night(request: HttpRequest, project: Project, day: str) -> HttpResponse:
    try:
        shown = date.fromisoformat(day)
    except ValueError:
        raise Http404 from None
    variants = list(project.nights.filter(date=shown).select_related("variant").order_by("variant__name"))
    if not variants:
        raise Http404
    view = request.GET.get("show", "")
    view = view if view in LISTS else "signatures"
    nights = counted_nights(project)
    context = {
        "section": "grid",
        "night": shown,
        "previous": nights.filter(date__lt=shown).first(),
        "next": nights.filter(date__gt=shown).last(),
        "variants": variants,
        "skips": sum(each.skips for each in variants),
        "interrupted": sum(each.interrupted for each in variants),
        "run_count": project.runs.filter(night=shown).count(),
        "failure_count": project.failures.listed().filter(night=shown).count(),
        "outages": outage_states(project, outages_on(project, [shown])),
        "show": view,
        **_summary(project, shown),
        **LISTS[view](request, project, shown),
    }
    return render(request, "triage/nights/night.html", context)


def _summary(project: Project, shown: date) -> dict[str, Any]:
    """What the inbox says of the latest night, as of this one."""
    window = load_window(project, until=shown)
    arrived = completeness(window)
    names = dict(project.variants.values_list("pk", "name"))
    missing = [
        f"{suite} ({names[variant]})" if len(names) > 1 else suite for variant, suite in arrived.missing
    ]
    return {"arrived": arrived, "missing": missing, "comparison": compare_with_usual(window, arrived)}


def _signatures(request: HttpRequest, project: Project, shown: date) -> dict[str, Any]:
    rows = paged(request, signature_totals(project, shown), ROWS_A_PAGE)
    signatures = Signature.objects.in_bulk([row["signature"] for row in rows])
    return {"rows": rows, "signatures": [(signatures[row["signature"]], row) for row in rows]}


def _failures(request: HttpRequest, project: Project, shown: date) -> dict[str, Any]:
    failures = project.failures.listed().filter(night=shown).order_by("suite", "test__name", "pk")
    if key := request.GET.get("signature", "").replace("\0", ""):
        failures = failures.of_signature(key)
    rows = paged(request, failures.to_show(), FAILURES_A_PAGE)
    return {"rows": rows, "one_signature": bool(key)}


def _runs(request: HttpRequest, project: Project, shown: date) -> dict[str, Any]:
    runs = project.runs.filter(night=shown).select_related("variant")
    worst_first = runs.alias(failed=Count("failures")).order_by("-failed", "started_at", "pk")
    rows = paged(request, worst_first, ROWS_A_PAGE)
    found = outcomes_by_run(list(rows))
    return {"rows": rows, "runs": [(run, found[run.pk]) for run in rows]}


LISTS = {"signatures": _signatures, "failures": _failures, "runs": _runs}
