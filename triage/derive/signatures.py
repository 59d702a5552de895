"""Keeps each signature's dates and size in step with its failures."""

from django.db.models import F, Max, Min, Sum

from triage.derive.changes import Changes
from triage.models import Project, Signature, SignatureNight
from triage.models.bulk import in_batches, update_rows


def refresh_signatures(project: Project, changes: Changes) -> None:
    for ids in in_batches(changes.signature_ids):
        Signature.objects.filter(pk__in=ids).update(first_seen=None, last_seen=None, failure_count=0)
        totals = (
            SignatureNight.objects.filter(signature__in=ids)
            .values("signature")
            .annotate(first=Min("night"), last=Max("night"), count=Sum(F("failures") + F("run_failures")))
            .values_list("first", "last", "count", "signature")
        )
        update_rows(Signature, ["first_seen", "last_seen", "failure_count"], totals)
