"""The results of a GitHub Actions run: files in its artifacts, or else its job logs."""

import re

from ingest.servers.contract import Build, if_offered
from ingest.servers.github.api import Api
from ingest.servers.github.attempts import Attempt, Row, attempts_of, maker_of, time_of
from ingest.servers.logs import GONE, LogEnding, add_results, read_log
from ingest.servers.parts import Part
from ingest.servers.selection import Selection
from triage.remote import FinalError

RED = ("failure", "timed_out", "startup_failure")
TIME_LIMIT = "The job has exceeded the maximum execution time."

_CELL = re.compile(r"\((.+)\)")
_LOGS = re.compile(r"(?<![a-z])logs?(?![a-z])", re.IGNORECASE)


def read_run(api: Api, build: Build, selection: Selection) -> list[Part]:
    parts = [
        part
        for attempt in attempts_of(api, build)
        for part in _Reading(api, build, attempt, selection).parts()
    ]
    if all(part.is_empty for part in parts) and (
        damage := [text for part in parts for text in part.warnings]
    ):
        raise FinalError(" ".join(damage))
    return parts


class _Reading:
    """Reads one attempt."""

    def __init__(self, api: Api, build: Build, attempt: Attempt, selection: Selection) -> None:
        self._api, self._attempt, self._selection = api, attempt, selection
        self._workflow = build.details["name"]
        self._uploads: dict[int | None, list[Part]] = {}  # by job id; None where the job cannot be told
        self._lost: set[int | None] = set()  # jobs with an artifact that has expired or is damaged
        self._warnings: list[str] = []

    def parts(self) -> list[Part]:
        self._read_artifacts()
        parts = [part for uploads in self._uploads.values() for part in uploads]
        jobs = [job for job in self._attempt.jobs if not self._selection.why_name_left_out(job["name"])]
        failed_tests: list[Row] = []
        for job in sorted(jobs, key=lambda job: job.get("started_at") or ""):
            own = self._uploads.get(job["id"], [])
            if not any(part.has_failure for part in own):
                own = [self._read_job(job, own, failed_tests)]
                parts += own
            if any(part.has_failure for part in own):
                failed_tests.append(job)
        whole = Part("", self._workflow, ci_attempt=self._attempt.number, warnings=self._warnings)
        left_out_is_red = any(job.get("conclusion") in RED for job in self._attempt.jobs if job not in jobs)
        conclusion = self._attempt.conclusion
        if conclusion in RED and not left_out_is_red and not any(part.has_failure for part in parts):
            whole.fail(
                TIME_LIMIT
                if conclusion == "timed_out"
                else f"The run ended as {conclusion}, with no failed test."
            )
        return [*parts, whole]

    def _read_artifacts(self) -> None:
        # Reports come before logs, which often repeat them.
        for artifact in sorted(
            self._attempt.artifacts, key=lambda row: (bool(_LOGS.search(row["name"])), row["name"])
        ):
            job = maker_of(artifact, self._attempt.jobs)
            if self._selection.why_name_left_out(artifact["name"], job["name"] if job else ""):
                continue
            job_id = job["id"] if job else None
            earlier = self._uploads.get(job_id, [])
            part = (
                self._part(job)
                if job
                else Part(artifact["name"], self._workflow, ci_attempt=self._attempt.number)
            )
            if job and earlier:
                part.name += f"/{artifact['name']}"
            if not self._download(artifact, part):
                self._lost.add(job_id)
                self._warnings += part.warnings
            repeats = _LOGS.search(artifact["name"]) and any(part.tests & other.tests for other in earlier)
            if not part.is_empty and not repeats:
                self._uploads[job_id] = [*earlier, part]

    def _download(self, artifact: Row, part: Part) -> bool:
        """False if whatever results it held are lost."""
        if artifact.get("expired"):
            return False
        try:
            with self._api.download(f"actions/artifacts/{artifact['id']}/zip") as archive:
                add_results(part, archive, artifact["name"])
        except FinalError as error:
            if error.status not in (*GONE, None):  # with no status, it was too large
                raise
            return False
        return not (part.is_empty and part.warnings)

    def _read_job(self, job: Row, uploads: list[Part], failed_before: list[Row]) -> Part:
        """What the log adds to a job whose artifacts show no failure."""
        part, conclusion = self._part(job), job.get("conclusion")
        green = conclusion not in (*RED, "cancelled")
        if green and (uploads or (None in self._uploads and not self._lost)):
            return part
        ending = read_log(self._api, f"actions/jobs/{job['id']}/logs", None if uploads else part)
        if self._was_uploaded_elsewhere(part):
            return self._part(job) if self._upload_shows_failure(part) or green else self._failed(job, ending)
        if green or part.has_failure:
            return part
        unowned_failure = not uploads and any(other.has_failure for other in self._uploads.get(None, []))
        if part.is_empty and (unowned_failure or any(_waited_for(job, other) for other in failed_before)):
            return part
        part.failures = self._failed(job, ending).failures
        return part

    def _was_uploaded_elsewhere(self, part: Part) -> bool:
        """A later job often gathers every job's results. Matrix cells, though, share tests by design."""
        others = [other for uploads in self._uploads.values() for other in uploads]
        return any(part.tests & other.tests for other in others if not (part.cell and other.cell))

    def _upload_shows_failure(self, part: Part) -> bool:
        others = [other for uploads in self._uploads.values() for other in uploads]
        return any(other.has_failure and part.tests & other.tests for other in others)

    def _failed(self, job: Row, ending: LogEnding) -> Part:
        part, conclusion = self._part(job), job.get("conclusion")
        if not ending.time_limit and (conclusion == "timed_out" or self._hit_time_limit(job)):
            ending = ending._replace(time_limit=TIME_LIMIT)
        if conclusion != "cancelled" or ending.time_limit:
            tests = "its artifact is lost" if job["id"] in self._lost else "no test is known to have failed"
            part.fail(ending.explain(f"The job ended as {conclusion}, and {tests}."))
        return part

    def _hit_time_limit(self, job: Row) -> bool:
        """A job that runs out of time is "cancelled", and only an annotation says why."""
        if job.get("conclusion") == "cancelled":
            with if_offered():
                return "maximum execution time" in str(
                    self._api.get_json(f"check-runs/{job['id']}/annotations")
                )
        return False

    def _part(self, job: Row) -> Part:
        cell = _CELL.search(job["name"])
        return Part(
            job["name"],
            _CELL.sub("", job["name"]).strip() or self._workflow,
            cell[1] if cell else "",
            job.get("html_url") or "",
            self._attempt.number,
        )


def _waited_for(job: Row, other: Row) -> bool:
    """A job that sums up the others fails because they did. A matrix cell that queued is not one."""
    start, end = time_of(job, "started_at"), time_of(other, "completed_at")
    return bool(start and end and start >= end) and not _CELL.search(job["name"])
