"""CSV files of results. `triage.lib.spreadsheets` reads them; this adds the limit and errors of formats."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from ingest.formats import limits
from ingest.formats.errors import LimitExceeded, UnreadableFile
from triage.lib import spreadsheets
from triage.lib.errors import BadInput

csv.field_size_limit(limits.MAX_VALUE_BYTES)


@contextmanager
def rows_below(header: spreadsheets.Header, stream: BinaryIO) -> Iterator[Iterator[list[str]]]:
    try:
        with spreadsheets.rows_below(header, stream) as rows:
            yield rows
    except spreadsheets.CellTooLong as error:
        raise LimitExceeded(f"{error} of {limits.in_megabytes(csv.field_size_limit())}") from error
    except BadInput as error:
        raise UnreadableFile(str(error)) from error
