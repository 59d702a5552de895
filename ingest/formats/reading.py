"""One delivery of files, folders and archives, read whole or refused whole."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from ingest.formats import limits
from ingest.formats.errors import EmptyReport, LimitExceeded, NoResults, UnreadableFile, UnsupportedReport
from ingest.formats.overlap import drop_overlap
from ingest.formats.registry import PREFERENCE, TABLES, read_file
from ingest.formats.statuses import any_failed
from ingest.formats.unpacking import PlainFile, Unpacker, is_clutter, naming
from triage.lib.wording import counted, plural
from triage.reported import ReportedRun
from triage.reported.attributes import add_attributes

_FILES_TO_NAME = 5


def read_paths(
    paths: Sequence[Path], *, progress: Callable[[int, int], None] | None = None, strict: bool = False
) -> list[ReportedRun]:
    """The runs in files, folders and archives. `progress` is called with the bytes done and in all.

    `strict` refuses every unreadable report that has failures, even if the run is red without it.
    """
    sizes = {}
    for path in paths:
        with naming(str(path)):
            sizes[path] = {file: file.stat().st_size for file in _files_in(path)}
    total = sum(size for files in sizes.values() for size in files.values())
    report = progress or (lambda done, total: None)
    delivery, done = _Delivery(), 0
    for path, files in sizes.items():
        for file, size in files.items():

            def on_position(position: int, before: int = done) -> None:
                report(before + position, total)

            with naming(str(file)), file.open("rb") as stream:
                delivery.add(stream, str(file), on_position)
            done += size
            report(done, total)
        delivery.end_of_path(str(path))
    return delivery.finish(", ".join(map(str, paths)), strict)


def read_stream(stream: BinaryIO, name: str) -> list[ReportedRun]:
    """The runs in one seekable file or archive. `name` is what messages call it."""
    delivery = _Delivery()
    with naming(name):
        delivery.add(stream, name, lambda position: None)
    delivery.end_of_path(name)
    return delivery.finish(name)


def _files_in(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for file in sorted(path.rglob("*")):
        if file.is_file() and not is_clutter(file.relative_to(path).as_posix()):
            yield file


class _Delivery:
    def __init__(self) -> None:
        self._runs: list[ReportedRun] = []
        self._unnamed_by_format: dict[str, list[ReportedRun]] = defaultdict(list)
        self._passed_over: list[tuple[str, NoResults]] = []  # files in the current path
        self._empty_reports: list[str] = []  # for each path with only empty reports, the reason
        self._unsupported: list[tuple[str, UnsupportedReport]] = []
        self._runs_before_path = 0
        self._warnings: list[str] = []

    def add(self, stream: BinaryIO, name: str, on_position: Callable[[int], None]) -> None:
        if not stream.seekable():
            raise UnreadableFile("it is a pipe; save it to a file first")
        if stream.seek(0, os.SEEK_END) > limits.MAX_UPLOAD_BYTES:
            raise LimitExceeded(f"it is over the limit of {limits.in_megabytes(limits.MAX_UPLOAD_BYTES)}")
        stream.seek(0)
        furthest = 0

        def on_read() -> None:
            nonlocal furthest
            furthest = max(furthest, stream.tell())
            on_position(furthest)

        Unpacker(stream, self._read, on_read).unpack(stream, name)

    def end_of_path(self, name: str) -> None:
        """Checks that the path held a report. Other files in it are skipped with a warning."""
        passed_over, self._passed_over = self._passed_over, []
        self._unsupported += [(file, why) for file, why in passed_over if isinstance(why, UnsupportedReport)]
        if len(self._runs) == self._runs_before_path:
            if not any(isinstance(why, EmptyReport) for _, why in passed_over):
                raise self._nothing(_why_nothing(name, passed_over))
            self._empty_reports.append(_why_nothing(name, passed_over))
            return
        self._runs_before_path = len(self._runs)
        if passed_over := [
            (file, why) for file, why in passed_over if not isinstance(why, UnsupportedReport)
        ]:
            files = [file.removeprefix(name).lstrip(":/ ") for file, _ in passed_over]
            self._warnings.append(f"{name}: passed over, as they hold no results: {_some(files, ', ')}")

    def finish(self, name: str, strict: bool = False) -> list[ReportedRun]:
        if not self._runs:
            raise self._nothing(_some(self._empty_reports, "; ") or "no file was given")
        if self._empty_reports:
            self._warnings.append(_some(self._empty_reports, "; "))
        self._check_unsupported(strict)
        if repeated := drop_overlap([self._unnamed_by_format[format_name] for format_name in PREFERENCE]):
            given = counted(repeated, "result was|results were")
            self._warnings.append(
                f"{given} given in two formats, and {plural(repeated, 'counts|count')} once"
            )
        with naming(name):
            limits.check_tests_in_run(sum(len(run.attempts) for run in self._runs if not run.id))
        runs = [run for run in self._runs if run.attempts or run.failures]
        # A report whose results were all repeats still describes the run.
        emptied = [run for run in self._runs if not (run.id or run.attempts or run.failures)]
        for kept in [run for run in runs if not run.id][:1]:
            add_attributes(kept.attributes, (pair for run in emptied for pair in run.attributes.items()))
        runs[0].warnings.extend(self._warnings)
        return runs

    def _nothing(self, reason: str) -> NoResults:
        is_red = any(why.shows_failures for _, why in self._unsupported)
        return UnsupportedReport(reason, shows_failures=True) if is_red else NoResults(reason)

    def _check_unsupported(self, strict: bool) -> None:
        """Such a report usually repeats a readable one, but not if it alone has failures."""
        is_red = any(run.failures or any_failed(run.attempts) for run in self._runs)
        for file, why in self._unsupported:
            if why.shows_failures and (strict or not is_red):
                raise UnreadableFile(f"{file}: {why}. It has failures, so the run would wrongly look green")
        if self._unsupported:
            self._warnings.append(
                "Not read: " + _some([f"{file}: {why}" for file, why in self._unsupported], "; ")
            )

    def _read(self, file: PlainFile) -> None:
        try:
            format_name, runs = read_file(file.stream)
        except NoResults as error:
            self._passed_over.append((file.name, error.with_traceback(None)))
            return
        for run in runs:
            limits.check_names(run)
            run.warnings = [f"{file.name}: {warning}" for warning in run.warnings]
            if format_name not in TABLES:
                run.fingerprint = file.fingerprint()
        self._runs.extend(runs)
        self._unnamed_by_format[format_name].extend(run for run in runs if not run.id)


def _why_nothing(name: str, passed_over: list[tuple[str, NoResults]]) -> str:
    if any(file.endswith(("xl/workbook.xml", ": content.xml")) for file, _ in passed_over):
        return f"{name}: it is a spreadsheet; save it as “CSV UTF-8”"
    reasons = [f"{file}: {why}" for file, why in passed_over]
    if len(reasons) == 1:
        return reasons[0]
    return (
        f"{name}: no file in it holds results. {_some(reasons, '; ')}" if reasons else f"{name}: it is empty"
    )


def _some(items: list[str], separator: str) -> str:
    more = len(items) - _FILES_TO_NAME
    return separator.join(items[:_FILES_TO_NAME]) + (f" and {more:,} more" if more > 0 else "")
