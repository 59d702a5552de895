"""Cases whose status is not what it seems: failures that did not run, and passes that failed."""

import re
from dataclasses import replace

from ingest.formats.case_values import Case, Suite
from triage.reported import Status

_CUT_OFF_KINDS = ("interrupted", "cancelledByParent", "testAborted")  # Ginkgo's, and Node's two
_CANCELLED_BY_SUITE = "test did not finish before its parent and was cancelled"
# A server may keep only the text. These are matched at its start.
_CUT_OFF_TEXT = re.compile(
    r"\[INTERRUPTED\] |Interrupted by (?:Other Ginkgo Process|User)\b"
    rf"|[^\n]{{0,40}}{_CANCELLED_BY_SUITE}"  # Node
    r"|(?:java\.lang\.Exception: )?Test (?:interrupted|cancelled)\s*(?:$|\n)"  # Bazel
    r"|(?:[^\n]* › [^\n]*\s+)?Test was interrupted\.\s*$"  # Playwright
)
# What a test throws to skip itself. Runners that do not know the exception report an error.
_SKIP_EXCEPTION = re.compile(
    r"(?:[\w$]+\.)*(?:SkipTest|SkipException|AssumptionViolatedException|TestAbortedException"
    r"|TestSkippedException|TestCanceledException|TestPendingException)(?::|$)",
    re.MULTILINE,
)
_SKIP_KINDS = ("skipped", "skip", "pending", "ignored", "disabled")


def true_cases(suite: Suite) -> list[Case]:
    cases = [_true_failure(case) if case.status is Status.FAILED else case for case in suite.cases]
    # When pytest is stopped, it writes the test that was running as a case with nothing but a time.
    if suite.name == "pytest" and cases and not (cases[-1].name or cases[-1].classname or cases[-1].details):
        cases[-1] = replace(cases[-1], status=Status.INTERRUPTED)
    return _with_hidden_reruns(cases, suite)


def hides_own_failure(suite: Suite) -> bool:
    """When a Node suite's hook fails or its time runs out, its cancelled tests are the only sign."""
    return any(_CANCELLED_BY_SUITE in detail.message for case in suite.cases for detail in case.details)


def _true_failure(case: Case) -> Case:
    if not case.details:
        return case
    if all(
        kind in _CUT_OFF_KINDS or _CUT_OFF_TEXT.match(message) or _CUT_OFF_TEXT.match(body.lstrip())
        for message, body, kind in case.details
    ):
        return replace(case, status=Status.INTERRUPTED)
    if all(
        kind.lower() in _SKIP_KINDS or _SKIP_EXCEPTION.match(kind or body[:200].lstrip())
        for _, body, kind in case.details
    ):
        return replace(case, status=Status.SKIPPED)
    return case


def _with_hidden_reruns(cases: list[Case], suite: Suite) -> list[Case]:
    """pytest's rerun plugins write each failed attempt but the last as a case that looks passed."""
    if suite.name != "pytest" and not (suite.declared_tests and suite.declared_tests < len(cases)):
        return cases
    last = {(case.classname, case.name): case for case in cases}
    reruns = {
        index: last[case.classname, case.name]
        for index, case in enumerate(cases)
        if case.status is Status.PASSED
        and last[case.classname, case.name] is not case
        and (suite.name == "pytest" or case.name.startswith("test_"))
    }
    # The header counts a test that was simply run twice, but not an attempt that was rerun.
    if suite.declared_tests == len(cases) and all(end.status is Status.PASSED for end in reruns.values()):
        return cases
    explained = {
        (case.classname, case.name): case for case in reversed(cases) if case.status is Status.FAILED
    }
    for index in reruns:
        # Its own error is lost. A result is classified from its first failure, so it borrows the next.
        case = cases[index]
        like = explained.get((case.classname, case.name), case)
        cases[index] = replace(like, status=Status.FAILED, duration=case.duration)
    return cases
