"""The test report of one Jenkins build, or else its console log."""

import re
from collections import defaultdict
from urllib.parse import unquote, urlsplit

from ingest.formats.cases import Suite
from ingest.servers.contract import Build, JsonObject, if_offered
from ingest.servers.jenkins.report import Report
from ingest.servers.logs import read_log
from ingest.servers.parts import Part
from ingest.servers.selection import Selection
from triage.lib.remote import Remote

MATRIX_STAGE = "Matrix - "
NOT_GREEN = ("FAILURE", "UNSTABLE", "ABORTED")
_BY_CHOICE = re.compile(r"Aborted by (?!time)|Superseded by")


def read_build(remote: Remote, build: Build, selection: Selection) -> list[Part]:
    path, suite = build.details["path"], build.details["suite"]
    report = Report(remote, path)
    parts = _stages(report, suite)
    children = _children(report, build)
    if build.details["matrix"] or any(child.cell for child in children.values()):
        _complete_cells(remote, build, children, selection)
    parts += children.values()
    whole = Part("", suite, warnings=report.warnings)
    # A failure in a part that is left out still explains why the build is red.
    if not any(part.has_failure for part in parts):
        has_results = not all(part.is_empty for part in parts)
        _consult_log(remote, path, whole, build.details["result"], has_results)
    return [whole, *(part for part in parts if not selection.why_name_left_out(part.name))]


def _stages(report: Report, default_suite: str) -> list[Part]:
    """A Pipeline's parallel branches can run the same tests, so each stage is a part."""
    stages: dict[tuple[str, ...], list[Suite]] = defaultdict(list)
    for blocks, suite in report.suites():
        stages[tuple(blocks)].append(suite)
    parts = []
    for stage, suites in stages.items():
        cell = next(
            (block.removeprefix(MATRIX_STAGE) for block in stage if block.startswith(MATRIX_STAGE)), ""
        )
        cell = cell.replace(" = ", "=").replace(", ", ",").replace("'", "")
        parts.append(Part("/".join(reversed(stage)), default_suite, cell))
        parts[-1].add_suites(suites)
    return parts


def _children(report: Report, build: Build) -> dict[str, Part]:
    """Matrix cells or Maven modules, by their step in the URL."""
    children = {}
    for index, entry in enumerate(report.whole.get("childReports") or []):
        if step := _step_of(entry.get("child") or {}, build):
            children[step] = _child(step, build)
            children[step].add_suites(suite for _, suite in report.suites(index))
    return children


def _complete_cells(remote: Remote, build: Build, children: dict[str, Part], selection: Selection) -> None:
    """Adds the matrix cells that failed, or ran tests, without appearing in the report."""
    cells = []
    with if_offered():
        cells = remote.get_json(f"{build.details['path']}/api/json", {"tree": "runs[number,url,result]"}).get(
            "runs"
        )
    for cell in cells or []:
        if (step := _step_of(cell, build)) and not selection.why_name_left_out(unquote(step)):
            part = children.setdefault(step, _child(step, build))
            path = _beside(build.details["path"], step)
            if not part.has_failure:
                _consult_log(remote, path, part, cell.get("result"), has_results=not part.is_empty)


def _step_of(child: JsonObject, build: Build) -> str:
    """The child's step in its URL. Empty for a cell that Jenkins carried over from an older build."""
    *_, step, number = ["", "", *urlsplit(child.get("url") or "").path.strip("/").split("/")]
    return "" if "=" in unquote(step) and str(child.get("number", number)) != build.number else step


def _child(step: str, build: Build) -> Part:
    name = unquote(step)
    url = f"{_beside(build.url.rstrip('/'), step)}/" if "=" in name else ""
    return Part(name, build.details["suite"], cell=name if "=" in name else "", url=url)


def _beside(build_path: str, step: str) -> str:
    job, _, number = build_path.rpartition("/")
    return f"{job}/{step}/{number}"


def _consult_log(remote: Remote, path: str, part: Part, result: str | None, has_results: bool) -> None:
    if has_results and result not in NOT_GREEN:
        return
    ending = read_log(remote, f"{path}/consoleText", None if has_results else part)
    # Time limits and lost agents also abort builds, so only the log shows a deliberate abort.
    by_choice = result == "ABORTED" and _BY_CHOICE.search(ending.text) and not ending.time_limit
    if result in NOT_GREEN and not by_choice and not part.has_failure:
        part.fail(ending.explain(f"The build ended as {result}, with no failed test."))
