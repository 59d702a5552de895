"""Which jobs and artifacts belong to each attempt at a run, and which job made an artifact.

GitHub says neither of an artifact, so both are told from times and names.
"""

import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from ingest.servers.contract import Build, if_offered
from ingest.servers.github.api import Api

Row = dict[str, Any]

_CLOCK_SKEW = timedelta(seconds=30)


@dataclass
class Attempt:
    number: int
    started_at: datetime
    conclusion: str | None
    jobs: list[Row] = field(default_factory=list)
    artifacts: list[Row] = field(default_factory=list)


def attempts_of(api: Api, build: Build) -> list[Attempt]:
    path, last = f"actions/runs/{build.id}", int(build.revision)
    attempts = []
    for number in range(1, last):
        with if_offered():
            row = api.get_json(f"{path}/attempts/{number}")
            started_at = time_of(row, "run_started_at") or build.started_at
            attempts.append(Attempt(number, started_at, row.get("conclusion")))
    if last > 1 and not (attempts and attempts[0].number == 1):
        attempts.insert(0, Attempt(1, build.started_at, None))
    attempts.append(
        Attempt(last, datetime.fromisoformat(build.details["last_start"]), build.details["conclusion"])
    )

    seen: set[tuple[str, str | None]] = set()
    for attempt in attempts:
        jobs: list[Row] = []
        with if_offered():
            jobs = api.rows(
                f"{path}/jobs" if attempt.number == last else f"{path}/attempts/{attempt.number}/jobs", "jobs"
            )
        # Re-running only the failed jobs lists the others again, with their old times.
        attempt.jobs = [
            job for job in jobs if _identity(job) not in seen and job.get("conclusion") != "skipped"
        ]
        seen.update(map(_identity, jobs))

    for artifact in api.rows(f"{path}/artifacts", "artifacts"):
        made = time_of(artifact, "created_at")
        begun = [attempt for attempt in attempts if made is None or attempt.started_at <= made]
        (begun or attempts[:1])[-1].artifacts.append(artifact)
    return attempts


def maker_of(artifact: Row, jobs: list[Row]) -> Row | None:
    """Of the jobs that ran when it was made, the one with the closest name, unless that is a tie."""
    made = time_of(artifact, "created_at")
    running = [job for job in jobs if made and _was_running(job, made)] or jobs
    words = _words(artifact["name"])
    shared = [len(words & _words(job["name"])) for job in running]
    best = [job for job, count in zip(running, shared, strict=True) if count == max(shared)]
    return best[0] if len(best) == 1 else None


def time_of(row: Row, key: str) -> datetime | None:
    return datetime.fromisoformat(row[key]) if row.get(key) else None


def _identity(job: Row) -> tuple[str, str | None]:
    return job["name"], job.get("started_at") or str(job["id"])


def _was_running(job: Row, time: datetime) -> bool:
    start, end = time_of(job, "started_at"), time_of(job, "completed_at")
    return not (start and end) or start <= time <= end + _CLOCK_SKEW


def _words(name: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+", name.lower()))
