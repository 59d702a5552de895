"""A signature's page."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Q, Sum
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from triage.classify import Category
from triage.models import Correction, Merge, Project, Signature, Split, Test
from triage.teaching.explain import describe_rule_id
from triage.teaching.merging import dimensions_left
from triage.web.access import project_view
from triage.web.signatures.affected import Strikes, other_ways, strikes_of, with_results
from triage.web.signatures.ending import ending_of, trials_of
from triage.web.signatures.history import entries
from triage.web.signatures.pace import judge_limit
from triage.web.signatures.sample import sample_of
from triage.web.signatures.span import Span, span_of
from triage.web.signatures.trend import trend_chart, trend_of

TESTS_A_PAGE, PARTS_A_PAGE, MOST_OVERRIDES, MOST_RULES = 12, 50, 10, 3
# Tests that it reached this much later than its first count as a spread.
SPREAD_AFTER = timedelta(days=14)
CAUSE_PAGES = {
    Category.CAPACITY: ("capacity", "All capacity failures"),
    Category.PLAN_DRIFT: ("drift", "All plan drift"),
    Category.TIMEOUT: ("timeouts", "Compare with the limit"),
    Category.UNKNOWN: ("unknown", "All unknown failures"),
}


def find_signature(project: Project, key: str) -> Signature:
    if not key.isprintable():
        raise Http404
    return get_object_or_404(project.signatures.select_related("merged_into", "split_from"), key=key)


@project_view()
def signature(request: HttpRequest, project: Project, key: str) -> HttpResponse:
    found = find_signature(project, key)
    if found.merged_into:
        return redirect("signature", project.slug, found.merged_into.key)
    split = Split.objects.live().filter(signature=found).first()
    parts = found.parts.filter(merged_into=None, failure_count__gt=0).order_by("-failure_count", "key")
    context: dict[str, Any] = {
        "section": "inbox",
        "signature": found,
        "cause_page": CAUSE_PAGES.get(Category(found.category)),
        "split": split,
        "parts": Paginator(parts, PARTS_A_PAGE).get_page(request.GET.get("parts")),
        "can_split": bool(dimensions_left(found)),
        "former_keys": found.merged.filter(split_from=None)
        .exclude(replaced_by=None)
        .values_list("key", flat=True),
        "overrides": _overrides(project, found),
    }
    if span := span_of(project, found, request.GET.get("by", "")):
        context |= _failures(request, found, span)
    return render(request, "triage/signatures/signature.html", context)


def _failures(request: HttpRequest, signature: Signature, span: Span) -> dict[str, Any]:
    strikes = strikes_of(signature, span)
    rows = Paginator(strikes, TESTS_A_PAGE).get_page(request.GET.get("page"))
    outages = list(signature.outages.order_by("-last_night")[:3])
    outage = outages[0] if outages and outages[0].last_night == signature.last_seen else None
    sample, trend = sample_of(signature), trend_of(signature, span)
    trials = trials_of(signature, span, strikes)
    ending = ending_of(trials, in_outage=bool(outage))
    stopped_after = signature.last_seen if ending.stopped else None
    totals = signature.nights.filter(night__range=span.bounds)
    suites = list(totals.values("suite").annotate(of_runs=Sum("run_failures"), time=Sum("seconds")))
    return {
        "span": span,
        "rows": rows,
        "struck": with_results(signature, span, list(rows)),
        "other_ways": other_ways(signature, span, list(rows)),
        "test_count": len({each.test_id for each in strikes}),
        "suites": suites,
        "run_failures": sum(suite["of_runs"] for suite in suites),
        "seconds": sum(suite["time"] for suite in suites),
        "outage": outage,
        "earlier_outages": [each for each in outages if each != outage],
        "ending": ending,
        "limit": judge_limit(trials, sample.limit_seconds, stopped_after) if sample.limit_seconds else None,
        "spread": _spread(signature, strikes),
        "trend": trend,
        "figure": trend_chart(trend, signature.category),
        "sample": sample,
        "deciders": [(describe_rule_id(rule), count) for rule, count in sample.rules.most_common(MOST_RULES)],
    }


def _spread(signature: Signature, strikes: Sequence[Strikes]) -> dict[str, Any] | None:
    """Set if it began in one test alone, and reached others later."""
    reached = {}
    for each in sorted(strikes, key=lambda each: each.first, reverse=True):
        reached[each.test_id] = each.first
    order = sorted(reached, key=reached.__getitem__)
    if len(order) < 2 or reached[order[0]] != signature.first_seen:
        return None
    if reached[order[1]] - reached[order[0]] < SPREAD_AFTER:
        return None
    return {"origin": Test.objects.get(pk=order[0]), "others": len(order) - 1, "since": reached[order[1]]}


def _overrides(project: Project, signature: Signature) -> list[Any]:
    own = Q(signature=signature) | Q(signature__merged_into=signature)
    if signature.part_by:
        own |= Q(signature=signature.split_from_id)
    return entries(project, {Correction: own, Merge: own | Q(target=signature), Split: own}, MOST_OVERRIDES)
