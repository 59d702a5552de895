"""A GitLab with the project group/sub/provider. Each pipeline has one job.

Traits of a build: job (its name), children, is_child, retried (the cases of the job's first try),
updated, report (False for none), expired (its artifacts), log (in place of Go's), and suite_error.
"""

import re
from datetime import datetime

from tests.ingest.servers.stand_ins.builds import CiStandIn, go_log
from tests.ingest.servers.stand_ins.conversions import gitlab_cases
from tests.loopback import Reply

PATH = r"/api/v4/projects/group%2Fsub%2Fprovider/(pipelines|jobs)(?:/(\d+)(?:/(\w+))?)?"


def source_of(build):
    return "parent_pipeline" if build.extra.get("is_child") else "web" if build.manual else "schedule"


def trace_of(output):
    """As the runner stamps it. A line that is long, or has a carriage return, goes on after a plus."""
    lines = [("00O", "section_start:1772424000:step_script\r\x1b[0K\x1b[36;1mExecuting the script\x1b[0;m")]
    lines += [("01O", line) for line in output.splitlines()]
    lines += [("00O", "section_end:1772424060:step_script\r\x1b[0K")]
    return "".join(
        f"2026-03-02T04:00:00.000000Z {stream}{'+' if index else ' '}{piece}\n"
        for stream, line in lines
        for index, piece in enumerate(re.findall(r"[^\r]{1,8192}\r?", line) or [""])
    )


class GitLabStandIn(CiStandIn):
    kind = "gitlab"
    reports_include_children = False
    prefix = ""
    shows_variables = True  # it takes a higher role than reading pipelines does

    @property
    def page_url(self):
        return f"{self.url}{self.prefix}/group/sub/provider/-/pipelines"

    def answer(self, request):
        if not self.has_bearer_token(request):
            return Reply({"message": "401 Unauthorized"}, 401)
        found = re.fullmatch(self.prefix + PATH, request.path)
        if not found or found[3] == "artifacts":
            return Reply({"message": "404 Not Found"}, 404)
        if not found[2]:
            return self._page(request, self._pipelines(request.query))
        if found[3] == "trace":
            build = self.build(int(found[2]) // 10)
            cases = build.cases if int(found[2]) % 10 else build.extra["retried"]
            return Reply(trace_of(build.extra.get("log", go_log(cases))))
        build = self.build(found[2])
        if not found[3]:
            return Reply(self._pipeline(build) | {"started_at": build.started.isoformat()})
        if found[3] == "variables":
            rows = [
                {"key": key, "variable_type": "env_var", "value": value}
                for key, value in build.parameters.items()
            ]
            return Reply(rows) if self.shows_variables else Reply({"message": "403 Forbidden"}, 403)
        if found[3] == "test_report":
            return Reply({"test_suites": self._suites(build)})
        if found[3] == "jobs":
            return self._page(request, self._jobs(build, request.query.get("include_retried") == "true"))
        children = [self._pipeline(child) for child in build.extra.get("children", [])]
        bridges = [
            {"name": f"trigger-{n}", "downstream_pipeline": row} for n, row in enumerate([*children, None])
        ]
        return self._page(request, bridges)

    def _page(self, request, rows):
        size, number = min(int(request.query.get("per_page", 20)), 100), int(request.query.get("page", 1))
        following = number + 1 if number * size < len(rows) else ""
        return Reply(rows[(number - 1) * size : number * size], headers={"X-Next-Page": following})

    def _pipelines(self, query):
        sources = [query["source"]] if "source" in query else ["schedule", "web"]
        after = datetime.fromisoformat(query["updated_after"])
        return [
            self._pipeline(build)
            for build in reversed(self.builds)
            if source_of(build) in sources and build.extra.get("updated", build.started) > after
        ]

    def _pipeline(self, build):
        return {
            "id": build.id,
            "status": "running" if build.running else "failed" if build.red else "success",
            "source": source_of(build),
            "ref": build.branch,
            "sha": f"c0ffee{build.id}",
            "name": None,
            "web_url": f"{self.page_url}/{build.id}",
            "created_at": f"{build.started:%Y-%m-%dT%H:%M:%S.000Z}",
            "updated_at": f"{build.extra.get('updated', build.started):%Y-%m-%dT%H:%M:%S.000Z}",
        }

    def _jobs(self, build, include_retried):
        job = {
            "id": build.id * 10 + 1,
            "name": build.extra.get("job", "test"),
            "status": "failed" if build.red else "success",
            "failure_reason": "job_execution_timeout" if build.timed_out else "script_failure",
            "artifacts_expire_at": f"{2020 if build.extra.get('expired') else 2999}-01-01T00:00:00.000Z",
        }
        retried = include_retried and "retried" in build.extra
        return [job, *[job | {"id": build.id * 10, "status": "failed"}] * retried]

    def _suites(self, build):
        cases = gitlab_cases(build.report)
        suite = {
            "name": build.extra.get("job", "test"),
            "test_cases": cases,
            "suite_error": build.extra.get("suite_error"),
        }
        children = build.extra.get("children", []) if self.reports_include_children else []
        own = [suite] if build.extra.get("report", True) and not build.extra.get("expired") else []
        return [*own, *(suite for child in children for suite in self._suites(child))]
