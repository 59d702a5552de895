"""The daily JSON arrays that the Google provider's collector keeps of its TeamCity nightlies."""

import re
from collections import defaultdict
from io import BufferedReader
from typing import Any, NamedTuple
from urllib.parse import unquote

from ingest.formats.dates import date_or_none, earliest, is_day_first, read_date
from ingest.formats.durations import read_milliseconds
from ingest.formats.errors import UnreadableFile
from ingest.formats.json_items import read_items
from ingest.formats.limits import check_tests_in_run
from ingest.formats.messages import tidy_message
from ingest.formats.statuses import read_status
from ingest.formats.subtests import inherit_subtest_failures
from ingest.formats.suites import short_suite
from triage.lib.tables import column_name
from triage.reported import ReportedAttempt, ReportedRun

_ARRAY_OF_OBJECTS = re.compile(rb"(?:\xef\xbb\xbf)?\s*\[\s*\{")
_OWN_KEY = re.compile(rb'"(?:provider_?version|log_?link|start_?date)"\s*:', re.IGNORECASE)
_STATUS_KEY = re.compile(rb'"status"\s*:', re.IGNORECASE)
_GO_ZERO_TIME = "0001-01-01"


class _Row(NamedTuple):
    attempt: ReportedAttempt
    build: str
    variant: str
    started: str
    queued: str
    commit: str


def recognises(head: bytes) -> bool:
    return bool(_ARRAY_OF_OBJECTS.match(head) and _OWN_KEY.search(head) and _STATUS_KEY.search(head))


def read(stream: BufferedReader) -> list[ReportedRun]:
    rows = list(read_items(stream, "item", _row))
    dates = {row.started for row in rows if row.started}
    day_first = is_day_first(dates)
    try:
        moments = {text: read_date(text, day_first) for text in sorted(dates)}
    except ValueError as error:
        raise UnreadableFile(f"start_date: {error}") from error

    builds: dict[tuple[str, str, str], set[str]] = defaultdict(set)
    for row in rows:
        builds[row.variant, row.attempt.suite, row.started].update([row.build] if row.build else [])

    runs: dict[tuple[str, str], ReportedRun] = {}
    for row in rows:
        started_at = moments.get(row.started)
        # A row with no link belongs to the build with the same service and start time, if only one has them.
        together = builds[row.variant, row.attempt.suite, row.started]
        build = row.build or (min(together) if len(together) == 1 else "")
        run_id = build or (f"{started_at:%Y-%m-%d}-{row.attempt.suite}".rstrip("-") if started_at else "")
        run = runs.setdefault((run_id, row.variant), ReportedRun(id=run_id, variant=row.variant))
        run.build_key = f"teamcity:{build}" if build else ""
        run.started_at = earliest(run.started_at, started_at)
        run.queued_at = run.queued_at or date_or_none(row.queued)
        run.commit = run.commit or row.commit
        run.attempts.append(row.attempt)
        check_tests_in_run(len(run.attempts))
    for run in runs.values():
        run.attempts = inherit_subtest_failures(run.attempts)
    return list(runs.values())


def _row(item: dict[str, Any]) -> _Row:
    values = {column_name(key): value for key, value in item.items()}
    text = defaultdict(str, {key: value.strip() for key, value in values.items() if isinstance(value, str)})
    if not text["name"]:
        raise ValueError("it has no name")
    attempt = ReportedAttempt(
        suite=short_suite(text["service"]).lower(),
        test=text["name"],
        status=read_status(text["status"]),
        duration=read_milliseconds(values.get("duration")),
        message=tidy_message(text["errormessage"]),
        log_url=text["loglink"],
    )
    started = "" if text["startdate"].startswith(_GO_ZERO_TIME) else text["startdate"]
    build = _build_id(attempt.log_url, attempt.test)
    return _Row(attempt, build, text["providerversion"], started, text["queueddate"], text["commitsha"])


def _build_id(link: str, test: str) -> str:
    """The link ends in `-{build id}-{test name}.txt`. A subtest's may name only its parent."""
    path = unquote(link)
    before, found, _ = path.rpartition(f"-{test}.txt")
    match = re.search(r"-(\d+)$", before) if found else re.search(r"-(\d+)-Test\S{0,500}\.txt", path)
    return match[1] if match else ""
