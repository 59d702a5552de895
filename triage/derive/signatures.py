"""Keeps each signature's dates, size and label in step with its failures."""

from collections import Counter, defaultdict
from datetime import date, timedelta

from django.db.models import Count, F, Max, Min, Sum

from triage.derive.changes import PendingChanges
from triage.models import Failure, Project, Signature, SignatureNight
from triage.models.bulk import in_batches, update_rows

# The cause comes from a signature's last weeks, so that the work does not grow with its history.
RECENT = timedelta(days=30)


def refresh_signatures(project: Project, changes: PendingChanges) -> None:
    for ids in in_batches(changes.signature_ids):
        Signature.objects.filter(pk__in=ids).update(first_seen=None, last_seen=None, failure_count=0)
        by_signature = defaultdict(list)
        for pk, *share in (
            SignatureNight.objects.filter(signature__in=ids, night__lte=project.counted_until)
            .values_list("signature", "category")
            .annotate(count=Sum(F("failures") + F("run_failures")), first=Min("night"), last=Max("night"))
        ):
            by_signature[pk].append(share)
        rows, commonest = [], {}
        for pk, shares in by_signature.items():
            categories, counts, firsts, lasts = zip(*shares, strict=True)
            # Of equals the later wins, and then the name: never the order of arrival.
            _, last, category = max(zip(counts, lasts, categories, strict=True))
            commonest[pk] = (category, last - RECENT)
            rows.append((min(firsts), max(lasts), sum(counts), category, pk))
        update_rows(Signature, ["first_seen", "last_seen", "failure_count", "category"], rows)
        if commonest:
            _refresh_causes(commonest, project.counted_until)


def _refresh_causes(commonest: dict[int, tuple[str, date]], until: date) -> None:
    """Takes each signature's category, and the night from which its failures count."""
    causes: dict[int, Counter[str]] = defaultdict(Counter)
    earliest = min(since for _, since in commonest.values())
    for pk, night, category, cause, count in (
        Failure.objects.listed()
        .filter(signature__in=commonest, night__range=(earliest, until))
        .values_list("signature", "night", "category", "cause")
        .annotate(Count("pk"))
    ):
        wanted, since = commonest[pk]
        if night >= since and category == wanted:
            causes[pk][cause] += count
    update_rows(Signature, ["cause"], [(_commonest(tally), pk) for pk, tally in causes.items()])


def _commonest(tally: Counter[str]) -> str:
    return min(tally, key=lambda value: (-tally[value], value))
