"""The history CSV: past results, a row for each attempt."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from io import BufferedReader
from operator import itemgetter

from ingest.formats import limits
from ingest.formats.dates import earliest, is_day_first, read_date
from ingest.formats.durations import read_seconds
from ingest.formats.errors import UnreadableFile
from ingest.formats.messages import tidy_message, without_colours
from ingest.formats.statuses import read_status
from ingest.formats.subtests import inherit_subtest_failures
from ingest.formats.suites import short_suite
from ingest.formats.tables import rows_below
from triage.classify import mask_secrets
from triage.lib.spreadsheets import Header, find_header, holds_no_data
from triage.lib.tables import column_name
from triage.lib.wording import some_of
from triage.reported import ReportedAttempt, ReportedRun, ReportedRunFailure, Status
from triage.reported.attributes import COLUMN_PREFIX, add_attributes
from triage.reported.spool import spooled

_COLUMNS = ("run", "started_at", "suite", "test", "status", "duration", "message", "variant", "url", "commit")
_REQUIRED = ("run", "started_at", "test", "status")
_NAMES = [column_name(column) for column in _COLUMNS]
_THOUSANDS_OR_DECIMAL = re.compile(r"[1-9]\d{0,2},\d{3}")
_ROUNDED_NUMBER = re.compile(r"\d(?:[.,]\d+)?[Ee]\+\d\d")
# Exports put an apostrophe before text that a spreadsheet would run as a formula.
_FORMULA_GUARD = re.compile(r"^'(?='*[=+\-@\t\r])")

# A row's run and variant, and the further columns that it leaves empty.
_Blanks = tuple[str, str, tuple[str, ...]]


def recognises(head: bytes) -> bool:
    return find_header(head, _is_header) is not None


def read(stream: BufferedReader) -> list[ReportedRun]:
    header = find_header(stream.peek(), _is_header)
    assert header
    _check_columns(header)
    history = _History(header)
    with rows_below(header, stream) as rows:
        history.add_rows(rows)
    return history.finish()


def _is_header(columns: set[str]) -> bool:
    known = columns.intersection(_NAMES)
    return len(known & {"run", "startedat", "test", "status"}) >= 3 or ("status" in known and len(known) >= 4)


def _check_columns(header: Header) -> None:
    for column, name in zip(_COLUMNS, _NAMES, strict=True):
        if header.columns.count(name) > 1:
            raise UnreadableFile(f"line {header.line}: the column {column} appears twice")
        if column in _REQUIRED and name not in header.columns:
            wanted = ",".join(_COLUMNS[:7])
            raise UnreadableFile(f"line {header.line}: the column {column} is missing from {wanted}")


def _text(cell: str) -> str:
    return _FORMULA_GUARD.sub("", without_colours(cell).strip())


def _settle_attributes(runs: list[ReportedRun]) -> list[str]:
    """Drops the columns that describe tests, which would pass for attributes in a run of one row."""
    disagreeing = Counter(name for run in runs for name, value in run.attributes.items() if value is None)
    filled = Counter(
        name for run in runs if len(run.attempts) + len(run.failures) > 1 for name in run.attributes
    )
    of_tests = {name for name, count in disagreeing.items() if 2 * count > filled[name]}
    for run in runs:
        for name in of_tests & run.attributes.keys():
            if run.attributes[name] is not None:
                del run.attributes[name]
    if not disagreeing:
        return []
    names = some_of([mask_secrets(name)[:60] for name in sorted(disagreeing)], 5)
    return [f"a column is no attribute where a run's rows disagree: {names}"]


class _History:
    def __init__(self, header: Header) -> None:
        self._header = header
        self._runs: dict[tuple[str, str], ReportedRun] = {}
        # Dates are read last, as a later row may show whether the day or the month comes first.
        self._dates: dict[tuple[str, str], set[str]] = {}
        self._doubts: dict[str, str] = {}  # each warning, with the first duration that caused it
        self._blank_rows: Counter[_Blanks] = Counter()
        self._further = {
            place: _text(title).removeprefix(COLUMN_PREFIX)
            for place, title in enumerate(header.titles)
            if header.columns[place] not in _NAMES and title.strip()
        }

    def add_rows(self, rows: Iterator[list[str]]) -> None:
        """Runs once a row for millions of rows, so each distinct cell is converted only once."""
        columns = self._header.columns
        width = len(columns)
        # An absent column reads the empty cell that is added to each row.
        places = [columns.index(name) if name in columns else width for name in _NAMES]
        run_cells = itemgetter(*places[:2], *places[7:], *self._further)
        result_cells = itemgetter(*places[2:7])
        run_of, status_of, test_of = lru_cache(4096)(self._run), cache(self._status), cache(_text)
        suite_of = cache(lambda cell: short_suite(_text(cell)))
        seconds_of = lru_cache(100_000)(self._seconds)
        message_of = lru_cache(128)(lambda cell: spooled(tidy_message(_FORMULA_GUARD.sub("", cell))))
        most = limits.MAX_TESTS_IN_RUN
        cells_above = None

        for row in rows:
            if len(row) != width:
                self._fit(row)
            row.append("")
            suite, test, word, duration, message = result_cells(row)
            status = status_of(word)
            if status is None:
                if holds_no_data(row[:width], self._header):
                    continue
                status = read_status(word)
            if (cells := run_cells(row)) != cells_above:
                (run, blanks), cells_above = run_of(cells), cells
            if blanks:
                self._blank_rows[blanks] += 1
            suite, test, message = suite_of(suite), test_of(test), message and message_of(message)
            if test:
                run.attempts.append(ReportedAttempt(suite, test, status, seconds_of(duration), message))
                if len(run.attempts) > most:
                    limits.check_tests_in_run(len(run.attempts))
            elif status is Status.FAILED:
                run.failures.append(ReportedRunFailure(suite, message))
            else:
                raise ValueError("the test is empty, which only a failure of the whole run may be")

    def finish(self) -> list[ReportedRun]:
        day_first = is_day_first(text for texts in self._dates.values() for text in texts)
        for key, run in self._runs.items():
            try:
                run.started_at = earliest(*(read_date(text, day_first) for text in sorted(self._dates[key])))
            except ValueError as error:
                raise UnreadableFile(f"started_at of run {run.id[:60]}: {error}") from error
            run.attempts = inherit_subtest_failures(run.attempts)
        self._drop_sparse_attributes()
        runs = list(self._runs.values())
        if runs:
            runs[0].warnings = [f"durations such as {cell!r} {doubt}" for doubt, cell in self._doubts.items()]
            runs[0].warnings += _settle_attributes(runs)
        return runs

    def _drop_sparse_attributes(self) -> None:
        """A cell that most of a run's rows leave empty is a remark on one test."""
        blanks: Counter[tuple[str, str, str]] = Counter()
        for (run_id, variant, names), rows in self._blank_rows.items():
            blanks.update({(run_id, variant, name): rows for name in names})
        for (run_id, variant, name), rows in blanks.items():
            run = self._runs[run_id, variant]
            if 2 * rows > len(run.attempts) + len(run.failures):
                run.attributes.pop(name, None)

    def _fit(self, row: list[str]) -> None:
        """Pad a short row. In a long one, the rest is a message that was typed without quotes."""
        width = len(self._header.columns)
        while len(row) > width and not row[-1].strip():
            row.pop()
        if len(row) > width:
            if self._header.columns[-1] != "message":
                raise ValueError(f"the row has {len(row)} cells and the header has {width}")
            row[width - 1 :] = [f"{self._header.separator} ".join(row[width - 1 :])]
        row.extend([""] * (width - len(row)))

    def _run(self, cells: tuple[str, ...]) -> tuple[ReportedRun, _Blanks | None]:
        run_id, started_at, variant, url, commit, *further = map(_text, cells)
        if not run_id:
            raise ValueError("the run is empty")
        if _ROUNDED_NUMBER.fullmatch(run_id):
            raise ValueError(
                f"a spreadsheet has rounded the run's id to {run_id}, so runs cannot be told apart;"
                " open the original with that column as text"
            )
        run = self._runs.setdefault((run_id, variant), ReportedRun(id=run_id, variant=variant))
        run.url, run.commit = run.url or url, run.commit or commit
        add_attributes(run.attributes, zip(self._further.values(), further, strict=True))
        self._dates.setdefault((run_id, variant), set()).update([started_at] if started_at else [])
        empty = tuple(name for name, cell in zip(self._further.values(), further, strict=True) if not cell)
        return run, (run_id, variant, empty) if empty else None

    @staticmethod
    def _status(word: str) -> Status | None:
        try:
            return read_status(word)
        except ValueError:
            return None

    def _seconds(self, cell: str) -> float | None:
        seconds = read_seconds(cell)
        if seconds is None and cell.strip():
            self._doubts.setdefault("cannot be read, and were left out", mask_secrets(cell)[:60])
        elif self._header.separator != ";" and _THOUSANDS_OR_DECIMAL.fullmatch(cell):
            self._doubts.setdefault("were read with a decimal comma; write thousands without one", cell)
        return seconds
