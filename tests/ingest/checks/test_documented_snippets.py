"""The CI snippets in docs/pull-requests.md, run as their servers run them, against a served site."""

import os
import re
import subprocess

import yaml

from tests.histories import MESSAGES, store_history
from tests.ingest.checks.junit import junit
from tests.programs import program
from tests.shared_data import CHECKOUT
from tests.triage.checks.reports import PANIC
from triage.models import Project, Token

# The report that `make test` leaves, whether the job then passes, and what its reader is told.
CASES = [
    (junit(TestNode=MESSAGES["C"]), True, "no new failures"),
    (junit(TestNode=PANIC), False, "1 new failure"),
    (junit(TestNode=None)[:-20], False, "cut off"),
    (None, False, ""),
]


def documented_jobs():
    """By server: each step's script, and whether the job goes on if it fails."""
    page = (CHECKOUT / "docs/pull-requests.md").read_text()
    code = dict(re.findall(r"(?ms)^\*\*([\w ]+)\*\*.*?^```\w+\n(.*?)^```", page))
    assert list(code) == ["GitHub Actions", "GitLab", "Jenkins", "TeamCity"]
    github, gitlab, jenkins, teamcity = code.values()
    return {
        "GitHub": [(step["run"], step.get("continue-on-error", False)) for step in yaml.safe_load(github)],
        "GitLab": [(line, False) for line in yaml.safe_load(gitlab)["test"]["script"]],
        "Jenkins": [(script, False) for _, script in re.findall(r"(?s)sh ('''|')(.*?)\1", jenkins)],
        "TeamCity": [(teamcity, False)],
    }


def run_job(steps, folder, variables):
    """Whether it passed, and all that it printed or saved."""
    log, passed = "", True
    for script, may_fail in steps:
        done = subprocess.run(
            ["sh", "-ec", script], cwd=folder, env=variables, capture_output=True, text=True
        )
        log += done.stdout
        if not (passed := may_fail or done.returncode == 0):
            break
    return passed, log + "".join(path.read_text() for path in folder.glob("*.md"))


def test_each_snippet_fails_its_job_unless_every_failure_is_excused(live_server, tmp_path):
    program("curl")
    project = Project.objects.create(name="google")
    store_history(project, {"TestNode": ".C.C"})
    (make := tmp_path / "make").write_text("#!/bin/sh\ncp written report.xml\nexit 1\n")
    make.chmod(0o755)
    variables = {
        "PATH": f"{tmp_path}:{os.environ['PATH']}",
        "TRIAGE_URL": live_server.url,
        "TRIAGE_TOKEN": Token.objects.issue(project=project, name="pull requests", can_upload=False),
        "GITHUB_STEP_SUMMARY": "summary.md",
    }
    for server, steps in documented_jobs().items():
        for number, (report, should_pass, words) in enumerate(CASES):
            (folder := tmp_path / f"{server}{number}").mkdir()
            if report:
                (folder / "written").write_text(report)
            passed, told = run_job(steps, folder, variables)
            assert (passed, words in told) == (should_pass, True), f"{server}: {told}"
    assert project.runs.count() == 4
