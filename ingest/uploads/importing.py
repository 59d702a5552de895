"""Imports result files: the one function behind the command, the upload page and the API."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from pathlib import Path

from ingest.formats import UnreadableFile, read_paths
from triage.data.reclassifying import upgrade_and_derive
from triage.lib.errors import BadInput
from triage.lib.progress import Progress, no_progress
from triage.lib.wording import counted
from triage.models import Project
from triage.models.projects import checked_name
from triage.record import Receipt, record
from triage.reported import ReportedRun
from triage.reported.attributes import Attributes


def import_files(
    paths: Sequence[Path],
    project_name: str,
    *,
    variant: str = "",
    run_id: str = "",
    started_at: datetime | None = None,
    attributes: Attributes | None = None,
    progress: Progress = no_progress,
) -> tuple[Project, Receipt]:
    """Reads every file before it stores anything, a new project included. Raises BadInput."""
    checked_name(project_name, "project")
    if variant:
        checked_name(variant, "variant")
    parts = read_files(paths, progress)
    project = Project.objects.named_or_new(project_name)
    receipt = record(
        project,
        parts,
        variant=variant,
        run_id=run_id,
        started_at=started_at,
        attributes=attributes,
        progress=progress,
    )
    del parts  # a long history is large, and deriving needs none of it
    upgrade_and_derive(project, progress)
    return project, receipt


def read_files(paths: Sequence[Path], progress: Progress = no_progress) -> list[ReportedRun]:
    try:
        return read_paths(paths, progress=partial(progress, "Reading"))
    except UnreadableFile as error:
        raise BadInput(str(error)) from error


def parse_start(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text.strip().upper()) if text else None
    except ValueError:
        raise BadInput(f"“{text}” is not an ISO 8601 time, such as 2023-03-01T02:00:00Z.") from None


def summarise(project: Project, receipt: Receipt) -> str:
    described = counted(receipt.described_runs, "run")
    if not receipt.changed_runs:
        if receipt.described_runs:
            return f"Updated the attributes of {described}. {project} already has these results."
        return f"Nothing new: {project} already has these results."
    stored = counted(receipt.results, "result")
    if receipt.run_failures:
        stored += f" and {counted(receipt.run_failures, 'failure')} of a run"
    also = f" Updated the attributes of {described} that it already had." if receipt.described_runs else ""
    return f"Stored {stored} from {counted(receipt.changed_runs, 'run')} in {project}.{also}"
