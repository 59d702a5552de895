"""Rows as an aligned table, CSV or JSON."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import Any, Protocol

FORMATS = ("table", "csv", "json")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]+")

Row = Mapping[str, Any]


class Writable(Protocol):
    def write(self, text: str, /) -> object: ...


def column_name(cell: str) -> str:
    """`Started At` and `started_at` are the same column."""
    return re.sub(r"[\W_]", "", cell.lower())


def write_rows(out: Writable, columns: Sequence[str], rows: Iterable[Row], form: str) -> None:
    lines = {"table": _table_lines, "csv": csv_lines, "json": _json_lines}[form]
    for line in lines(columns, rows):
        out.write(line)


def csv_lines(columns: Sequence[str], rows: Iterable[Row]) -> Iterator[str]:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    writer = csv.writer(_Echo())
    yield writer.writerow(columns)
    for row in rows:
        yield writer.writerow([_defused(_cell(row[column])) for column in columns])


def _json_lines(columns: Sequence[str], rows: Iterable[Row]) -> Iterator[str]:
    yield "["
    for index, row in enumerate(rows):
        fields = {column: row[column] for column in columns}
        yield (",\n" if index else "\n") + json.dumps(fields, default=_cell)
    yield "\n]\n"


def _table_lines(columns: Sequence[str], rows: Iterable[Row]) -> Iterator[str]:
    table = [list(columns), *([_shown(row[column]) for column in columns] for row in rows)]
    widths = [max(map(len, cells)) for cells in zip(*table, strict=True)]
    for cells in table:
        yield "  ".join(map(str.ljust, cells, widths)).rstrip() + "\n"


def _cell(value: Any) -> Any:
    if isinstance(value, date):
        return value.isoformat()
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value


def _defused(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value


def _shown(value: Any) -> str:
    if value is None:
        return "-"
    return f"{value:.3f}" if isinstance(value, float) else CONTROL_CHARACTERS.sub(" ", str(_cell(value)))


class _Echo:
    def write(self, text: str) -> str:
        return text
