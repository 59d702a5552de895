"""The formats. A document has a module with `recognises(head)` and `read(stream)`. The rest are logs."""

from contextlib import suppress
from io import BufferedReader, BytesIO

from ingest.formats import (
    collector_json,
    ctrf,
    history_csv,
    junit,
    logs,
    nunit,
    teamcity_csv,
    trx,
    xml_events,
)
from ingest.formats.errors import EmptyReport, NoResults, UnsupportedReport
from ingest.formats.other_runners import RUNNERS
from ingest.formats.unsupported import refuse_if_report
from triage.reported import ReportedRun

DOCUMENT_FORMATS = {
    "JUnit XML": junit,
    "TRX": trx,
    "NUnit 3 XML": nunit,
    "CTRF": ctrf,
    "collector JSON": collector_json,
    "history CSV": history_csv,
    "TeamCity CSV": teamcity_csv,
}
# Runs from these are not identified by the file's hash, as saving it in a spreadsheet changes its bytes.
TABLES = ("history CSV", "TeamCity CSV")
# Most detailed first. When two formats report the same tests, the earlier is used.
PREFERENCE = (
    *(
        logs.GO_JSON,
        logs.SERVICE_MESSAGES,
        "JUnit XML",
        "TRX",
        "NUnit 3 XML",
        "CTRF",
        logs.GO_TEXT,
        logs.GOTESTSUM,
    ),
    *(runner.NAME for runner in RUNNERS),
    "TeamCity CSV",
)

_OTHER_PACKINGS = {b"BZh": "bzip2", b"\xfd7zXZ": "xz", b"\x28\xb5\x2f\xfd": "zstd", b"7z\xbc\xaf": "7-Zip"}


def read_file(stream: BufferedReader) -> tuple[str, list[ReportedRun]]:
    """A plain file's format and its runs, none of them empty."""
    head = stream.peek()
    if not head:
        raise NoResults("it is empty")
    for mark, packing in _OTHER_PACKINGS.items():
        if head.startswith(mark):
            raise UnsupportedReport(f"it is packed with {packing}; unpack it, or use gzip or zip")
    if start := _console_lines_before_xml(head):
        stream.read(start)
        head = head[start:]
    for name, module in DOCUMENT_FORMATS.items():
        if module.recognises(head):
            if runs := [run for run in module.read(stream) if run.attempts or run.failures]:
                return name, runs
            raise EmptyReport(f"it is {name} with no results")
    refuse_if_report(stream)
    name, run = logs.read_log(stream)
    if not (run.attempts or run.failures):
        raise NoResults(
            "it holds no test results in a known format (JUnit XML, go test, terraform test, sbt, Gradle,"
            " TAP, TRX, NUnit 3, CTRF, TeamCity service messages or CSV, collector JSON, or a history CSV"
            " with the columns run, started_at, test and status)"
        )
    return name, [run]


def _console_lines_before_xml(head: bytes) -> int:
    """Their length. A log with results of its own stays a log, whatever XML was printed in it."""
    span = xml_events.span_among_console_lines(head)
    if not span or any(module.recognises(head) for module in DOCUMENT_FORMATS.values()):
        return 0
    start, end = span
    if not any(module.recognises(head[start:]) for module in (junit, trx, nunit)):
        return 0
    with suppress(NoResults):
        if logs.read_log(BufferedReader(BytesIO(head[:start] + head[end:])))[1].attempts:
            return 0
    return start
