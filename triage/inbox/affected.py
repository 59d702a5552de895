"""The tests that each signature has failed lately, and the earlier nights on which it was seen."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from django.db.models import Count, Max, QuerySet

from triage.figures.events import break_nights
from triage.figures.nights import latest_nights
from triage.models import Failure, Outage, Project, SignatureNight
from triage.models.bulk import DAY

EARLIER_NIGHTS = 200
# A broken test's one odd failure does not make that signature what broke it.
FAILURES_TO_BLAME = 2


@dataclass(slots=True)
class Affected:
    test_id: int | None  # None for a failure of the run
    suite: str
    name: str = ""
    last_night: date = date.max
    failures: int = 0
    broke_on: list[date] = field(default_factory=list)  # in each variant where it had worked and is broken


def affected_since(project: Project, start: date) -> dict[int, list[Affected]]:
    """By signature, without outages. The latest and most frequent come first."""
    failures = project.failures.listed().filter(night__range=(start, project.latest_night), outage=None)
    return _affected(failures, "signature", break_nights(project))


def affected_by_outages(
    project: Project, outages: Sequence[Outage], start: date
) -> dict[int, list[Affected]]:
    """By outage."""
    return _affected(project.failures.listed().filter(outage__in=outages, night__gte=start), "outage", {})


def _affected(
    failures: QuerySet[Failure], by: str, broke_on: Mapping[int, date]
) -> dict[int, list[Affected]]:
    rows = (
        failures.values_list(by, "test", "suite", "test__name", "series")
        .annotate(last=Max(DAY), count=Count("*"))
        .order_by("-last", "-count", "suite", "test__name")
    )
    found: dict[int, dict[tuple[int | None, str], Affected]] = defaultdict(dict)
    for pk, test, suite, name, series, last, count in rows:
        each = found[pk].setdefault(
            (test, suite), Affected(test, suite, name or "", date.fromisoformat(last))
        )
        each.failures += count
        if series in broke_on and count >= FAILURES_TO_BLAME:
            each.broke_on.append(broke_on[series])
    return defaultdict(list, {pk: list(tests.values()) for pk, tests in found.items()})


def failed_before(project: Project, signature_ids: Sequence[int], end: date) -> dict[int, list[bool]]:
    """For each of the nights before `end`, oldest first, whether the signature was seen outside an outage."""
    if not signature_ids:
        return {}
    nights = [night for night in latest_nights(project, EARLIER_NIGHTS) if night < end]
    rows = SignatureNight.objects.filter(signature__in=signature_ids, night__in=nights, in_outage=False)
    seen = set(rows.values_list("signature", "night").distinct())
    return {pk: [(pk, night) in seen for night in nights] for pk in signature_ids}
