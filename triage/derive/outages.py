"""Keeps the Outage rows, and which failures belong to each."""

from collections.abc import Iterable
from datetime import date

from django.db.models import Count, Max, Q

from triage.derive.night_reader import StoredNight
from triage.models import Failure, Outage, Project
from triage.models.bulk import update_rows
from triage.stats.outages import OpenOutage


def assign_failures(project: Project, night: StoredNight, owners: Iterable[OpenOutage | None]) -> bool:
    """Returns whether any failure joined or left an outage."""
    ids: dict[str, int] = {}  # of tonight's outages, by signature
    wanted = []
    for failure, owner in zip(night.failures, owners, strict=True):
        if owner and owner.signature not in ids:
            ids[owner.signature] = stored_outage(project, owner).pk
        wanted.append((failure, ids[owner.signature] if owner else None))
    # A build that the same cause stopped before its first test is part of the same outage.
    wanted += [(failure, ids.get(failure.signature)) for failure in night.run_failures]

    moved = [(outage_id, failure.pk) for failure, outage_id in wanted if failure.outage_id != outage_id]
    update_rows(Failure, ["outage_id"], moved)
    if ids:
        project.outages.filter(pk__in=ids.values(), last_night__lt=night.results.night).update(
            last_night=night.results.night
        )
    return bool(moved)


def recount_outages(project: Project, after: date) -> None:
    """Recounts the outages that last had failures after this night, and drops any that have none left."""
    for outage in project.outages.filter(last_night__gt=after):
        listed = Q(inherited=False)
        totals = outage.failures.aggregate(
            last_night=Max("night"),
            test_count=Count("test", distinct=True, filter=listed),
            failure_count=Count("pk", filter=listed),
        )
        if totals["last_night"]:
            project.outages.filter(pk=outage.pk).update(**totals)
        else:
            outage.delete()


def stored_outage(project: Project, found: OpenOutage) -> Outage:
    """An outage that is found again keeps its id."""
    first_night = date.fromordinal(found.first_night)
    return project.outages.get_or_create(
        signature=project.signatures.get(key=found.signature),
        first_night=first_night,
        defaults={"last_night": first_night, "test_count": 0, "failure_count": 0},
    )[0]
