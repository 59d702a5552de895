"""The tests and problems of one TeamCity build."""

import re
from collections import defaultdict

from ingest.formats.cases import Case, Detail, Suite
from ingest.formats.messages import tidy_message
from ingest.formats.teamcity_names import outer_suites, split_test_name
from ingest.servers.contract import Build, JsonObject, if_offered
from ingest.servers.parts import Part
from ingest.servers.teamcity.rest import Rest
from triage.reported import Status

_SECTION = re.compile(r"\s*------- Std(?:out|err): -------[ \t]*\r?\n?")
_TIME_LIMIT = re.compile(r"execution[ _]timeout", re.IGNORECASE)
_CAUSED_BY_TESTS = ("TC_FAILED_TESTS", "TC_EXIT_CODE")


def read_build(rest: Rest, build: Build) -> Part:
    part = Part("", build.details["suite"])
    locator = f"build:(id:{build.id}),expandInvocations:true,count:1000"
    fields = "id,name,status,ignored,muted,duration,details,ignoreDetails"
    cases: dict[tuple[str, ...], list[Case]] = defaultdict(list)
    failed_by_a_test = False
    for row in rest.rows("testOccurrence", locator, fields):
        case = _case(row)
        cases[outer_suites(row["name"])].append(case)
        failed_by_a_test |= case.status is Status.FAILED and not row.get("muted")
    part.add_suites(Suite("".join(outer[-1:]), own, parents=outer[:-1]) for outer, own in cases.items())
    if not failed_by_a_test and (build.details["red"] or build.details["canceled"]):
        why = _why_not_green(rest, build, muted_failure=part.has_failure)
        # A time limit may show as a cancellation. Any other cancellation is a person's choice.
        if why and (not build.details["canceled"] or _TIME_LIMIT.search(why)):
            part.fail(why)
    return part


def _case(row: JsonObject) -> Case:
    suite, test = split_test_name(row["name"])
    duration = None if row.get("duration") is None else row["duration"] / 1000
    if row.get("ignored") or row.get("status") == "UNKNOWN":
        status, text = Status.SKIPPED, row.get("ignoreDetails") or row.get("details")
    elif row.get("status") in ("FAILURE", "ERROR"):
        status, text = Status.FAILED, row.get("details")
    else:
        return Case(test, suite, Status.PASSED, duration)
    # The output stays in the text: Go's runners put the error there, under a line like "Test ended in panic".
    return Case(test, suite, status, duration, [Detail(body=tidy_message(_SECTION.sub("\n", text or "")))])


def _why_not_green(rest: Rest, build: Build, muted_failure: bool) -> str:
    """The build's failure message. Empty if a muted test explains it, as that still fails the runner."""
    problems = []
    with if_offered():
        problems = list(rest.rows("problemOccurrence", f"build:(id:{build.id})", "id,type,identity,details"))
    if muted_failure and all(problem.get("type") in _CAUSED_BY_TESTS for problem in problems):
        return ""
    lines = [": ".join(filter(None, [problem.get("type"), problem.get("details")])) for problem in problems]
    # Put a time limit first: it also kills the step, so the exit code is only a side effect.
    lines.sort(key=lambda line: not _TIME_LIMIT.search(line))
    lines = lines or [build.details["summary"] or "The build failed, and no test did."]
    return tidy_message("\n".join([*lines, build.details["cancel_note"]]))
