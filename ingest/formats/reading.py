"""Reads files, folders and streams."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import BinaryIO

from ingest.formats.errors import NoResults
from triage.reported import ReportedRun


def read_paths(
    paths: Sequence[Path], *, progress: Callable[[int, int], None] | None = None
) -> list[ReportedRun]:
    runs = []
    for path in paths:
        with path.open("rb") as stream:
            runs += read_stream(stream, str(path))
    return runs


def read_stream(stream: BinaryIO, name: str) -> list[ReportedRun]:
    raise NoResults(f"{name}: no format is registered")
