"""Imports result files: the one function behind the command, the upload page and the API."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from pathlib import Path

from ingest.formats import UnreadableFile, read_paths
from ingest.models import Upload
from ingest.uploads.ledger import from_command_line, note_stored
from ingest.uploads.received import as_sent
from ingest.uploads.summary import summarise
from triage.data.catching_up import defer_deriving
from triage.data.reclassifying import upgrade_and_derive
from triage.lib.errors import BadInput
from triage.lib.progress import Progress, no_progress
from triage.models import Project
from triage.models.projects import checked_name
from triage.record import Receipt, record
from triage.reported import ReportedRun
from triage.reported.attributes import Attributes
from triage.reported.spool import spooling

__all__ = ["import_files", "parse_start", "summarise"]


@spooling()
def import_files(
    paths: Sequence[Path],
    project_name: str,
    *,
    variant: str = "",
    run_id: str = "",
    started_at: datetime | None = None,
    attributes: Attributes | None = None,
    progress: Progress = no_progress,
    upload: Upload | None = None,
    derive_later: bool = False,
    folder: Path | None = None,
) -> tuple[Project, Receipt]:
    """Reads every file before it stores anything, a new project included. Raises BadInput.

    `upload` says who sent which files. Without one, they are noted as coming from the command line.
    """
    checked_name(project_name, "project")
    if variant:
        checked_name(variant, "variant")
    parts = read_files(paths, progress, folder=folder)
    project = Project.objects.named_or_new(project_name)

    def on_stored(receipt: Receipt) -> None:
        note_stored(upload or from_command_line(paths), project, receipt)
        if derive_later:
            defer_deriving(project)

    receipt = record(
        project,
        parts,
        variant=variant,
        run_id=run_id,
        started_at=started_at,
        attributes=attributes,
        progress=progress,
        on_stored=on_stored,
    )
    del parts  # a long history is large, and deriving needs none of it
    if not derive_later:
        upgrade_and_derive(project, progress)
    return project, receipt


def read_files(
    paths: Sequence[Path],
    progress: Progress = no_progress,
    *,
    strict: bool = False,
    folder: Path | None = None,
) -> list[ReportedRun]:
    """`folder` is where sent files were saved. Warnings leave it out, as it means nothing to the sender."""
    try:
        parts = read_paths(paths, progress=partial(progress, "Reading"), strict=strict)
    except UnreadableFile as error:
        raise BadInput(str(error)) from error
    if folder:
        for part in parts:
            part.warnings = [as_sent(warning, folder) for warning in part.warnings]
    return parts


def parse_start(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text.strip().upper()) if text else None
    except ValueError:
        raise BadInput(f"“{text}” is not an ISO 8601 time, such as 2023-03-01T02:00:00Z.") from None
