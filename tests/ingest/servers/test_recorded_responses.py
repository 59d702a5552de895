"""Answers captured from real servers are understood."""

import json
from collections import Counter
from datetime import UTC, datetime

from ingest.servers import SERVERS, Selection
from tests.ingest.servers.stand_ins.builds import junit_zip
from tests.loopback import Reply, StandIn
from tests.shared_data import SHARED, needs_shared

pytestmark = needs_shared
LONG_AGO = datetime(2015, 1, 1, tzinfo=UTC)


def recorded(name):
    return json.loads((SHARED / "api" / "recorded" / f"{name}.json").read_text())


class Replay(StandIn):
    """Answers by the end of the path."""

    def __init__(self, answers):
        super().__init__()
        self.answers = answers

    def answer(self, request):
        found = [body for end, body in self.answers.items() if request.path.endswith(end)]
        return Reply(found[0]) if found else Reply("", 404)


def read_all(kind, page, answers, **selection):
    with Replay(answers) as replay:
        server = SERVERS[kind](replay.url + page, "", Selection(**selection))
        builds = server.list_builds(LONG_AGO)
        return builds, server.read(builds[-1])


def test_teamcity():
    answers = {
        "/builds": recorded("teamcity/builds_project"),
        "/testOccurrences": recorded("teamcity/test_occurrences"),
    }
    builds, [run] = read_all("teamcity", "/project/AxiContract", answers)
    assert [(build.id, build.left_out) for build in builds] == [("2", ""), ("1", "")]
    assert [attempt[:3] for attempt in run.attempts] == [("Fixture suite", "same name", "failed")]


def test_a_jenkins_matrix():
    parent = recorded("jenkins/build_matrix_parent")
    answers = {
        "/testReport/api/json": recorded("jenkins/test_report_matrix_small"),
        "/866/api/json": parent,
        "/api/json": {"allBuilds": [parent]},
    }
    _, runs = read_all("jenkins", "/job/citgm-smoker-nobuild/866/", answers, matrix_variants=".+")
    assert Counter(attempt.status for run in runs for attempt in run.attempts) == {"passed": 9, "failed": 3}
    assert len({run.variant for run in runs}) == 12


def test_a_jenkins_pipeline():
    answers = {
        "/api/json": {"allBuilds": recorded("jenkins/all_builds_items_pipeline")},
        "/consoleText": "Finished: SUCCESS",
    }
    builds, _ = read_all("jenkins", "/job/org/job/repo/job/main/", answers)
    assert (builds[0].id, builds[0].branch, builds[0].commit[:7]) == ("org/repo/main#4", "main", "c83ae02")


def test_a_github_rerun_keeps_its_first_date():
    answers = {
        "/runs": {"total_count": 1, "workflow_runs": [recorded("github/run_scheduled_attempt2")]},
        "/jobs": recorded("github/run_jobs"),
        "/artifacts": recorded("github/run_artifacts"),
        "/zip": junit_zip([]),
        "/logs": "Complete job",
    }
    [build], runs = read_all("github", "/o/r/actions", answers)
    assert (build.started_at.day, build.revision, build.left_out, runs) == (24, "2", "", [])


def test_gitlab():
    answers = {"/pipelines": recorded("gitlab/pipelines"), "/test_report": recorded("gitlab/test_report")}
    builds, [run] = read_all("gitlab", "/group/project", answers)
    assert all(build.left_out for build in builds)
    assert [(a.suite, a.status) for a in run.attempts] == [("vulnerability_management_spec", "passed")]
