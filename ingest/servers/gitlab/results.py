"""The test reports of a GitLab pipeline and those below it, or else their job logs."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

from ingest.servers.contract import Build, JsonObject, StillRunning, if_offered
from ingest.servers.gitlab.api import FINISHED, Api, project_in
from ingest.servers.gitlab.report import suite_of
from ingest.servers.logs import add_results, read_log
from ingest.servers.parts import Part
from ingest.servers.selection import Selection

TIME_LIMIT = "Job failed: execution took longer than the job's time limit (job_execution_timeout)."
NO_REASON = "no reason given"
COULD_BE_TESTS = ("script_failure", "unknown_failure", NO_REASON)

_CELL = re.compile(r":? \[(.+?)\]")
_SHARD = re.compile(r":? \[.+\]$| \d+[/: ]\d+$")


@dataclass
class Pipeline:
    project: str
    id: int | str
    prefix: str = ""  # the names of the trigger jobs that lead to it
    suites: list[JsonObject] = field(default_factory=list)
    jobs: list[JsonObject] = field(default_factory=list)  # retried ones too, oldest first

    @property
    def latest_jobs(self) -> list[JsonObject]:
        return list({job["name"]: job for job in self.jobs}.values())

    @property
    def retried_jobs(self) -> list[JsonObject]:
        latest = {job["id"] for job in self.latest_jobs}
        return [job for job in self.jobs if job["id"] not in latest]


def read_pipeline(api: Api, project: str, build: Build, selection: Selection) -> list[Part]:
    whole = Part("", build.details["name"])
    pipelines = _family(api, Pipeline(project, build.id), set(), whole.warnings)
    parts = [part for pipeline in pipelines for part in _latest_parts(api, pipeline)]
    if build.details["status"] == "failed" and not any(part.has_failure or part.doubts for part in parts):
        whole.fail("The pipeline failed, with no failed test.")
    retried = [(pipeline, job) for pipeline in pipelines for job in pipeline.retried_jobs]
    earlier = [
        _earlier_part(api, pipeline, job, number, parts)
        for number, (pipeline, job) in enumerate(sorted(retried, key=lambda pair: pair[1]["id"]), start=1)
    ]
    for part in [whole, *parts]:
        part.ci_attempt = len(retried) + 1
    return [part for part in [whole, *earlier, *parts] if not selection.why_name_left_out(part.name)]


def _family(api: Api, pipeline: Pipeline, seen: set[str], warnings: list[str]) -> list[Pipeline]:
    """A pipeline and all below it, each with only its own tests."""
    seen.add(str(pipeline.id))
    path = f"{pipeline.project}/pipelines/{pipeline.id}"
    pipeline.suites = api.get_json(f"{path}/test_report").get("test_suites") or []
    bridges: list[JsonObject] = []
    with if_offered():
        pipeline.jobs = sorted(
            api.rows(f"{path}/jobs", {"include_retried": "true"}), key=lambda job: job["id"]
        )
    with if_offered():
        bridges = list(api.rows(f"{path}/bridges"))
    below = []
    for bridge in bridges:
        child = bridge.get("downstream_pipeline")
        if not child or str(child["id"]) in seen:
            continue
        if child.get("status", "success") not in FINISHED:
            raise StillRunning(f"Its child pipeline {child['id']} is still running.")
        prefix = f"{pipeline.prefix}{bridge.get('name') or child['id']}/"
        # Try the parent's project first. Ids are unique across projects, so a wrong guess is harmless.
        named = str(
            child.get("project_id") or project_in(urlsplit(child.get("web_url") or "").path, api.prefix)
        )
        for project in dict.fromkeys(filter(None, [pipeline.project, named])):
            with if_offered():
                below += _family(api, Pipeline(project, child["id"], prefix), seen, warnings)
                break
        else:
            warnings.append(f"Downstream pipeline {child['id']} is gone, or hidden from the token.")
    _drop_repeated_cases(pipeline, below)
    return [pipeline, *below]


def _drop_repeated_cases(parent: Pipeline, below: list[Pipeline]) -> None:
    """Removes its children's cases from a parent's report, in case GitLab includes them there."""
    theirs = [suite for child in below for suite in child.suites]
    cases = {_case_key(suite, case) for suite in theirs for case in suite.get("test_cases") or []}
    errors = {(suite.get("name"), suite.get("suite_error")) for suite in theirs}
    for suite in parent.suites:
        suite["test_cases"] = [
            case for case in suite.get("test_cases") or [] if _case_key(suite, case) not in cases
        ]
        if (suite.get("name"), suite.get("suite_error")) in errors:
            suite["suite_error"] = None


def _case_key(suite: JsonObject, case: JsonObject) -> tuple[Any, ...]:
    return suite.get("name"), case.get("classname"), case["name"]


def _latest_parts(api: Api, pipeline: Pipeline) -> list[Part]:
    reported: dict[str, Part] = {}
    for suite in pipeline.suites:
        part = reported.setdefault(suite.get("name") or "", _part(pipeline, suite.get("name") or ""))
        part.add_suites([suite_of(suite)])
        if suite.get("suite_error"):
            part.fail(f"GitLab could not read the test report: {suite['suite_error']}")
    reported = {name: part for name, part in reported.items() if not part.is_empty}
    jobs = [job for job in pipeline.latest_jobs if job.get("status") in ("success", "failed")]
    # Suites are usually named after jobs. One that matches no job's name could belong to any job.
    names = {name for job in jobs for name in (job["name"], _group(job["name"]))}
    unowned = [part for name, part in reported.items() if name not in names]
    parts = list(reported.values())
    for job in jobs:
        own = reported.get(job["name"]) or reported.get(_group(job["name"]))
        candidates = [own] if own else unowned
        red = job["status"] == "failed" and not job.get("allow_failure")
        if not reported or (red and not any(part.has_failure for part in candidates)):
            parts.append(_read_job(api, pipeline, job, red, has_results=bool(candidates)))
    return parts


def _read_job(api: Api, pipeline: Pipeline, job: JsonObject, red: bool, has_results: bool) -> Part:
    part = _part(pipeline, job["name"], job.get("web_url") or "")
    ending = read_log(api, f"{pipeline.project}/jobs/{job['id']}/trace", None if has_results else part)
    reason = job.get("failure_reason") or NO_REASON
    if reason == "job_execution_timeout" and not ending.time_limit:
        ending = ending._replace(time_limit=TIME_LIMIT)
        part.name_time_limit(TIME_LIMIT)
    expired = not has_results and _has_expired(job)
    part.files_gone |= expired
    if red and not part.has_failure:
        if expired and reason in COULD_BE_TESTS and not ending.time_limit:
            part.doubts.append(
                f"The job {part.name} failed, and its artifacts have expired, so why is not known."
            )
        else:
            part.fail(ending.explain(f"The job failed ({reason}), with no failed test."))
    return part


def _has_expired(job: JsonObject) -> bool:
    """GitLab then answers as if the job had never had a report."""
    expiry = job.get("artifacts_expire_at")
    return bool(expiry and datetime.fromisoformat(expiry) <= datetime.now(UTC))


def _earlier_part(api: Api, pipeline: Pipeline, job: JsonObject, number: int, latest: list[Part]) -> Part:
    """The results of a job that was retried. The report drops them, so read its artifacts or log."""
    names = [pipeline.prefix + name for name in (job["name"], _group(job["name"]))]
    retries = [part for part in latest if part.name in names and part.attempts]
    part = _part(pipeline, job["name"])
    if job.get("status") == "failed" and retries:
        with if_offered(), api.download(f"{pipeline.project}/jobs/{job['id']}/artifacts") as archive:
            add_results(part, archive, f"the artifacts of {job['name']}")
        if part.is_empty:
            read_log(api, f"{pipeline.project}/jobs/{job['id']}/trace", part)
        # A log may spell test names differently, so keep only the tests that the report has.
        known = retries[0].tests
        part.attempts = [attempt for attempt in part.attempts if (attempt.suite, attempt.test) in known]
        part.name, part.cell, part.ci_attempt = retries[0].name, retries[0].cell, number
    return part


def _part(pipeline: Pipeline, job_name: str, url: str = "") -> Part:
    name = pipeline.prefix + job_name
    return Part(name, _group(job_name) or "tests", ", ".join(_CELL.findall(name)), url)


def _group(job_name: str) -> str:
    """The name that parallel jobs share."""
    return _SHARD.sub("", job_name)
