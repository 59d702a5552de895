"""Visual Studio's TRX, as `dotnet test --logger trx` writes it."""

from collections import defaultdict
from io import BufferedReader

from ingest.formats import limits, xml_events
from ingest.formats.dates import date_or_none, doubt_about
from ingest.formats.durations import read_seconds
from ingest.formats.errors import UnreadableFile
from ingest.formats.hooks import XUNIT_CLEAN_UP
from ingest.formats.messages import explained, join_messages
from ingest.formats.statuses import any_failed
from ingest.formats.xml_elements import XmlElement, read_elements
from triage.classify.secrets import mask_secrets
from triage.reported import ReportedAttempt, ReportedRun, ReportedRunFailure, Status

_OUTCOMES = {
    **dict.fromkeys(("passed", "passedbutrunaborted", "completed", "warning"), Status.PASSED),
    **dict.fromkeys(("failed", "error", "timeout"), Status.FAILED),
    **dict.fromkeys(("notexecuted", "inconclusive", "notrunnable"), Status.SKIPPED),
    **dict.fromkeys(("aborted", "inprogress", "pending", "disconnected"), Status.INTERRUPTED),
}


def recognises(head: bytes) -> bool:
    return xml_events.root_tag(head) == "testrun" and b"<FailedTests" not in head  # that is CppUnit's


def read(stream: BufferedReader) -> list[ReportedRun]:
    run = ReportedRun()
    results: list[tuple[str, ReportedAttempt]] = []
    classes: dict[str, str] = defaultdict(str)  # by test id; the file gives them after the results

    def read_times(times: XmlElement) -> None:
        run.started_at = date_or_none(times.get("start"))
        run.warnings = doubt_about(times.get("start"))

    def read_result(result: XmlElement) -> None:
        if result.find("innerresults"):  # a data-driven test only sums up its rows
            return
        attempt = _attempt(result)
        if XUNIT_CLEAN_UP.match(attempt.test):
            run.failures.append(ReportedRunFailure("", attempt.message or attempt.test))
        else:
            results.append((result.get("testId"), attempt))
        limits.check_tests_in_run(len(results) + len(run.failures))

    def read_definition(test: XmlElement) -> None:
        for method in test.find("testmethod"):
            classes[test.get("id")] = method.get("className").partition(",")[0]

    def read_summary(summary: XmlElement) -> None:
        went_wrong = _OUTCOMES.get(summary.get("outcome").lower()) in (Status.FAILED, Status.INTERRUPTED)
        errors = [
            each.text("text")
            for each in summary.find("runinfos", "runinfo")
            if each.get("outcome") == "Error"
        ]
        if any_failed(attempt for _, attempt in results):
            # Runners repeat failed tests here. Only a test host that crashed is the run's own failure.
            errors = [error for error in errors if "run was aborted" in error]
            went_wrong = went_wrong and bool(errors)
        if went_wrong:
            run.failures.append(ReportedRunFailure("", join_messages(*errors) or "The test run failed."))

    readers = {"times": read_times, "unittestresult": read_result, "unittest": read_definition}
    read_elements(stream, readers | {"resultsummary": read_summary})
    run.attempts = [
        attempt._replace(suite=classes[test_id], test=attempt.test.removeprefix(f"{classes[test_id]}."))
        for test_id, attempt in results
    ]
    return [run]


def _attempt(result: XmlElement) -> ReportedAttempt:
    name, outcome = result.get("testName"), result.get("outcome") or "Error"  # the default is left out
    if not name or outcome.lower() not in _OUTCOMES:
        raise UnreadableFile(
            f"the result {mask_secrets(name)[:100]!r} has no name, or the unknown outcome {outcome[:60]!r}"
        )
    status = _OUTCOMES[outcome.lower()]
    message = join_messages(*(result.text("output", "errorinfo", part) for part in ("message", "stacktrace")))
    if status is not Status.PASSED:
        message = explained(message, result.text("output", "stdout"), result.text("output", "stderr"))
    return ReportedAttempt("", name, status, read_seconds(result.get("duration")), message)
