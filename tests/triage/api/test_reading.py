import pytest
from django.contrib.auth.models import User
from playwright.sync_api import expect

from tests.browsing import sign_in
from tests.histories import store_history
from triage.api.listings import VERDICT_COLUMNS
from triage.figures.rate_table import RATE_COLUMNS
from triage.models import Project, Role, Token
from triage.tickets.failure_rows import FAILURE_COLUMNS
from triage.tickets.linking import link_ticket

API = "/api/v1/projects/provider"
LISTS = ["tests", "rates", "failures", "verdicts", "tickets", "inbox", "events", "outages"]


@pytest.fixture(autouse=True)
def history(project):
    store_history(project, {"TestA": ".CC.D", "TestB": "....."})
    link_ticket(project, "b/261834151", signature=project.signatures.get(category="capacity"))


@pytest.mark.parametrize("name", LISTS)
def test_reading_follows_the_pages_access_rules(client, project, member, name):
    def status(of=None):
        headers = {"Authorization": f"Bearer {Token.objects.issue(project=of, name='ci')}"} if of else {}
        return client.get(f"{API}/{name}", headers=headers).status_code

    assert (status(), status(project), status(Project.objects.create(name="other"))) == (401, 200, 404)
    client.force_login(User.objects.create_user("outsider"))
    assert status() == 404
    client.force_login(member(Role.VIEWER))
    assert status() == 200
    client.logout()
    Project.objects.update(public=True)
    assert status() == 200


@pytest.mark.parametrize(
    ("name", "columns"),
    [("rates", RATE_COLUMNS), ("failures", (*FAILURE_COLUMNS, "id")), ("verdicts", VERDICT_COLUMNS)],
)
def test_rows_have_the_commands_columns(admin_client, name, columns):
    assert tuple(admin_client.get(f"{API}/{name}").json()["items"][0]) == columns


def test_following_next_gives_each_matching_row_once(admin_client):
    address, rows = f"{API}/failures?category=capacity&limit=1", []
    while address:
        page = admin_client.get(address).json()
        address, rows = page["next"], rows + page["items"]
    assert [(row["run"], row["tickets"]) for row in rows] == [
        ("tpu-2023-03-02", ["b/261834151"]),
        ("tpu-2023-03-03", ["b/261834151"]),
    ]


def test_a_ticket_says_what_it_covers(admin_client, project):
    [ticket] = admin_client.get(f"{API}/tickets").json()["items"]
    assert ticket["links"] == [
        {"signature": project.signatures.get(category="capacity").key, "suite": None, "test": None}
    ]


@pytest.mark.parametrize(
    "query", ["limit=0", "offset=99999999999999999999", "since=March", "test=%00", "category=x"]
)
def test_a_bad_parameter_is_named(admin_client, query):
    answer = admin_client.get(f"{API}/failures?{query}")
    assert (answer.status_code, answer.json()["detail"][0]["loc"][-1]) == (422, query.partition("=")[0])


def test_the_openapi_page_lists_the_routes_and_loads_nothing_from_elsewhere(live_server, page, admin_user):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    sign_in(page, live_server, admin_user)
    page.goto(f"{live_server.url}/api/v1/docs")
    expect(page.get_by_text("Upload a run")).to_be_visible()
    assert all(url.startswith(live_server.url) for url in requested)
