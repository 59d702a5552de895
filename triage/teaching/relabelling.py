"""Brings failures and figures into line with what was just taught."""

from datetime import date
from typing import Any

from django.db.models import QuerySet, Sum

from triage.derive import derive
from triage.lib.wakeups import wake
from triage.models import Failure, Project, Signature, Staleness
from triage.models.bulk import in_batches
from triage.models.locks import require_lock

# Past these limits a worker derives, so the page need not wait. Every later night's results count too.
FEW_NIGHTS = 45
FEW_RESULTS = 200_000

User = Any  # whoever is signed in, or None for a command


def relabel(project: Project, failures: QuerySet[Failure]) -> None:
    """Has the next `derive` label these failures again."""
    require_lock(project.pk)
    project.nights.filter(date__in=failures.values("night")).mark(Staleness.LABELS)


def relabel_family(signature: Signature) -> None:
    """Relabels the failures of a signature and of its parts, even those that were merged elsewhere."""
    family = {each.merged_into_id or each.pk for each in with_parts(signature)}
    for ids in in_batches(family):
        relabel(signature.project, Failure.objects.filter(signature__in=ids))


def with_parts(signature: Signature) -> list[Signature]:
    """The signature and every part that was ever split off it, at any depth."""
    family, wholes = [], [signature]
    while wholes:
        family += wholes
        wholes = list(Signature.objects.filter(split_from__in=wholes).exclude(part_by=""))
    return family


def catch_up(project: Project) -> bool:
    """Derives now if that is quick, and returns True. Otherwise it leaves the work to a worker."""
    stale = set(project.nights.stale().values_list("date", flat=True))
    replayed = project.nights.filter(date__gte=min(stale, default=date.max)).aggregate(
        results=Sum("runs", default=0)
    )
    if len(stale) > FEW_NIGHTS or replayed["results"] > FEW_RESULTS:
        wake("triage.derive_project", project.pk)
        return False
    derive(project)
    return True
