"""The one reading of test cases, whether a file or a CI server lists them.

A reader copies what it is given into `Suite` and `Case`, and calls `interpret`.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from ingest.formats import dialects, hooks
from ingest.formats.case_values import Case, Detail, Suite
from ingest.formats.go_junit import settle_unfinished
from ingest.formats.places import Places
from ingest.formats.statuses import any_failed
from ingest.formats.subtests import inherit_subtest_failures
from ingest.formats.suite_output import explain_from_suite
from ingest.formats.suites import short_suite
from triage.reported import ReportedAttempt, ReportedRun, ReportedRunFailure, Status

__all__ = ["Case", "Detail", "Suite", "interpret", "without_made_up_tests"]

NO_CASES = "The suite failed, and lists no test."
WAS_CUT_OFF = "The suite was cut off before its tests had finished."


def interpret(suites: Iterable[Suite]) -> ReportedRun:
    """The attempts and run failures of one report. The caller adds the run's date, id and the like."""
    run = ReportedRun()
    suites = hooks.give_to_named_tests([replace(each, cases=dialects.true_cases(each)) for each in suites])
    places = Places(suites)
    cut_off: list[ReportedRunFailure] = []
    for suite in suites:
        tests, failures = _tests_and_failures(suite)
        # Trust the counts in a suite's header only if it lists no cases.
        if suite.details or (suite.declares_failure and not (suite.cases or run.failures)):
            whole = Case("", status=Status.FAILED, details=suite.details, output=suite.output)
            failures.append(ReportedRunFailure(short_suite(suite.name), whole.text() or NO_CASES))
        attempts = [attempt for case in tests for attempt in _attempts(case, suite, places)]
        run.attempts += explain_from_suite(_settled(attempts, suite, failures), suite.output)
        run.failures += failures
        if not failures and all(case.status is not Status.FAILED for case in tests):
            (run.failures if dialects.hides_own_failure(suite) else cut_off).extend(_why_cut_off(suite))
    run.attempts = inherit_subtest_failures(run.attempts)
    # A failure elsewhere explains why tests were cut off. With none, the run must still not look green.
    if cut_off and not run.failures and not any_failed(run.attempts):
        run.failures = cut_off
    return run


def without_made_up_tests(run: ReportedRun) -> ReportedRun:
    """For formats whose statuses are plain, but whose runners still report failed hooks as tests."""
    if all(each.status is Status.PASSED for each in run.attempts):
        return run
    cases = [
        Case(each.test, each.suite, each.status, each.duration, [Detail(body=each.message)])
        for each in run.attempts
    ]
    tests, failures = _tests_and_failures(*hooks.give_to_named_tests([Suite(cases=cases)]))
    run.attempts = [
        ReportedAttempt(each.classname, each.name, each.status, each.duration, each.text()) for each in tests
    ]
    run.failures += failures
    return run


def _tests_and_failures(suite: Suite) -> tuple[list[Case], list[ReportedRunFailure]]:
    """The real tests, and the failures that made-up cases stand for."""
    tests, failures = [], []
    made_up = hooks.MadeUpCases(suite)
    for case in suite.cases:
        if (owner := made_up.suite_meant(case)) is None:
            tests += [case] if case.name or case.classname else []
        elif case.status is Status.FAILED and not made_up.repeats(case):
            message = case.text() or suite.output or f"{case.name} {owner}".strip()
            failures.append(ReportedRunFailure(short_suite(owner), message))
    return tests, failures


def _attempts(case: Case, suite: Suite, places: Places) -> list[ReportedAttempt]:
    name, test = places.suite_of(case, suite), case.name or case.classname
    if case.status is Status.PASSED:
        tries = [*case.earlier, *case.later, case]
    else:
        tries = [*case.earlier, case, *case.later]
    return [ReportedAttempt(name, test, each.status, each.duration, each.text()) for each in tries]


def _settled(
    attempts: list[ReportedAttempt], suite: Suite, failures: list[ReportedRunFailure]
) -> list[ReportedAttempt]:
    """Each Go package is its own process, so a crash cuts off only that package's tests."""
    failed_by_package, crashes = defaultdict(list), defaultdict(list)
    for index, attempt in enumerate(attempts):
        if attempt.status is Status.FAILED:
            failed_by_package[attempt.suite].append(index)
    for failure in failures:
        crashes[failure.suite].append(failure.message)
    for package, indexes in failed_by_package.items():
        texts = [suite.output, *crashes[package], *(crashes[""] if len(failed_by_package) == 1 else [])]
        settled = settle_unfinished([attempts[index] for index in indexes], texts)
        for index, attempt in zip(indexes, settled, strict=True):
            attempts[index] = attempt
    return attempts


def _why_cut_off(suite: Suite) -> list[ReportedRunFailure]:
    for case in suite.cases:
        if case.status is Status.INTERRUPTED:
            return [ReportedRunFailure(short_suite(suite.name or case.classname), case.text() or WAS_CUT_OFF)]
    return []
