"""A GitHub Enterprise Server with one workflow. Downloads redirect, to `storage_url` if that is set.

Traits of a build: attempts, a list that holds each attempt's jobs. Without it there is one job.
"""

import re
from datetime import datetime, timedelta
from mimetypes import guess_type
from typing import NamedTuple
from urllib.parse import urlencode

from tests.ingest.servers.stand_ins.builds import CiStandIn, go_log, junit_zip, zipped
from tests.loopback import Reply

ROOT = re.compile(r"/api/v3/(repos/example/provider|repositories/7)/")


class Job(NamedTuple):
    name: str
    cases: list
    artifact: str = ""  # the name of its upload
    expired: bool = False
    conclusion: str = ""  # by default, that of its cases
    log: str = ""
    annotation: str = ""
    minute: int = 0  # when it starts; it takes `minutes`
    minutes: int = 30
    junit: str = ""  # its upload, in place of a report made from `cases`
    raw: str = ""  # its upload with `archive: false`, which is served as it is
    carried_over: bool = False  # listed again in a re-run of other jobs

    @property
    def ending(self):
        return self.conclusion or ("failure" if any(c.status == "failed" for c in self.cases) else "success")


def attempts_of(build):
    conclusion = "timed_out" if build.timed_out else "failure" if build.red else ""
    artifact = "junit" if build.cases or build.junit else ""
    job = Job("test", build.cases, artifact, conclusion=conclusion, junit=build.junit)
    return build.extra.get("attempts") or [[job]]


def stamp(build, attempt=1, minute=0):
    return f"{build.started + timedelta(days=5 * (attempt - 1), minutes=minute):%Y-%m-%dT%H:%M:%SZ}"


class GitHubStandIn(CiStandIn):
    kind = "github"
    properties = None  # of every JUnit report
    storage_url = ""
    fine_grained = False  # such a token cannot be given the Checks permission

    @property
    def page_url(self):
        return f"{self.url}/example/provider/actions/workflows/nightly.yml"

    def answer(self, request):
        if request.path.startswith("/storage/"):
            return self._stored(*request.path.split("/")[2:])
        if not self.has_bearer_token(request):
            return Reply({"message": "Bad credentials"}, 401)
        routes = {
            r"actions(?:/workflows/nightly.yml)?/runs": self._runs,
            r"actions/runs/(\d+)/attempts/(\d+)": lambda _, run, n: Reply(self._run(self.build(run), int(n))),
            r"actions/runs/(\d+)(?:/attempts/(\d+))?/jobs": self._jobs,
            r"actions/runs/(\d+)/artifacts": self._artifacts,
            r"actions/(artifacts|jobs)/(\d+)/(?:zip|logs)": self._redirect,
            r"check-runs/(\d+)/annotations": self._annotations,
        }
        for pattern, route in routes.items():
            if found := re.fullmatch(pattern, ROOT.sub("", request.path)):
                return route(request, *found.groups())
        return Reply({"message": "Not Found"}, 404)

    def _annotations(self, _, job):
        if self.fine_grained:
            return Reply({"message": "Resource not accessible by personal access token"}, 403)
        return Reply([{"message": self._job(job).annotation}])

    def _page(self, request, key, rows, cap=None):
        size, number = min(int(request.query.get("per_page", 30)), 100), int(request.query.get("page", 1))
        reachable, headers = rows[:cap], {}
        if number * size < len(reachable):
            path = ROOT.sub("/api/v3/repositories/7/", request.path)
            headers["Link"] = (
                f'<{self.url}{path}?{urlencode({**request.query, "page": number + 1})}>; rel="next"'
            )
        return Reply(
            {"total_count": len(rows), key: reachable[(number - 1) * size : number * size]}, 200, headers
        )

    def _runs(self, request):
        start, _, end = request.query["created"].removeprefix(">=").partition("..")
        start, end = datetime.fromisoformat(start), datetime.fromisoformat(end or "9999-01-01T00:00:00Z")
        rows = [self._run(b, len(attempts_of(b))) for b in self.newest_first() if start <= b.started <= end]
        rows = [row for row in rows if request.query.get("event") in (None, row["event"])]
        return self._page(request, "workflow_runs", rows, cap=1000)

    def _run(self, build, attempt):
        endings = {job.ending for job in attempts_of(build)[attempt - 1]} - {"success"}
        return {
            "id": build.id,
            "name": "Nightly",
            "run_number": build.id,
            "run_attempt": attempt,
            "event": "workflow_dispatch" if build.manual else "schedule",
            "status": "in_progress" if build.running else "completed",
            "conclusion": None if build.running else max(endings, default="success"),
            "head_branch": build.branch,
            "head_sha": f"c0ffee{build.id}",
            "created_at": stamp(build),
            "run_started_at": stamp(build, attempt),
            "html_url": f"{self.url}/example/provider/actions/runs/{build.id}",
        }

    def _numbered(self, build):
        """Each job with its attempt, and an id that also serves for its artifact."""
        for attempt, jobs in enumerate(attempts_of(build), start=1):
            for index, job in enumerate(jobs):
                yield build.id * 10_000 + attempt * 1000 + index, attempt, job

    def _job(self, job_id):
        return next(
            job for key, _, job in self._numbered(self.build(int(job_id) // 10_000)) if key == int(job_id)
        )

    def _jobs(self, request, run, wanted):
        build = self.build(run)
        rows = [
            {
                "id": key,
                "name": job.name,
                "conclusion": job.ending,
                "started_at": stamp(build, attempt - job.carried_over, job.minute),
                "completed_at": stamp(build, attempt - job.carried_over, job.minute + job.minutes),
            }
            for key, attempt, job in self._numbered(build)
            if attempt == int(wanted or len(attempts_of(build)))
        ]
        return self._page(request, "jobs", rows)

    def _artifacts(self, request, run):
        build = self.build(run)
        rows = [
            {
                "id": key,
                "name": job.artifact,
                "expired": job.expired,
                "size_in_bytes": len(job.raw.encode()) or 1000,
                "created_at": stamp(build, attempt, job.minute + 29),
            }
            for key, attempt, job in self._numbered(build)
            if job.artifact and not job.carried_over
        ]
        return self._page(request, "artifacts", rows)

    def _redirect(self, _, kind, key):
        if kind == "artifacts" and self._job(key).expired:
            return Reply({"message": "Gone"}, 410)
        return Reply(
            b"", 302, {"Location": f"{self.storage_url or self.url}/storage/{kind}/{key}?signature=x"}
        )

    def _stored(self, kind, key):
        job = self._job(key)
        if kind == "artifacts" and job.raw:
            return Reply(job.raw, headers={"Content-Type": guess_type(job.artifact)[0] or "text/plain"})
        if kind == "artifacts":
            return Reply(zipped(job.junit) if job.junit else junit_zip(job.cases, self.properties))
        lines = (go_log(job.cases) + job.log).splitlines()
        return Reply("\ufeff" + "".join(f"2026-01-01T00:00:00.0000000Z {line}\r\n" for line in lines))
