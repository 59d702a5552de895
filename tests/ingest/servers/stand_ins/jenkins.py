"""A Jenkins whose jobs are those that have builds. A folder named `multi` is a multibranch project.
Every view lists all the folders and jobs below it, however deep.

Traits of a build: job (its names from the top), cause, result, cells (a matrix build's cases by cell),
dead_cells (red, with no report), stages (cases by parallel branch), report (False for none), and log.
"""

import base64
import re
from urllib.parse import quote, unquote

from tests.ingest.servers.stand_ins.builds import CiStandIn, go_log, junit_xml, parse_fields, select
from tests.ingest.servers.stand_ins.conversions import jenkins_suites
from tests.loopback import Reply

NOT_FOUND = Reply("<html><body>Not found</body></html>", 404, {"Content-Type": "text/html"})
PATH = re.compile(r"((?:/(?:job|view)/[^/]+)+)(?:/([^/]+=[^/]+))?(?:/(\d+))?/(.+)")


def job_of(build):
    return build.extra.get("job", ("nightly",))


def suites_of(cases, blocks=()):
    return jenkins_suites(cases if isinstance(cases, str) else junit_xml(cases), blocks)


class JenkinsStandIn(CiStandIn):
    kind = "jenkins"

    @property
    def page_url(self):
        return f"{self.url}/view/all/job/nightly/"

    def answer(self, request):
        expected = f"Basic {base64.b64encode(self.token.encode()).decode()}"
        if self.token and request.headers.get("Authorization") != expected:
            return Reply("<html>Sign in</html>", 401 if "Authorization" in request.headers else 403)
        place, cell, number, page = PATH.fullmatch(request.path).groups()
        names = tuple(map(unquote, re.findall(r"/job/([^/]+)", place)))
        if page == "consoleText":
            return Reply(self._log(self.build(number), cell))
        if not number:
            found = self._item(names, is_view=place.split("/")[-2] == "view")
        else:
            found = (self._report if page.startswith("testReport") else self._build)(self.build(number))
        return Reply(select(found, parse_fields(request.query["tree"], "[]"))) if found else NOT_FOUND

    def _item(self, names, is_view):
        jobs = {job_of(build) for build in self.builds} | {("nightly",)}
        if names in jobs:
            rows = [self._build(build) for build in self.newest_first() if job_of(build) == names]
            return {
                "_class": "hudson.model.FreeStyleProject",
                "builds": rows[:100],
                "allBuilds": rows,
            }
        below = [job for job in jobs if job[: len(names)] == names]
        depths = range(len(names) + 1, 9 if is_view else len(names) + 2)
        children = sorted({job[:depth] for job in below for depth in depths})
        kind = "ListView" if is_view else "WorkflowMultiBranchProject" if names[-1] == "multi" else "Folder"
        rows = [
            {"name": child[-1], "fullName": "/".join(child), "url": "https://elsewhere.example.com/"}
            for child in children
        ]
        return children and {"_class": kind, "jobs": rows}

    def _build(self, build):
        timer = {"_class": "hudson.triggers.TimerTrigger$TimerTriggerCause"}
        cause = (
            {"_class": "hudson.model.Cause$UserIdCause"} if build.manual else build.extra.get("cause", timer)
        )
        revision = {"SHA1": f"c0ffee{build.id}", "branch": [{"name": f"refs/remotes/origin/{build.branch}"}]}
        result = "ABORTED" if build.timed_out else "FAILURE" if build.red else "SUCCESS"
        cells = dict.fromkeys(build.extra.get("cells", []), "SUCCESS")
        cells |= dict.fromkeys(build.extra.get("dead_cells", []), "FAILURE")
        parameters = [
            {"name": name} | ({} if value is None else {"value": value})
            for name, value in build.parameters.items()
        ]
        return {
            "_class": "hudson.matrix.MatrixBuild" if cells else "hudson.model.FreeStyleBuild",
            "number": build.id,
            "result": build.extra.get("result", result),  # set even while the build runs
            "building": False,
            "inProgress": build.running,
            "timestamp": int(build.started.timestamp() * 1000),
            "actions": [{}, {"causes": [cause]}, {"lastBuiltRevision": revision}, {"parameters": parameters}],
            "runs": [
                *(self._child(build, cell, build.id) | {"result": result} for cell, result in cells.items()),
                self._child(build, "os=retired", 0) | {"result": "FAILURE"},
            ],
        }

    def _child(self, build, cell, number):
        return {"number": number, "url": f"{self.url}/job/{quote(job_of(build)[0])}/{cell}/{number}/"}

    def _report(self, build):
        if cells := build.extra.get("cells"):
            return {
                "childReports": [
                    {"child": self._child(build, cell, build.id), "result": {"suites": suites_of(cases)}}
                    for cell, cases in cells.items()
                ]
            }
        if stages := build.extra.get("stages"):
            return {"suites": [suite for name, cases in stages.items() for suite in suites_of(cases, [name])]}
        suites = build.extra.get("report", True) and jenkins_suites(build.report)
        return suites and {"suites": suites}

    def _log(self, build, cell):
        if cell:
            return f"No agent for {cell}\n"
        limit = "Build timed out (after 60 minutes). Marking the build as aborted.\n" * build.timed_out
        return f"Started by timer\n{go_log(build.cases)}{build.extra.get('log', '')}{limit}Finished\n"
