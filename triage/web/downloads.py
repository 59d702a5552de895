from collections.abc import Iterable, Sequence

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from triage.lib.tables import Row, csv_lines


def csv_download(name: str, columns: Sequence[str], rows: Iterable[Row]) -> StreamingHttpResponse:
    return csv_response(name, csv_lines(columns, rows))


def csv_response(name: str, lines: Iterable[str]) -> StreamingHttpResponse:
    headers = {"Content-Disposition": str(content_disposition_header(True, name))}
    return StreamingHttpResponse(lines, content_type="text/csv; charset=utf-8", headers=headers)
