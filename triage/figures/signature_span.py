"""The stretch of history that a signature's page shows. It ends soon after the signature was last seen."""

from dataclasses import dataclass
from datetime import date

from triage.figures.nights import counted_nights, latest_nights, nights_after
from triage.lib.dates import add_months, month_of
from triage.models import Project, Signature

NIGHTS, NIGHTS_AFTER, MONTHS = 90, 21, 24
# A larger signature opens on its nights, so that its page does not slow down as history grows.
MOST_FAILURES_BY_MONTH = 2000


@dataclass(frozen=True)
class SignatureSpan:
    nights: list[date]  # the latest with data, oldest first
    first: date
    by_month: bool

    @property
    def last(self) -> date:
        return self.nights[-1]

    @property
    def bounds(self) -> tuple[date, date]:
        return self.first, self.last


def span_of(project: Project, signature: Signature, view: str) -> SignatureSpan | None:
    """`view` is "nights" or "months". Otherwise a signature that is older than its nights gets months."""
    if not (signature.first_seen and signature.last_seen):
        return None
    after = nights_after(project, signature.last_seen, NIGHTS_AFTER)
    before = latest_nights(project, NIGHTS - len(after), signature.last_seen)
    nights = [*sorted({*before, signature.last_seen}), *after]
    is_old = signature.first_seen < nights[0] and signature.failure_count <= MOST_FAILURES_BY_MONTH
    if view == "months" or (is_old and view != "nights"):
        start = max(add_months(month_of(signature.first_seen), -2), add_months(nights[-1], 1 - MONTHS))
        first_with_data = counted_nights(project, date__gte=start).last()
        return SignatureSpan(nights, month_of(first_with_data or start), by_month=True)
    return SignatureSpan(nights, nights[0], by_month=False)
