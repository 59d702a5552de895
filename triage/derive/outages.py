"""Keeps the Outage rows, and which failures belong to each."""

from collections.abc import Mapping
from datetime import date

from django.db.models import Count, Exists, Max, OuterRef, Q

from triage.models import Failure, Outage, Project
from triage.models.bulk import update_rows
from triage.models.figures import IN_TOTALS
from triage.stats.outages import ANY_SIGNATURE, OpenOutage


def assign_failures(project: Project, night: date, owners: Mapping[int, OpenOutage]) -> bool:
    """`owners` gives the outage of each result that is in one. Returns whether any failure joined or left."""
    columns = ("pk", "result", "outage", "signature", "message__signature_key")
    failures = project.failures.filter(night=night).values_list(*columns, named=True)
    signature_of = {failure.result: failure.signature for failure in failures}
    ids: dict[str, int] = {}  # of tonight's outages, by the classifier's key
    for result_id, owner in owners.items():
        if owner.signature not in ids:
            ids[owner.signature] = _found_again_or_new(project, owner, signature_of[result_id]).pk
    moved = []
    for pk, result_id, outage_id, _, key in failures:
        if result_id:
            wanted = ids[owners[result_id].signature] if result_id in owners else None
        else:  # a build that the same cause stopped before its first test is part of the same outage
            wanted = ids.get(key, ids.get(ANY_SIGNATURE))
        if wanted != outage_id:
            moved.append((wanted, pk))
    update_rows(Failure, ["outage_id"], moved)
    project.outages.filter(pk__in=ids.values(), last_night__lt=night).update(last_night=night)
    return bool(moved)


def recount_outages(project: Project, after: date) -> None:
    """Recounts the outages that last had failures after this night, and drops any that have none left."""
    for outage in project.outages.filter(last_night__gt=after):
        totals = outage.failures.aggregate(
            last_night=Max("night"),
            test_count=Count("test", distinct=True, filter=IN_TOTALS),
            failure_count=Count("pk", filter=IN_TOTALS),
            signature_count=Count("signature", distinct=True),
        )
        if totals["last_night"]:
            project.outages.filter(pk=outage.pk).update(signature=_main_signature(outage), **totals)
        else:
            outage.delete()


def stored_outage(project: Project, found: OpenOutage) -> Outage:
    return project.outages.get(key=found.signature, first_night=date.fromordinal(found.first_night))


def _found_again_or_new(project: Project, found: OpenOutage, signature_id: int) -> Outage:
    """An outage that is found again keeps its id."""
    first_night = date.fromordinal(found.first_night)
    defaults = {"signature_id": signature_id, "last_night": first_night, "test_count": 0, "failure_count": 0}
    return project.outages.get_or_create(key=found.signature, first_night=first_night, defaults=defaults)[0]


def _main_signature(outage: Outage) -> int:
    """The one that has most of the failures by which it was found."""
    failures = outage.failures.all()
    own = Q(message__signature_key=outage.key)
    if outage.is_scattered:
        # A new signature has no ticket or snooze that would hide the outage's row. Taking it from the
        # first night keeps it the same afterwards.
        failures = failures.filter(night=outage.first_night)
        own = ~Q(
            Exists(Failure.objects.filter(signature=OuterRef("signature"), night__lt=outage.first_night))
        )
    shares = failures.values("signature").annotate(own=Count("pk", filter=own), every=Count("pk"))
    return int(shares.order_by("-own", "-every", "signature__title", "signature__key")[0]["signature"])
