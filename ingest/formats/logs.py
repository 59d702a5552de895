"""Logs. Results may begin anywhere in one, so a single pass offers its lines to every line-based format."""

import re
from collections import deque
from io import BufferedReader

from ingest.formats.dates import earliest
from ingest.formats.errors import NoResults, UnsupportedReport
from ingest.formats.go_compiler import CompilerOutput
from ingest.formats.go_json import GoJson
from ingest.formats.go_package import CUT_OFF
from ingest.formats.go_text import GoText
from ingest.formats.gotestsum import Gotestsum
from ingest.formats.log_lines import LogLines
from ingest.formats.messages import join_messages
from ingest.formats.other_runners import OtherRunners
from ingest.formats.overlap import drop_overlap
from ingest.formats.service_messages import MARK, ServiceMessages
from ingest.formats.statuses import any_failed
from triage.classify.secrets.cutting import start_of
from triage.reported import ReportedRun, ReportedRunFailure

GO_JSON, SERVICE_MESSAGES, GO_TEXT, GOTESTSUM = "go test -json", "service messages", "go test", "gotestsum"

# How CI servers say that a job failed.
_JOB_ERRORS = (
    "##[error]",
    "ERROR: Job failed",
    "Build timed out",
    "Build was aborted",
    "Timeout has been exceeded",
    "Cancelling nested steps due to timeout",
    "Finished: FAILURE",
    "Finished: ABORTED",
)
_MARKUP = re.compile(r"\s*<(?:\?xml|!doctype|html|svg)", re.IGNORECASE)
_JUNIT_TAG = re.compile(r"<(testsuite|testcase|failure|error)[ >]")
_SIGNS_OF_A_LOG = ("=== RUN", "--- FAIL", '"Action"', MARK)


def read_log(stream: BufferedReader) -> tuple[str, ReportedRun]:
    """The name of the log's main format, and its results."""
    _check_is_a_log(stream.peek()[:4096].decode("utf-8-sig", errors="replace"))
    compiler = CompilerOutput()
    events, text, messages, gotestsum = GoJson(compiler), GoText(compiler), ServiceMessages(), Gotestsum()
    others = OtherRunners()
    job_errors: deque[str] = deque(maxlen=10)
    lines, xml_tags = LogLines(stream), set()
    for number, line in enumerate(lines, start=1):
        if "{" in line and events.take(line, number):
            continue
        if "<" in line:
            xml_tags.update(_JUNIT_TAG.findall(line))
        if MARK in line:
            messages.take(line, number)
        elif line.startswith(_JOB_ERRORS):
            job_errors.append(start_of(line, 1000))
        elif not (others.take(line) or gotestsum.take(line)):
            messages.take_output(line)
            text.take(line)

    found = [(GO_JSON, events.finish()), (SERVICE_MESSAGES, messages.finish()), (GO_TEXT, text.finish())]
    found.insert(2 if gotestsum.lists_every_test else 3, (GOTESTSUM, gotestsum.finish()))
    # Go tests often run other tools, whose output then belongs to the test that printed it.
    other_parts, unread = others.finish(), []
    if any(part.attempts for _, part in found):
        unread = [name for name, part in other_parts if any_failed(part.attempts)]
    else:
        found += other_parts
    drop_overlap([[part] for _, part in found])
    found = [(name, part) for name, part in found if part.attempts or part.failures]
    if not found and text.saw_package:
        raise NoResults("it lists packages but no tests; run go test with -v or -json")
    if not found and {"testsuite", "testcase"} <= xml_tags:
        reason = "it has JUnit XML among other text; have the runner write the XML to a file"
        raise UnsupportedReport(reason, bool(xml_tags & {"failure", "error"}))
    if not found:
        return GO_TEXT, ReportedRun()
    run = _joined([part for _, part in found])
    run.started_at = earliest(run.started_at, lines.started_at)
    _add_job_errors(run, "".join(job_errors))
    if not any_failed(run.attempts):
        run.warnings += [
            f"its failed {name} results are taken for a test's output; if they are not, save them apart"
            for name in unread
        ]
    return found[0][0], run


def _check_is_a_log(start: str) -> None:
    if _MARKUP.match(start):
        raise NoResults("it is a web page, or XML that is not JUnit")
    unprintable = start.count("\0") + start.count("\ufffd")
    if unprintable > len(start) / 5 and not any(sign in start for sign in _SIGNS_OF_A_LOG):
        raise NoResults("it is not UTF-8 text; if it holds results, save it as UTF-8")


def _joined(parts: list[ReportedRun]) -> ReportedRun:
    return ReportedRun(
        attempts=[attempt for part in parts for attempt in part.attempts],
        failures=[failure for part in parts for failure in part.failures],
        unfinished_suites=[suite for part in parts for suite in part.unfinished_suites],
        started_at=earliest(*(part.started_at for part in parts)),
        warnings=list(dict.fromkeys(warning for part in parts for warning in part.warnings)),
    )


def _add_job_errors(run: ReportedRun, errors: str) -> None:
    """Adds the CI server's error lines, to explain a cut-off log or a failed job with no failed test."""
    run.failures = [
        failure._replace(message=join_messages(errors, CUT_OFF)) if failure.message == CUT_OFF else failure
        for failure in run.failures
    ]
    if errors and not run.failures and not any_failed(run.attempts):
        run.failures.append(ReportedRunFailure("", join_messages(errors)))
