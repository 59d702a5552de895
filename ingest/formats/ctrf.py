"""The Common Test Report Format, a JSON report that many runners have a plugin for."""

import re
from io import BufferedReader
from typing import Any

from ingest.formats import limits
from ingest.formats.cases import without_made_up_tests
from ingest.formats.dates import date_or_none, doubt_about
from ingest.formats.durations import read_milliseconds
from ingest.formats.json_items import read_items
from ingest.formats.messages import explained, join_messages
from ingest.formats.statuses import read_status
from triage.reported import ReportedAttempt, ReportedRun, Status

_AN_OBJECT = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{")
# Reports from before version 1 do not name their format.
_OWN_KEYS = re.compile(
    rb'"reportFormat"\s*:\s*"CTRF"|"results"\s*:\s*\{\s*"(?:tool|summary|tests|environment)"'
)
_OWN_STATUSES = {"pending": Status.SKIPPED, "other": Status.INTERRUPTED}
_START, _TIMESTAMP, _COMMIT = "results.summary.start", "timestamp", "results.environment.commit"


def recognises(head: bytes) -> bool:
    return bool(_AN_OBJECT.match(head) and _OWN_KEYS.search(head) and b'"tests"' in head)


def read(stream: BufferedReader) -> list[ReportedRun]:
    run, about = ReportedRun(), dict.fromkeys((_START, _TIMESTAMP, _COMMIT), "")
    for attempts in read_items(stream, "results.tests.item", _attempts, about):
        run.attempts += attempts
        limits.check_tests_in_run(len(run.attempts))
    start = date_or_none(str(about[_START]))
    run.started_at = start or date_or_none(about[_TIMESTAMP])
    run.warnings += [] if start else doubt_about(str(about[_TIMESTAMP]))
    run.commit = str(about[_COMMIT])
    return [without_made_up_tests(run)]


def _attempts(test: dict[str, Any]) -> list[ReportedAttempt]:
    if not (name := _text(test.get("name")).strip()):
        raise ValueError("it has no name")
    suite = _text(test.get("suite"), " > ") or _text(test.get("filePath"))
    if where := _text([test.get("browser"), test.get("device")], ", "):
        suite = f"{suite} [{where}]".strip()
    last = _attempt(suite, name, test)
    listed = test.get("retryAttempts")
    tries = (
        [_attempt(suite, name, each) for each in listed if isinstance(each, dict)]
        if isinstance(listed, list)
        else []
    )
    # Some plugins list the last attempt too, and some only say that there were earlier ones.
    if tries and (tries[-1].status is not Status.FAILED or len(tries) - 1 == test.get("retries")):
        tries.pop()
    if not tries and last.status is Status.PASSED and (test.get("flaky") is True or test.get("retries")):
        tries = [last._replace(status=Status.FAILED, duration=None)]
    return [*tries, last]


def _attempt(suite: str, name: str, entry: dict[str, Any]) -> ReportedAttempt:
    word = _text(entry.get("status"))
    status = _OWN_STATUSES.get(word.lower()) or read_status(word)
    if _text(entry.get("rawStatus")).lower() == "interrupted":
        status = Status.INTERRUPTED
    message = join_messages(_text(entry.get("message")), _text(entry.get("trace")))
    if status is Status.FAILED:
        message = explained(message, _text(entry.get("stdout")), _text(entry.get("stderr")))
    return ReportedAttempt(suite, name, status, read_milliseconds(entry.get("duration")), message)


def _text(value: object, separator: str = "\n") -> str:
    """A string, or the strings of a list."""
    return separator.join(
        each for each in (value if isinstance(value, list) else [value]) if each and isinstance(each, str)
    )
