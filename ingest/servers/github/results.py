"""The results of a GitHub Actions run: files in its artifacts, or else its job logs."""

from datetime import timedelta

from ingest.servers.contract import Build, JsonObject
from ingest.servers.github.api import Api
from ingest.servers.github.artifacts import Uploads
from ingest.servers.github.attempts import Attempt, attempts_of, time_of
from ingest.servers.logs import LogEnding, read_log
from ingest.servers.parts import Part
from ingest.servers.selection import Selection
from triage.lib.remote import FinalError

RED = ("failure", "timed_out", "startup_failure")
TIME_LIMIT = "The job has exceeded the maximum execution time."
DEFAULT_LIMIT = timedelta(hours=6)
TIME_TO_STOP = timedelta(minutes=6)  # GitHub gives a cancelled job five minutes to end
NEEDS_CHECKS = (
    "The token may not read the annotation that says which. "
    "A fine-grained token never can, so use a classic one."
)


def read_run(api: Api, build: Build, selection: Selection) -> list[Part]:
    parts: list[Part] = []
    part_names: dict[str, str] = {}
    for attempt in attempts_of(api, build):
        parts += _read_attempt(api, attempt, Uploads(api, attempt, selection, part_names), selection)
    damage = [warning for part in parts for warning in part.warnings]
    if damage and all(part.is_empty for part in parts):
        raise FinalError(" ".join(damage))
    return parts


def _read_attempt(api: Api, attempt: Attempt, uploads: Uploads, selection: Selection) -> list[Part]:
    parts = uploads.parts
    jobs = [job for job in attempt.jobs if not selection.why_name_left_out(job["name"])]
    failed: list[JsonObject] = []
    for job in sorted(jobs, key=lambda job: job.get("started_at") or ""):
        own = uploads.by_job[job["id"]]
        if not any(part.has_failure for part in own):
            own = [_read_job(api, attempt, job, uploads, failed)]
            parts += own
        if any(part.has_failure for part in own):
            failed.append(job)

    whole = attempt.part_named("")
    whole.warnings, whole.files_gone = uploads.warnings, bool(uploads.lost)
    left_out_is_red = any(job.get("conclusion") in RED for job in attempt.jobs if job not in jobs)
    if attempt.conclusion in RED and not left_out_is_red and not any(part.has_failure for part in parts):
        ended = f"The run ended as {attempt.conclusion}, with no failed test."
        whole.fail(TIME_LIMIT if attempt.conclusion == "timed_out" else ended)
    return [*parts, whole]


def _read_job(
    api: Api, attempt: Attempt, job: JsonObject, uploads: Uploads, failed_before: list[JsonObject]
) -> Part:
    """What the log adds to a job whose artifacts show no failure."""
    part, conclusion = attempt.part_for(job), job.get("conclusion")
    green = conclusion not in (*RED, "cancelled")
    own, unowned, lost = uploads.by_job[job["id"]], uploads.by_job[None], job["id"] in uploads.lost
    if green and (own or (unowned and not uploads.lost)):
        return part
    ending = read_log(api, f"actions/jobs/{job['id']}/logs", None if own else part)

    # Skip the log's tests if an artifact has them too, unless both are matrix cells, which share tests.
    tests = part.tests
    copies = [
        other for other in uploads.parts if not (lost or (part.cell and other.cell)) and tests & other.tests
    ]
    if copies:
        part = attempt.part_for(job)
        explained = any(copy.has_failure for copy in copies)
    elif part.is_empty and not own:
        sums_up = not part.cell and any(_came_after(job, other) for other in failed_before)
        explained = sums_up or any(other.has_failure for other in unowned)
    else:
        explained = part.has_failure
    if not (green or explained):
        _explain(api, job, part, ending, lost)
    elif part.is_cut_off and not ending.time_limit:
        part.name_time_limit(_time_limit(api, job, part))
    return part


def _explain(api: Api, job: JsonObject, part: Part, ending: LogEnding, lost: bool) -> None:
    """Says why the job is not green, unless a person, or another job's failure, cancelled it."""
    conclusion = job["conclusion"]
    ending = ending._replace(time_limit=ending.time_limit or _time_limit(api, job, part))
    if conclusion != "cancelled" or ending.time_limit:
        tests = "its artifact is lost" if lost else "no test is known to have failed"
        part.fail(ending.explain(f"The job ended as {conclusion}, and {tests}."))


def _time_limit(api: Api, job: JsonObject, part: Part) -> str:
    """TIME_LIMIT, if the job ran out of time. It is then "cancelled", and only an annotation says why."""
    if job["conclusion"] != "cancelled":
        return TIME_LIMIT if job["conclusion"] == "timed_out" else ""
    try:
        annotations = api.get_json(f"check-runs/{job['id']}/annotations")
    except FinalError as error:
        start, end = time_of(job, "started_at"), time_of(job, "completed_at")
        if start and end and DEFAULT_LIMIT <= end - start <= DEFAULT_LIMIT + TIME_TO_STOP:
            return TIME_LIMIT
        advice = NEEDS_CHECKS if error.status == 403 else str(error)
        part.doubts.append(f"The job {job['name']} was cancelled, by a person or by its time limit. {advice}")
        return ""
    return TIME_LIMIT if "maximum execution time" in str(annotations) else ""


def _came_after(job: JsonObject, other: JsonObject) -> bool:
    start, end = time_of(job, "started_at"), time_of(other, "completed_at")
    return bool(start and end and start >= end)
