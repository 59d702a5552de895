"""Finds the package of a case that gotestsum made up: GitLab drops suite names, and Jenkins alters them."""

import re

from ingest.formats.cases import Case

_VERDICT = re.compile(r"^FAIL\s+(\S+)\s+(?:\[(?:build|setup) failed\]|[\d.]+s)\s*$", re.MULTILINE)


def with_go_package(case: Case) -> Case:
    if case.name == "TestMain" and not case.classname:
        packages = [package for detail in case.details for package in _VERDICT.findall(detail.body)]
        case.classname = packages[-1] if packages else ""
    return case
