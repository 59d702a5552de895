"""A suite of GitLab's test report as plain cases. It is one job's JUnit files, without their suites."""

import re
from typing import Any

from ingest.formats.cases import Case, Detail, Suite
from ingest.formats.durations import read_seconds
from ingest.formats.go_junit import NO_RESULT
from ingest.servers.contract import JsonObject
from ingest.servers.go_packages import with_go_package
from triage.reported import Status

STATUSES = {
    "success": Status.PASSED,
    "failed": Status.FAILED,
    "error": Status.FAILED,
    "skipped": Status.SKIPPED,
}
_GO_TEST = re.compile(r"(?:Test|Fuzz|Example)[^\s.]*(?:/|$)")
_GO_LOG_LINE = re.compile(r"\s*\S+\.go:\d+: ")


def suite_of(found: JsonObject) -> Suite:
    """GitLab lists failures first. That fits a retry that passed, but a failed hook follows its tests."""
    cases = [with_go_package(_case(row)) for row in found.get("test_cases") or []]
    not_failed = {(case.classname, case.name) for case in cases if case.status is not Status.FAILED}
    return Suite(cases=sorted(cases, key=lambda case: (case.classname, case.name) not in not_failed))


def _case(row: JsonObject) -> Case:
    details = _details([row.get("system_output"), row.get("stack_trace")])
    case = Case(
        row["name"] or "",
        row.get("classname") or "",
        STATUSES[row["status"]],
        read_seconds(row.get("execution_time")),
        details,
    )
    if row["status"] == "error" and details and not details[0].message:
        details[0] = details[0]._replace(message=_dropped_message(case))
    return case


def _details(element: Any) -> list[Detail]:
    """An XML element comes as its text or, with none, as its attributes. Repeated ones come as a list."""
    if isinstance(element, list):
        return [detail for each in element for detail in _details(each)]
    if isinstance(element, dict):
        texts = _details([element.get("__content__"), element.get("stackTrace")])
        body = "\n".join(text.body for text in texts).strip()
        return [Detail(str(element.get("message") or ""), body, str(element.get("type") or ""))]
    return [Detail(body=str(element))] if element else []


def _dropped_message(case: Case) -> str:
    """The `message` of an `error` that has text, for the tools whose made-up cases are known by it."""
    body = case.details[0].body
    if not case.classname and "\nE   " in body:
        return "collection failure"  # pytest
    if case.name == "Failure":
        return "Runtime error"  # go-junit-report, as is the next
    return NO_RESULT if _GO_TEST.match(case.name) and _GO_LOG_LINE.match(body) else ""
