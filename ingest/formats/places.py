"""What tells apart cases with the same class and name: the suites around them, and what they ran on."""

import re
import sys
from collections import defaultdict
from functools import lru_cache

from ingest.formats.case_values import Case, Suite
from ingest.formats.hooks import SCRIPT
from ingest.formats.limits import check_name
from ingest.formats.suites import short_suite
from triage.reported import Place, PlacedSuite

# Names that a runner gives every suite.
_DEFAULT_NAMES = (
    *("pytest", "nosetests", "nose2-junit", "rspec", "Mocha Tests", "Root Suite", "undefined"),
    *("TestSuite", "Surefire test", "Gradle test", "Default test", "Command line test"),  # TestNG's
)
# The part of a suite's name that says when or on which shard it ran.
_PASSING = re.compile(
    r"Gradle Test (?:Executor|Run) .*|\(failed\)$"
    r"|\d{4}-\d\d-\d\d(?:[T _]\d\d[:-]?\d\d[\d:.-]*Z?)?"
    r"|\b(?=[a-f]*\d)[\da-f]{7,}(?:-[\da-f]{4,})*\b|\d{6,}|#\d+"
    r"|(?<![a-z])(?:shard|batch|chunk|split|part(?:ition)?|worker|fork|attempt|run|try|build)"
    r"[ _-]?\d+(?:(?:/|_|-| ?of ?)\d+)?"
    r"|(?<![a-z])(?:re-?run|retry)(?:[ _-]?\d+|$)|\b\d+(?:/| of )\d+\b",
    re.IGNORECASE,
)
_PLATFORM = re.compile(
    r"(?:(?:mobile|desktop|google|microsoft)[ _-]?)?"
    r"(?:chrome|chromium|firefox|webkit|safari|(?:ms)?edge|linux|windows|macos|android|ios)",
    re.IGNORECASE,
)
_ONE_OF_A_POOL = re.compile(r"[\d.]|localhost")


class Places:
    """The places of one report's cases."""

    def __init__(self, suites: list[Suite]) -> None:
        self._targets = _hosts_with_the_same_tests(suites)
        self._names: dict[tuple[int, str], PlacedSuite] = {}

    def suite_of(self, case: Case, suite: Suite) -> PlacedSuite:
        key = id(suite), case.classname
        if key not in self._names:
            name = self._names[key] = PlacedSuite(short_suite(case.classname or suite.name))
            name.place = self._place(case.classname or suite.name, suite)
        return self._names[key]

    def _place(self, classname: str, suite: Suite) -> Place:
        check_name("".join((*suite.parents, suite.name, suite.host)))
        names = (_lasting(name) for name in (*suite.parents, suite.name) if not _repeats(name, classname))
        group = sys.intern(" > ".join(name for name in names if name and not _repeats(name, classname)))
        # Playwright writes its project as the host. Other runners write the machine.
        is_project = suite.in_report_with_id and classname == suite.name and SCRIPT.fullmatch(classname)
        if is_project or suite.host in self._targets or _PLATFORM.fullmatch(suite.host):
            return Place(group, target=_lasting(suite.host))
        return Place(group, machine=suite.host)


def _repeats(name: str, classname: str) -> bool:
    return name in _DEFAULT_NAMES or short_suite(name) == short_suite(classname)


@lru_cache(maxsize=1024)
def _lasting(name: str) -> str:
    lasting = _PASSING.sub("", name)
    return name if lasting == name else re.sub(r"\(\s*\)|\[\s*\]", "", lasting).strip(" _-:/.,")


def _hosts_with_the_same_tests(suites: list[Suite]) -> set[str]:
    """Shards share tests out, so hosts that repeat them differ in kind, unless they are a pool's."""
    suites = [suite for suite in suites if suite.host and not _ONE_OF_A_POOL.search(suite.host)]
    if len({suite.host for suite in suites}) < 2:
        return set()
    hosts = defaultdict(set)
    for suite in suites:
        for case in suite.cases:
            hosts[suite.parents, suite.name, case.classname, case.name].add(suite.host)
    return {host for same in hosts.values() if len(same) > 1 for host in same}
