"""A signature's page."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.core.paginator import Paginator
from django.db.models import F, Q, Sum
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from triage.classify import Category
from triage.figures.endings import forerunners, signature_endings
from triage.figures.nights import latest_nights
from triage.figures.outages import OutageStatus, outage_states, outages_of
from triage.figures.rhythm import rhythm_of
from triage.figures.signature_history import history_of
from triage.figures.signature_span import SignatureSpan, span_of
from triage.figures.signature_tests import SeriesFailures, failures_by_series, other_signatures, with_results
from triage.findings import timeout_findings
from triage.findings.waits import Reading
from triage.models import Correction, Merge, Project, Signature, Split, Test
from triage.stats.stopping import NIGHTS_BEFORE
from triage.teaching.explain import describe_rule_id
from triage.teaching.merging import dimensions_left
from triage.teaching.suggestions import rule_text
from triage.web.access import project_view
from triage.web.failures.selection import FailureSelection
from triage.web.filters import paged
from triage.web.signatures.history import entries
from triage.web.signatures.sample import sample_of
from triage.web.signatures.trend import cell_urls, trend_chart

MOST_FORERUNNERS = 2
TESTS_A_PAGE, PARTS_A_PAGE, MOST_OVERRIDES, MOST_RULES, MOST_OUTAGES = 12, 50, 10, 3, 3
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


def _failures(request: HttpRequest, signature: Signature, span: SignatureSpan) -> dict[str, Any]:
    by_series = failures_by_series(signature, span)
    rows = paged(request, by_series, TESTS_A_PAGE)
    outages = outage_states(signature.project, outages_of(signature)[:MOST_OUTAGES])
    # The page leads with an outage if its last failures were in one.
    in_outage = signature.nights.filter(night=F("signature__last_seen"), in_outage=True).exists()
    outage = outages[0] if outages and in_outage else None
    ending = signature_endings(signature.project, [signature]).get(signature.pk)
    sample, trend = sample_of(signature), history_of(signature, span, (each.series_id for each in by_series))
    urls = cell_urls(trend, signature)
    totals = signature.nights.filter(night__range=span.bounds)
    suites = list(totals.values("suite").annotate(of_runs=Sum("run_failures"), time=Sum("seconds")))
    return {
        "span": span,
        "rows": rows,
        "affected": with_results(signature, span, list(rows)),
        "other_signatures": other_signatures(signature, span, list(rows)),
        "test_count": len({each.test_id for each in by_series}),
        "suites": suites,
        "run_failures": sum(suite["of_runs"] for suite in suites),
        "seconds": sum(suite["time"] for suite in suites),
        "outage": outage,
        "earlier_outages": [each for each in outages if each != outage],
        "ending": ending,
        "rhythm": rhythm_of(span.nights),
        "is_over": outage.status == OutageStatus.OVER if outage else ending and ending.stopped,
        "forerunners": forerunners(signature, span.first)[:MOST_FORERUNNERS],
        "limit": _limit_advice(signature, span, sample.limit_seconds) if sample.limit_seconds else "",
        "spread": _spread(signature, by_series),
        "trend": trend,
        "figure": trend_chart(trend, signature.category, urls),
        "trend_rows": [
            (
                period,
                [(rate, urls.get((period, name))) for name, rate in zip(trend.variants, rates, strict=True)],
            )
            for period, rates in trend.rows
        ],
        "all_failures": FailureSelection(signature.project, signature=signature).url,
        "rule_text": rule_text(sample.examples),
        "sample": sample,
        "deciders": [(describe_rule_id(rule), count) for rule, count in sample.rules.most_common(MOST_RULES)],
    }


def _limit_advice(signature: Signature, span: SignatureSpan, limit: float) -> str:
    """What the timeouts page says of this limit, if the passes make it clear."""
    first = latest_nights(signature.project, NIGHTS_BEFORE, signature.last_seen)[0]
    findings = timeout_findings(signature.project, first, span.last, Q(signature=signature))
    return next(
        (each.advice for each in findings if each.limit == limit and each.reading is not Reading.UNCLEAR), ""
    )


def _spread(signature: Signature, by_series: Sequence[SeriesFailures]) -> dict[str, Any] | None:
    """Set if it began in one test alone, and reached others later."""
    reached = {}
    for each in sorted(by_series, key=lambda each: each.first, reverse=True):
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
