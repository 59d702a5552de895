import json
import re
import subprocess

import pytest

from tests.ingest.uploads.samples import REPORT, cut_off_report, report
from tests.programs import program
from triage.models import Project, Role, Token

RUNS = "/api/v1/projects/provider/runs"


def bearer(project, **fields):
    return {"Authorization": f"Bearer {Token.objects.issue(project=project, name='ci', **fields)}"}


def test_the_tokens_pages_curl_line_uploads_until_the_token_is_revoked(
    live_server, client, project, member, tmp_path
):
    client.force_login(member(Role.ADMIN))
    page = client.post("/p/provider/tokens/", {"name": "ci", "can_upload": "on"}).text
    secret = re.search(r'id="secret">(.+?)<', page)[1]
    line = re.search(r'id="curl">curl(.+?)<', page)[1].replace("http://testserver", live_server.url)
    (tmp_path / "report.xml").write_bytes(REPORT)

    def curl():
        variables = {"TRIAGE_TOKEN": secret, "BUILD_ID": "412"}
        return subprocess.run(
            program("curl") + line, shell=True, env=variables, cwd=tmp_path, capture_output=True
        )

    assert json.loads(curl().stdout)["runs"] == ["412"]
    assert json.loads(curl().stdout)["results"] == 0
    assert secret not in str(list(Token.objects.values())) + client.get("/p/provider/tokens/").text
    client.post(f"/p/provider/tokens/{Token.objects.get().pk}/revoke/")
    assert b"revoked" in curl().stdout


def test_only_the_projects_own_upload_token_may_upload(client, admin_client, project):
    other = Project.objects.create(name="other")
    callers = [(admin_client, {}), (client, bearer(other)), (client, bearer(project, can_upload=False))]
    answers = [each.post(RUNS, {"file": report()}, headers=headers).status_code for each, headers in callers]
    assert (answers, project.runs.count()) == ([401, 403, 403], 0)


@pytest.mark.parametrize(("query", "cause"), [("", "cut.xml"), ("?started_at=soon", "“soon” is not")])
def test_bad_input_names_its_cause_and_stores_nothing(client, project, query, cause):
    answer = client.post(RUNS + query, {"file": [report(), cut_off_report()]}, headers=bearer(project))
    assert (answer.status_code, project.runs.count()) == (400, 0)
    assert answer.json()["detail"].startswith(cause)


def test_too_many_files_are_refused_for_their_number(client, admin_client, project, settings):
    settings.DATA_UPLOAD_MAX_NUMBER_FILES = 1
    for sender, url, headers in ((client, RUNS, bearer(project)), (admin_client, "/p/provider/upload/", {})):
        response = sender.post(url, {"files": [report(), report()]}, headers=headers)
        assert (response.status_code, "Put them in one zip" in response.text) == (400, True)
