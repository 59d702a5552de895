"""A test's latest results, and why it was skipped."""

from datetime import date
from typing import NamedTuple

from django.db.models import Count, Max
from django.db.models.functions import Left

from triage.figures.months import MonthRange
from triage.models import Result, Series
from triage.reported.outcomes import Outcome
from triage.web.marks import Mark, marks_of

STRIP_LENGTH = 45
MOST_SKIP_REASONS = 5
LONGEST_REASON = 600


class SkipReason(NamedTuple):
    text: str | None
    skips: int
    last: date


def recent_marks(series: Series) -> list[Mark]:
    """Oldest first."""
    latest = series.results.filter(night__lte=series.project.counted_until).order_by(
        "-night", "-run__started_at", "-pk"
    )[:STRIP_LENGTH]
    return marks_of(latest)[::-1]


def skip_reasons(series: list[Series], span: MonthRange) -> list[SkipReason]:
    skipped = Result.objects.filter(series__in=series, night__range=span.nights, outcome=Outcome.SKIPPED)
    reasons = skipped.values_list(Left("message__text", LONGEST_REASON)).annotate(
        Count("pk"), last=Max("night")
    )
    return [SkipReason(*row) for row in reasons.order_by("-last")[:MOST_SKIP_REASONS]]
