"""Imports an upload, and tells its page how far that has got."""

import shutil
from pathlib import Path
from time import monotonic

from ingest.models import Upload
from ingest.uploads.importing import import_files, parse_start
from ingest.uploads.received import saved_files
from triage.lib.errors import BadInput
from triage.lib.progress import Progress
from triage.models.jobs import leased

MAX_ATTEMPTS = 3
SECONDS_BETWEEN_NOTES = 0.5


def process_upload(upload_id: int) -> None:
    with leased(Upload.objects.all(), upload_id) as lease:
        if not lease:
            return
        upload = lease.row
        try:
            _import(upload)
            outcome = {}
        except BadInput as error:
            outcome = {"error": str(error)}
        if lease.update(next_attempt_at=None, **outcome):
            shutil.rmtree(upload.folder, ignore_errors=True)
            _note(upload).unlink(missing_ok=True)


def progress_of(upload: Upload) -> tuple[str, str]:
    """The present step and its percentage."""
    try:
        percentage, _, step = _note(upload).read_text().partition(" ")
    except FileNotFoundError:
        return "Waiting for a worker", ""
    return step or "Working", percentage


def _import(upload: Upload) -> None:
    if upload.attempts > MAX_ATTEMPTS or not upload.folder.is_dir():
        raise BadInput("The worker could not finish these files. Its log has the reason.")
    with saved_files(upload.folder) as paths:
        import_files(
            paths,
            upload.project.name if upload.project else upload.project_name,
            variant=upload.variant,
            run_id=upload.run_id,
            started_at=parse_start(upload.started_at),
            progress=_noting_progress(upload),
            upload=upload,
            folder=upload.folder,
        )


def _noting_progress(upload: Upload) -> Progress:
    noted_at = 0.0

    def note(step: str, done: int, total: int) -> None:
        nonlocal noted_at
        if total and monotonic() - noted_at > SECONDS_BETWEEN_NOTES:
            _note(upload).write_text(f"{100 * done // total} {step}")
            noted_at = monotonic()

    return note


def _note(upload: Upload) -> Path:
    # Progress goes in a file, as pages cannot see what the import's open transaction writes.
    return upload.folder.with_suffix(".progress")
