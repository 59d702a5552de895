"""CSV files as spreadsheets save them: any separator, a title above the header, columns in any order."""

import csv
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import BinaryIO, NamedTuple

from triage.lib.errors import BadInput
from triage.lib.tables import column_name

_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 30
_LONGEST_HEADER = 4000


class CellTooLong(BadInput):
    pass


class Header(NamedTuple):
    line: int
    separator: str
    columns: list[str]
    titles: list[str]  # the same, as they are written


def find_header(head: bytes, wanted: Callable[[set[str]], bool]) -> Header | None:
    lines = io.TextIOWrapper(io.BytesIO(head), encoding="utf-8-sig", errors="replace")
    for number, line in enumerate(islice(lines, _LINES_ABOVE_HEADER), start=1):
        for separator in _SEPARATORS:
            columns = [column_name(cell) for cell in line[:_LONGEST_HEADER].split(separator)]
            if wanted(set(columns)) and "\0" not in line:
                titles = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                return Header(number, separator, list(map(column_name, titles)), titles)
    return None


@contextmanager
def rows_below(header: Header, stream: BinaryIO) -> Iterator[Iterator[list[str]]]:
    """The rows. A ValueError raised while they are read refuses the file, with the line's number."""
    with io.TextIOWrapper(stream, encoding="utf-8-sig", newline="") as text:
        lines = islice(text, header.line, None)
        rows = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
        try:
            yield rows
        except UnicodeDecodeError as error:
            raise BadInput("the text is not UTF-8; save it as “CSV UTF-8”") from error
        except csv.Error as error:
            cause = f"a quote is misplaced or the file is cut off ({error})"
            if "field limit" in str(error):
                raise CellTooLong(f"line {header.line + rows.line_num}: a cell is over the limit") from error
            raise BadInput(f"line {header.line + rows.line_num}: {cause}") from error
        except ValueError as error:
            raise BadInput(f"line {header.line + rows.line_num}: {error}") from error


def holds_no_data(row: list[str], header: Header) -> bool:
    """Whether the row is empty, or is the header again, as in files that were joined."""
    cells = [column_name(cell) for cell in row]
    return not any(cells) or cells == header.columns
