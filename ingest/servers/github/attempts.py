"""Which jobs and artifacts belong to each attempt at a run."""

import re
from dataclasses import dataclass, field
from datetime import datetime

from ingest.servers.contract import Build, JsonObject, if_offered
from ingest.servers.github.api import Api
from ingest.servers.parts import Part

_CELL = re.compile(r"\((.+)\)")


@dataclass
class Attempt:
    workflow: str
    number: int
    started_at: datetime
    conclusion: str | None
    jobs: list[JsonObject] = field(default_factory=list)
    artifacts: list[JsonObject] = field(default_factory=list)

    def part_named(self, name: str) -> Part:
        return Part(name, self.workflow, ci_attempt=self.number)

    def part_for(self, job: JsonObject) -> Part:
        suite = _CELL.sub("", job["name"]).strip() or self.workflow
        cell = "".join(_CELL.findall(job["name"]))
        return Part(job["name"], suite, cell, job.get("html_url") or "", self.number)


def attempts_of(api: Api, build: Build) -> list[Attempt]:
    path, last = f"actions/runs/{build.id}", int(build.revision)
    latest = {"run_started_at": build.details["last_start"], "conclusion": build.details["conclusion"]}
    attempts = []
    seen: set[tuple[object, ...]] = set()
    for number in range(1, last + 1):
        own_path = path if number == last else f"{path}/attempts/{number}"
        row: JsonObject = latest if number == last else {}
        jobs: list[JsonObject] = []
        with if_offered():
            row = row or api.get_json(own_path)
        with if_offered():
            jobs = api.rows(f"{own_path}/jobs", "jobs")
        started_at = time_of(row, "run_started_at") or time_of(row, "created_at") or build.started_at
        # Re-running only the failed jobs lists the others again, with their old times.
        ran = [job for job in jobs if _identity(job) not in seen and job.get("conclusion") != "skipped"]
        seen.update(map(_identity, jobs))
        attempts.append(Attempt(build.details["name"], number, started_at, row.get("conclusion"), ran))

    # GitHub does not say which attempt made an artifact, so go by its creation time.
    for artifact in api.rows(f"{path}/artifacts", "artifacts"):
        made = time_of(artifact, "created_at")
        begun = [attempt for attempt in attempts if made is None or attempt.started_at <= made]
        (begun or attempts[:1])[-1].artifacts.append(artifact)
    return attempts


def time_of(row: JsonObject, key: str) -> datetime | None:
    return datetime.fromisoformat(row[key]) if row.get(key) else None


def _identity(job: JsonObject) -> tuple[object, ...]:
    return job["name"], job.get("started_at") or job["id"], job.get("conclusion")
