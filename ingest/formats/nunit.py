"""NUnit 3's result file, which Unity and Pester write too."""

from io import BufferedReader

from ingest.formats import limits, xml_events
from ingest.formats.cases import WAS_CUT_OFF
from ingest.formats.dates import date_or_none, doubt_about, earliest
from ingest.formats.durations import read_seconds
from ingest.formats.errors import UnreadableFile
from ingest.formats.messages import explained, join_messages
from ingest.formats.xml_elements import XmlElement, read_elements
from triage.classify.secrets import mask_secrets
from triage.reported import ReportedAttempt, ReportedRun, ReportedRunFailure, Status

_RESULTS = {
    "passed": Status.PASSED,
    "warning": Status.PASSED,
    "failed": Status.FAILED,
    "skipped": Status.SKIPPED,
    "inconclusive": Status.SKIPPED,
}


def recognises(head: bytes) -> bool:
    return xml_events.root_tag(head) == "test-run"


def read(stream: BufferedReader) -> list[ReportedRun]:
    run = ReportedRun()

    def read_case(case: XmlElement) -> None:
        run.attempts.append(_attempt(case))
        limits.check_tests_in_run(len(run.attempts))

    def read_suite(suite: XmlElement) -> None:
        run.started_at = earliest(run.started_at, date_or_none(suite.get("start-time")))
        run.warnings = run.warnings or doubt_about(suite.get("start-time"))
        # A suite also fails when a child does, or when its parent's set-up did. Those are told elsewhere.
        is_own = suite.get("site") in ("SetUp", "TearDown") or suite.get("label") == "Invalid"
        if suite.get("result") == "Failed" and is_own:
            run.failures.append(
                ReportedRunFailure(suite.get("classname") or suite.get("name"), _message(suite))
            )

    read_elements(stream, {"test-case": read_case, "test-suite": read_suite, "test-run": read_suite})
    statuses = {attempt.status for attempt in run.attempts}
    if Status.INTERRUPTED in statuses and not (run.failures or Status.FAILED in statuses):
        run.failures.append(ReportedRunFailure("", WAS_CUT_OFF))
    return [run]


def _attempt(case: XmlElement) -> ReportedAttempt:
    name, result = case.get("name"), case.get("result")
    if not name or result.lower() not in _RESULTS:
        raise UnreadableFile(
            f"the case {mask_secrets(name)[:100]!r} has no name, or the unknown result {result[:60]!r}"
        )
    status = _RESULTS[result.lower()]
    if status is Status.FAILED and (case.get("label") == "Cancelled" or case.get("site") == "Parent"):
        status = Status.INTERRUPTED
    # The full name tells apart the instances of a fixture that takes arguments.
    fixture, dot, _ = case.get("fullname").rpartition(f".{name}")
    message = "" if status is Status.PASSED else _message(case)
    return ReportedAttempt(
        fixture if dot else case.get("classname"), name, status, read_seconds(case.get("duration")), message
    )


def _message(element: XmlElement) -> str:
    parts = (("failure", "message"), ("failure", "stack-trace"), ("reason", "message"))
    return explained(join_messages(*(element.text(*path) for path in parts)), element.text("output"))
