"""One run: where it came from, its failures, and what it skipped."""

from collections import defaultdict
from typing import Any

from django.db.models import Case, F, When
from django.db.models.functions import Left
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from triage.figures.comparison import Side
from triage.figures.tallies import outcomes_by_run
from triage.models import Project, Run
from triage.reported.outcomes import Outcome
from triage.web.access import project_view
from triage.web.filters import paged
from triage.web.rates.recent import LONGEST_REASON

FAILURES_A_PAGE, RESULTS_A_PAGE = 20, 50
MOST_REASONS = 10


@project_view()
def run(request: HttpRequest, project: Project, run_id: int) -> HttpResponse:
    shown = get_object_or_404(project.runs.select_related("variant"), pk=run_id)
    tally = outcomes_by_run([shown])[shown.pk]
    wanted = request.GET.get("show", "")
    outcome = next((each for each in Outcome if each.name.lower() == wanted), None)
    # A run with no failure opens on its results.
    if outcome or wanted == "all" or not (tally.rate.failures or tally.run_failures):
        listing = _results(request, shown, outcome) | {"show": wanted if outcome else "all"}
    else:
        listing = _failures(request, shown) | {"show": "failures"}
    context = {"section": "grid", "run": shown, "tally": tally, "reasons": _skip_reasons(shown)}
    context["attributes"] = shown.known_attributes.items()
    return render(request, "triage/nights/run.html", context | listing)


def _failures(request: HttpRequest, shown: Run) -> dict[str, Any]:
    """Those of the run itself first."""
    failures = shown.failures.listed().order_by(F("test__name").asc(nulls_first=True), "suite", "pk")
    return {"rows": paged(request, failures.to_show(), FAILURES_A_PAGE)}


def _results(request: HttpRequest, shown: Run, outcome: Outcome | None) -> dict[str, Any]:
    results = shown.results.filter(outcome=outcome) if outcome else shown.results.all()
    listed = results.select_related("test", "series", "failure__signature").annotate(
        reason=Case(When(outcome=Outcome.SKIPPED, then=Left("message__text", LONGEST_REASON)))
    )
    rows = paged(request, listed.order_by("test__suite", "test__name"), RESULTS_A_PAGE)
    sides = [(result, Side(Outcome(result.outcome), getattr(result, "failure", None))) for result in rows]
    return {"rows": rows, "results": sides}


def _skip_reasons(shown: Run) -> list[tuple[str, list[tuple[int, str]]]]:
    """The commonest, each with the ids and names of its tests."""
    skipped = shown.results.filter(outcome=Outcome.SKIPPED).order_by("test__name")
    tests = defaultdict(list)
    for reason, test, name in skipped.values_list(
        Left("message__text", LONGEST_REASON), "series__test", "test__name"
    ):
        tests[reason or ""].append((test, name))
    return sorted(tests.items(), key=lambda item: -len(item[1]))[:MOST_REASONS]
