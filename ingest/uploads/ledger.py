"""The record of who sent which files, and of what became of them."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from django.utils import timezone

from ingest.models import Upload, UploadPart
from ingest.uploads.summary import summarise
from triage.classify.secrets import mask_name
from triage.models import Project
from triage.models.bulk import id_list, insert_rows
from triage.record import Receipt
from triage.record.removal import Removal, remove_deliveries
from triage.record.text import storable


def sent_now(road: Upload.Road, sender: str, files: Iterable[str | None], **fields: Any) -> Upload:
    """Not saved yet."""
    names = [mask_name(storable(name or "upload")) for name in files]
    return Upload(road=road, sender=storable(sender), sent_at=timezone.now(), files=names, **fields)


def from_command_line(paths: Sequence[Path]) -> Upload:
    names = (path.name or path.resolve().name for path in paths)
    return sent_now(Upload.Road.COMMAND, os.environ.get("USER", ""), names)


def note_stored(upload: Upload, project: Project, receipt: Receipt) -> None:
    """Call it in the transaction that stores the results, so that none is stored without its upload."""
    if upload.summary:
        return  # a worker had got this far when it died
    upload.project, upload.summary = project, summarise(project, receipt)
    upload.warnings = list(map(storable, receipt.warnings))
    if upload.pk:  # the other columns hold a worker's lease
        upload.save(update_fields=["project", "summary", "warnings"])
    else:
        upload.project_name, upload.next_attempt_at = project.name, None
        upload.save()

    held = {each.pk: each.run_id for each in receipt.new_deliveries}
    if held:  # a mere repeat holds nothing, or an upload that was sent twice could not be removed
        known = UploadPart.objects.filter(delivery__in=id_list(each.pk for each in receipt.known_deliveries))
        held |= dict(known.values_list("delivery", "run"))
    other_runs = {run.pk for run in receipt.runs} - set(held.values())
    with_deliveries = [(upload.pk, run, delivery) for delivery, run in held.items()]
    without = [(upload.pk, run, None) for run in other_runs]
    insert_rows(UploadPart, ["upload_id", "run_id", "delivery_id"], [*with_deliveries, *without])


def remove_upload(project: Project, upload: Upload, by: str) -> Removal:
    """Removes what only this upload brought. Its row stays, as the record of who did what."""
    with project.locked():
        removal = remove_deliveries(project, upload.own_deliveries)
        upload.parts.all().delete()
        Upload.objects.filter(pk=upload.pk, removed_at=None).update(removed_at=timezone.now(), removed_by=by)
    return removal
