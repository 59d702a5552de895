"""A Jenkins test report as plain suites and cases."""

from collections.abc import Iterator
from typing import Any

from ingest.formats.cases import Case, Detail, Suite
from ingest.formats.go_junit import NO_RESULT
from ingest.formats.messages import join_messages
from ingest.servers.contract import JsonObject
from ingest.servers.go_packages import with_go_package
from triage.lib.remote import FinalError, Remote
from triage.reported import Status

_SUITES = (
    "suites[name,enclosingBlockNames,cases[className,name,status,duration,errorDetails,errorStackTrace,"
    "skippedMessage,flakyFailures[message,stackTrace],rerunFailures[message,stackTrace]]]"
)
TREE = f"{_SUITES},childReports[child[number,url],result[{_SUITES}]]"
STATUSES = {"SKIPPED": Status.SKIPPED, "FAILED": Status.FAILED, "REGRESSION": Status.FAILED}
SUITE_ERROR = "<init>"  # the class of the case that stands for a suite's own error
STREAMS = ("stdout", "stderr")
CASES_AT_ONCE = 50  # each may repeat its suite's output, of 100 kB
_UNSAFE = str.maketrans(dict.fromkeys("/\\:?#%<>", "_"))


class Report:
    """`whole` has no output in it. That is large, so `suites` asks for it only where it is needed."""

    def __init__(self, remote: Remote, build_path: str) -> None:
        self._remote, self._path = remote, f"{build_path}/testReport/api/json"
        self.warnings: list[str] = []
        try:
            self.whole: JsonObject = remote.get_json(self._path, {"tree": TREE})
        except FinalError as error:
            if error.status != 404:
                raise
            self.whole = {}

    def suites(self, child: int | None = None) -> Iterator[tuple[list[str], Suite]]:
        """The build's own suites, or those of one child report, each with its stages, innermost first."""
        result = self.whole if child is None else self.whole["childReports"][child].get("result") or {}
        for index, found in enumerate(result.get("suites") or []):
            cases = [_case(row) for row in found.get("cases") or []]
            suite = Suite(_true_name(found.get("name") or "", cases), cases)
            try:
                self._add_output(suite, child, index)
            except FinalError as error:
                self.warnings[:] = [f"The output of failed tests could not be read. {error}"]
            errors = [case for case in suite.cases if case.classname == SUITE_ERROR]
            suite.details = [detail for case in errors for detail in case.details]
            suite.cases = [case for case in suite.cases if case.classname != SUITE_ERROR]
            yield found.get("enclosingBlockNames") or [], suite

    def _add_output(self, suite: Suite, child: int | None, index: int) -> None:
        wanted = [place for place, case in enumerate(suite.cases) if _needs_output(case)]
        while wanted:
            first = wanted[0]
            near = [place for place in wanted[:CASES_AT_ONCE] if place < first + CASES_AT_ONCE]
            del wanted[: len(near)]
            found = self._outputs(child, index, first, near[-1] + 1)
            suite.output = _output_of(found, {})
            for place, row in enumerate(found.get("cases") or [], start=first):
                if place in near and row.get("name") == suite.cases[place].name:
                    suite.cases[place].output = _output_of(row, found)

    def _outputs(self, child: int | None, suite: int, first: int, end: int) -> JsonObject:
        tree = f"suites[stdout,stderr,cases[name,stdout,stderr]{{{first},{end}}}]{{{suite},{suite + 1}}}"
        if child is not None:
            tree = f"childReports[result[{tree}]]{{{child},{child + 1}}}"
        found = self._remote.get_json(self._path, {"tree": tree})
        if child is not None:
            found = _only(found.get("childReports")).get("result") or {}
        return _only(found.get("suites"))


def _true_name(name: str, cases: list[Case]) -> str:
    """Jenkins replaces some characters in a suite's name, and calls a suite with none after its file."""
    if name == "(empty)" or (name.startswith("(") and name.endswith(".xml)")):
        return ""
    classes = dict.fromkeys(case.classname for case in cases)
    return next((each for each in classes if each.translate(_UNSAFE) == name), name)


def _only(rows: list[JsonObject] | None) -> JsonObject:
    return rows[0] if rows else {}


def _needs_output(case: Case) -> bool:
    """For a test with no result, go-junit-report leaves the crash in the suite's output."""
    return case.needs_output or any(detail.message == NO_RESULT for detail in case.details)


def _output_of(row: JsonObject, suite: JsonObject) -> str:
    """Jenkins shows the suite's output for a case that has none of its own."""
    return join_messages(*(row[name] for name in STREAMS if row.get(name) and row[name] != suite.get(name)))


def _case(row: JsonObject) -> Case:
    status = STATUSES.get(row.get("status", ""), Status.PASSED)
    case = Case(row["name"] or "", row.get("className") or "", status, row.get("duration"))
    if status is Status.FAILED:
        case.details = [Detail(row.get("errorDetails") or "", row.get("errorStackTrace") or "")]
    elif status is Status.SKIPPED:
        case.details = [Detail(row.get("skippedMessage") or "")]
    case.earlier = [_retry(entry) for entry in row.get("flakyFailures") or []]
    case.later = [_retry(entry) for entry in row.get("rerunFailures") or []]
    return with_go_package(case)


def _retry(entry: Any) -> Case:
    """Jenkins exports nothing of an entry today, so all that it tells is that an attempt failed."""
    row = entry if isinstance(entry, dict) else {}
    detail = Detail(row.get("message") or "", row.get("stackTrace") or "")
    return Case("", status=Status.FAILED, details=[detail])
