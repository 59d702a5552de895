"""The CSV that a TeamCity build's Tests tab exports."""

from io import BufferedReader

from ingest.formats.durations import read_milliseconds
from ingest.formats.limits import check_tests_in_run
from ingest.formats.messages import without_colours
from ingest.formats.statuses import read_status
from ingest.formats.subtests import inherit_subtest_failures
from ingest.formats.tables import rows_below
from ingest.formats.teamcity_names import split_test_name
from triage.lib.spreadsheets import find_header, holds_no_data
from triage.reported import ReportedAttempt, ReportedRun


def recognises(head: bytes) -> bool:
    return find_header(head, _is_header) is not None


def read(stream: BufferedReader) -> list[ReportedRun]:
    header = find_header(stream.peek(), _is_header)
    assert header
    attempts = []
    with rows_below(header, stream) as rows:
        for row in rows:
            if holds_no_data(row, header):
                continue
            cells = dict(zip(header.columns, row, strict=False))
            status = read_status(cells.get("status", ""))
            suite, test = split_test_name(without_colours(cells.get("testname", "")).strip())
            if not test:
                raise ValueError("the test's name is empty")
            attempts.append(ReportedAttempt(suite, test, status, read_milliseconds(cells.get("durationms"))))
            check_tests_in_run(len(attempts))
    return [ReportedRun(inherit_subtest_failures(attempts))]


def _is_header(columns: set[str]) -> bool:
    return {"testname", "status"} <= columns and not columns.isdisjoint({"order", "durationms"})
