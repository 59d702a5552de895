"""Checks result files: the functions behind the command, the page and the API."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files.uploadedfile import UploadedFile

from ingest.uploads.importing import read_files
from ingest.uploads.received import save_files, saved_files
from triage.checks import Check, check_results
from triage.models import Project


def check_files(project: Project, paths: Sequence[Path], variant: str, folder: Path | None = None) -> Check:
    return check_results(project, read_files(paths, strict=True, folder=folder), variant)


def check_sent_files(project: Project, files: Iterable[UploadedFile], variant: str) -> Check:
    with TemporaryDirectory() as folder:
        save_files(files, Path(folder))
        with saved_files(Path(folder)) as paths:
            return check_files(project, paths, variant, Path(folder))
