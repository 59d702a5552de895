"""Classifies stored messages again with the present rules. Workers do this after an upgrade."""

from collections import defaultdict
from collections.abc import Iterator

from django.db.models import QuerySet
from django.utils import timezone

from triage.classify import RULES_VERSION, SIGNATURE_VERSION
from triage.classify.signatures import KEY_PREFIX
from triage.data.carried_decisions import measure_snoozes_again
from triage.data.remasking import mask_again
from triage.data.retention import fields_without_logs
from triage.data.signature_upgrade import Rekeyed, SignatureUpgrade
from triage.derive import derive
from triage.lib.progress import Progress, no_progress
from triage.models import Message, Project, Reclassification
from triage.models.bulk import IN_LIST_SIZE, in_batches
from triage.models.jobs import leased
from triage.record.messages import classified_fields
from triage.teaching.relabelling import relabel

VERSION = f"{SIGNATURE_VERSION}-{RULES_VERSION}"


def due_reclassifications() -> list[int]:
    """Makes one due for each project that has not been through this version, and returns all that are."""
    done = Reclassification.objects.filter(version=VERSION).values("project")
    for project in Project.objects.exclude(pk__in=done):
        fresh = {"version": VERSION, "next_attempt_at": timezone.now(), "attempts": 0}
        Reclassification.objects.update_or_create(project=project, defaults=fresh)
    return list(Reclassification.objects.due().values_list("pk", flat=True))


def run_reclassification(pk: int) -> None:
    with leased(Reclassification.objects.filter(version=VERSION), pk) as lease:
        if lease:
            reclassify_messages(lease.row.project)
            derive(lease.row.project)
            lease.update(next_attempt_at=None)


def awaits_upgrade(project: Project) -> bool:
    """Deriving new results before the stored ones are reclassified would show old signatures as new."""
    done = Reclassification.objects.filter(project=project, version=VERSION, next_attempt_at=None)
    return not done.exists() and _outdated(project).exists()


def upgrade_and_derive(project: Project, progress: Progress = no_progress) -> None:
    """For a caller that needs the figures now, and may have no worker to wait for."""
    if awaits_upgrade(project):
        reclassify_messages(project, progress)
        done = {"version": VERSION, "next_attempt_at": None}
        Reclassification.objects.update_or_create(project=project, defaults=done)
    derive(project, progress)


def reclassify_messages(project: Project, progress: Progress = no_progress) -> None:
    """Masks them first. Each batch is its own transaction, so a killed worker loses at most one."""
    mask_again(project)
    by_key = defaultdict(list)
    for pk, key in _outdated(project).values_list("pk", "signature_key"):
        by_key[key].append(pk)
    if not by_key:
        return
    upgrade = SignatureUpgrade(project)
    batches = list(
        _batches([by_key[key] for key in sorted(by_key, key=lambda key: (-upgrade.size(key), key))])
    )
    for done, batch in enumerate(batches, start=1):
        _reclassify(project, batch, upgrade)
        progress("Classifying", done, len(batches))
    measure_snoozes_again(project, upgrade.joined_keys)


def _outdated(project: Project) -> QuerySet[Message]:
    return project.messages.exclude(rules_version=RULES_VERSION, signature_key__startswith=KEY_PREFIX)


def _batches(groups: list[list[int]]) -> Iterator[list[int]]:
    """Keeps a signature's messages in one batch, because its new key depends on all of them."""
    batch: list[int] = []
    for group in groups:
        batch += group
        if len(batch) >= IN_LIST_SIZE:
            yield batch
            batch = []
    if batch:
        yield batch


def _reclassify(project: Project, message_ids: list[int], upgrade: SignatureUpgrade) -> None:
    fields = {
        pk: classified_fields(text)
        for ids in in_batches(message_ids)
        for pk, text in Message.objects.filter(pk__in=ids, log_dropped=False).values_list("pk", "text")
    }
    with project.locked():
        fields |= fields_without_logs(message_ids, fields)
        rekeyed = [
            Rekeyed(pk, old_key, fields[pk]["signature_key"], fields[pk]["title"])
            for ids in in_batches(message_ids)  # again, as another process may have done some meanwhile
            for pk, old_key in _outdated(project).filter(pk__in=ids).values_list("pk", "signature_key")
        ]
        upgrade.rekey(rekeyed)
        for each in rekeyed:
            Message.objects.filter(pk=each.message_id).update(**fields[each.message_id])
        for ids in in_batches(message_ids):
            relabel(project, project.failures.filter(message__in=ids))
