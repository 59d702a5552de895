"""The command, the API and the page."""

import json
from io import StringIO

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.urls import reverse

from tests.histories import MESSAGES, store_history
from tests.ingest.checks.junit import junit
from tests.triage.checks.reports import PANIC
from triage.models import Project, Role, Token

KNOWN, NEW = junit(TestNode=MESSAGES["C"], TestDisk=None), junit(TestNode=PANIC)
GO_LOG = "=== RUN   TestNode\n--- PASS: TestNode (1.00s)\n"
SERVICE_MESSAGES = """##teamcity[testSuiteStarted name='tpu']
##teamcity[testStarted name='TestNode']
##teamcity[testFinished name='TestNode']
"""
GO_EVENTS = "".join(
    json.dumps({"Action": action, "Package": "example.com/tpu", "Test": "TestNode"}) + "\n"
    for action in ("run", "pass")
)


@pytest.fixture(autouse=True)
def history(project):
    store_history(project, {"TestNode": ".C.C..C.", "TestDisk": "DDDDDDDD"})


@pytest.fixture
def command(tmp_path):
    def run(contents, *flags):
        (path := tmp_path / "report").write_text(contents)
        out, errors, code = StringIO(), StringIO(), 0
        try:
            call_command("check_results", path, "--project", "provider", *flags, stdout=out, stderr=errors)
        except SystemExit as stop:
            code = stop.code
        return code, out.getvalue(), errors.getvalue()

    return run


@pytest.fixture
def post(client, project):
    own = Token.objects.issue(project=project, name="pull requests", can_upload=False)

    def send(contents, query="", token=own):
        return client.post(
            f"/api/v1/projects/provider/checks?{query}",
            {"file": sent(contents)},
            headers={"Authorization": f"Bearer {token}"},
        )

    return send


def sent(contents):
    return SimpleUploadedFile("report.xml", contents.encode())


def test_the_command_exits_3_only_on_a_new_failure(command):
    code, out, errors = command(KNOWN, "--format", "json")
    [row] = json.loads(out)
    assert (code, row["status"], row["since"]) == (0, "known", "2023-03-02")
    assert list(row)[:7] == ["suite", "test", "status", "category", "signature", "reason", "tickets"]
    assert "No new failures." in errors and "passing here: TestDisk." in errors
    for form in ("table", "csv", "json", "markdown"):
        code, out, _ = command(NEW, "--format", form)
        assert (code, "TestNode" in out) == (3, True)
    assert command(junit(TestNode=None), "--format", "json")[:2] == (0, "[\n]\n")


@pytest.mark.parametrize("contents", ["", "<testsuites/>", KNOWN[:-20], "make: *** no rule"])
def test_an_empty_or_cut_off_file_is_an_error(command, post, contents):
    with pytest.raises(CommandError) as error:
        command(contents)
    assert error.value.returncode == 1
    response = post(contents)
    assert (response.status_code, response.json()["detail"][:11]) == (400, "report.xml:")


@pytest.mark.parametrize(
    ("start", "end"),
    [
        (GO_LOG, "PASS\n"),
        (GO_LOG + "=== RUN   TestDisk\n", "--- PASS: TestDisk (1.00s)\nok  \texample.com/tpu\t1.0s\n"),
        (GO_EVENTS + '{"Action":"pa', 'ss","Package":"example.com/tpu"}\n'),
        ("PASS tpu.TestNode (1.00s)\n", "\nDONE 1 tests in 1.002s\n"),
        ("> Task :test\nNodeTest > starts() PASSED\n", "\nBUILD SUCCESSFUL in 2s\n"),
        (SERVICE_MESSAGES, "##teamcity[testSuiteFinished name='tpu']\n"),
    ],
    ids=["go", "go, within a test", "go -json", "gotestsum", "gradle", "service messages"],
)
def test_a_green_log_passes_only_with_its_end(command, start, end):
    code, out, _ = command(start, "--format", "json")
    assert (code, [(row["test"], row["status"]) for row in json.loads(out)]) == (3, [(None, "new")])
    assert command(start + end)[0] == 0


def test_a_read_only_token_gets_the_commands_rows(post, command):
    answer = post(KNOWN).json()
    assert answer["failures"] == json.loads(command(KNOWN, "--format", "json")[1])
    assert (answer["passed"], answer["results"]) == (True, 2)
    assert answer["broken_but_passing"] == [
        {"suite": "tpu", "test": "TestDisk", "variant": "default", "since": "2023-03-01"}
    ]


def test_the_status_tells_of_a_new_failure_only_on_request(post):
    assert (post(NEW).status_code, post(NEW).json()["passed"]) == (200, False)
    assert [post(each, "fail=true").status_code for each in (KNOWN, NEW)] == [200, 409]
    assert post(NEW, "variant=Beta").status_code == 400


def test_another_projects_token_is_refused(post):
    other = Token.objects.issue(project=Project.objects.create(name="other"), name="theirs")
    assert [post(KNOWN, token=each).status_code for each in (other, "wrong")] == [404, 401]


def test_a_viewer_checks_on_the_page(client, project, member):
    client.force_login(member(Role.VIEWER))
    page = client.post(project.url("check"), {"results": sent(junit(TestNode="<b>odd</b> failure"))}).text
    assert "1 new failure" in page and "but never this way" in page and "<b>odd" not in page
    page = client.post(project.url("check"), {"results": sent(KNOWN)}).text
    assert "No new failures" in page and "This change may fix them." in page
    assert (
        "report.xml: line 1: the XML is cut off"
        in client.post(project.url("check"), {"results": sent(KNOWN[:-20])}).text
    )


def test_the_page_offers_variants_if_there_are_several(client, project, member):
    client.force_login(member(Role.VIEWER))
    assert "Compare with" not in client.get(project.url("check")).text
    store_history(project, {"TestNode": "..."}, variant="Beta")
    assert (
        "1 new failure" in client.post(project.url("check"), {"results": sent(KNOWN), "variant": "Beta"}).text
    )


def test_the_upload_page_points_pull_requests_to_the_check(client, project, member):
    client.force_login(member(Role.MAINTAINER))
    assert (
        f'<a href="{project.url("check")}">Check the report'
        in client.get(reverse("upload", args=["provider"])).text
    )


def test_no_table_changes(client, project, member, command, post):
    def tables():
        return {model: list(model._base_manager.order_by("pk").values()) for model in apps.get_models()}

    client.force_login(member(Role.VIEWER))
    post(KNOWN)  # a token's first use is noted
    before = tables()
    unseen = junit(TestNode=PANIC, TestAdded="never seen before")
    assert command(unseen)[0] == 3
    assert post(unseen).status_code == 200
    assert "2 new failures" in client.post(project.url("check"), {"results": sent(unseen)}).text
    assert tables() == before
