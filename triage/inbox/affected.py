"""The tests that each signature has failed lately, and the earlier nights on which it was seen."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from triage.figures.nights import latest_nights
from triage.figures.selections import shares_by
from triage.models import Failure, Outage, Project, SignatureNight
from triage.models.failures import FailureQuerySet

EARLIER_NIGHTS = 200


class Affected(NamedTuple):
    test_id: int | None  # None for a failure of the run
    suite: str
    name: str = ""
    last_night: date = date.max


def affected_since(project: Project, start: date) -> dict[int, list[Affected]]:
    """By signature, without outages. The latest and most frequent come first."""
    return _affected(
        project.failures.filter(night__range=(start, project.latest_night), outage=None), "signature"
    )


def affected_by_outages(outages: Sequence[Outage]) -> dict[int, list[Affected]]:
    """By outage."""
    return _affected(Failure.objects.filter(outage__in=outages), "outage")


def _affected(failures: FailureQuerySet, by: str) -> dict[int, list[Affected]]:
    return {
        pk: [Affected(each.test_id, each.suite, each.name or "", each.last) for each in share.by_test]
        for pk, share in shares_by(by, failures).items()
    }


def failed_before(project: Project, signature_ids: Sequence[int], end: date) -> dict[int, list[bool]]:
    """For each of the nights before `end`, oldest first, whether the signature was seen outside an outage."""
    if not signature_ids:
        return {}
    nights = [night for night in latest_nights(project, EARLIER_NIGHTS) if night < end]
    rows = SignatureNight.objects.filter(signature__in=signature_ids, night__in=nights, in_outage=False)
    seen = set(rows.values_list("signature", "night").distinct())
    return {pk: [(pk, night) in seen for night in nights] for pk in signature_ids}
