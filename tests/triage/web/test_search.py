import pytest
from playwright.sync_api import expect

from tests.browsing import sign_in
from tests.histories import store, store_history
from tests.shared_data import needs_shared
from tests.triage.derive.test_azure_outage import runs_between
from tests.triage.search.finding import SKU, found, rows
from tests.triage.teaching.overrides import CAPACITY, TIMEOUT, failed, store_night
from triage.models import Project, Role, Token
from triage.tickets.linking import link_ticket


@pytest.fixture
def viewer(client, member):
    client.force_login(member(Role.VIEWER), backend="django.contrib.auth.backends.ModelBackend")
    return client


def inbox_rows(client, project, text):
    sections = client.get(project.url("inbox", q=text)).context["sections"]
    return [row for section in sections for row in section.rows]


def test_the_page_marks_the_match_and_keeps_text_as_text(project, viewer):
    store_night(project, 0, failed("Test<i>Vm", f"{SKU} <script>"), failed("TestNode", CAPACITY))
    link_ticket(project, "b/77", test=project.tests.get(name="Test<i>Vm"))
    html = viewer.get(project.url("search", q="standard_f2")).text
    assert "&#x27;<mark>Standard_F2</mark>s_v2" in html and "TestNode" not in html
    assert "1 failure on 1 Mar 2023" in html and "b/77" in html
    assert '<option value="SkuNotAvailable">' in html
    assert "Test<mark>&lt;i&gt;</mark>Vm" in viewer.get(project.url("search", q="<i>")).text
    assert "<script>" not in viewer.get(project.url("search", q="</textarea><script>")).text
    assert "in any order" in viewer.get(project.url("search", q="eastus requested")).text
    assert "with these filters" in viewer.get(project.url("search", q="error", zone="mars")).text
    assert "No failure matches" in viewer.get(project.url("search", q="a\0b")).text
    assert "at most 200000" in viewer.post(project.url("search"), {"q": "z" * 200_001}).text
    assert "Search every failure" in viewer.get(project.url("search")).text


def test_outside_a_project_it_searches_those_that_the_visitor_may_read(project, viewer):
    for each in (project, Project.objects.create(name="private")):
        store_night(each, 0, failed(f"Test{each.name}", SKU))
    assert 'action="/search/"' in viewer.get("/").text
    html = viewer.get("/search/?q=Standard_F2").text
    assert "Testprovider" in html and "private" not in html


def test_the_api_pages_the_commands_rows(project, client):
    store_history(project, {"TestAccNode": "CD"})
    headers = {"Authorization": f"Bearer {Token.objects.issue(project=project, name='script')}"}
    first = client.get("/api/v1/projects/provider/search?q=accnode&limit=1", headers=headers).json()
    (item,) = client.get(first["next"], headers=headers).json()["items"]
    nights = {"first_seen": "2023-03-01", "last_seen": "2023-03-01"}
    assert (first["count"], item) == (2, rows(project, "accnode")[1] | nights)
    narrowed = client.get("/api/v1/projects/provider/search?zone=us-central1-b", headers=headers)
    assert narrowed.json()["items"] == [item]
    assert client.get("/api/v1/projects/provider/search?q=%00", headers=headers).json()["count"] == 0
    assert client.get("/api/v1/projects/provider/search?q=accnode").status_code == 401


def test_the_inbox_finds_an_outages_tests_while_it_lasts_and_after(project, viewer):
    store_history(project, {f"TestAcc{number}": "....E" for number in range(30)})
    for text in ("testacc29", "please try AGAIN"):
        (row,) = inbox_rows(viewer, project, text)
        assert row.outage and row.test_count == 30
    assert inbox_rows(viewer, project, "testacc29")[0].tests[0].name == "TestAcc29"
    assert inbox_rows(viewer, project, "TestAcc30") == []

    store_history(project, {f"TestAcc{number}": "     " + "." * 10 for number in range(30)})
    for text, count in (("TestAcc29", 1), ("TestAcc30", 0)):
        assert len(viewer.get(project.url("inbox", q=text)).context["past_outages"]) == count


def test_the_inbox_passes_over_what_a_row_said_long_ago(project, viewer):
    for night in range(20):
        store_night(project, night, failed("TestVm", SKU.replace("7f3a", "aaaa" if night < 2 else "7f3a")))
    assert len(inbox_rows(viewer, project, "vm-7f3a")) == 1
    assert inbox_rows(viewer, project, "vm-aaaa") == []


@needs_shared
def test_azures_inbox_finds_what_its_messages_hold(project, viewer):
    store(project, *runs_between("2026-06-01", "2027"))
    for text in ("Standard_F2", "azurerm_public_ip", "Azure CLI"):
        holding = project.failures.filter(message__text__icontains=text)
        assert found(project, text) == set(holding.values_list("test__name", flat=True))
        latest = set(holding.filter(night=project.latest_night).values_list("test", flat=True))
        assert latest and latest <= {
            each.test_id for row in inbox_rows(viewer, project, text) for each in row.tests
        }


def test_slash_reaches_the_box_and_a_long_paste_is_posted(page, live_server, project, member):
    store_history(project, {"TestAccNode": "CT"})
    sign_in(page, live_server, member(Role.VIEWER))
    page.goto(live_server.url + project.url("tests"))
    page.keyboard.type("/more capacity\n")
    expect(page.locator(".log mark")).to_have_text("more capacity")
    assert page.url.endswith("/search/?q=more+capacity")

    page.wait_for_load_state()  # the results show before the script that hears the key has run
    page.keyboard.press("/")
    page.keyboard.insert_text("=== RUN   TestOther\n" * 200 + TIMEOUT.replace("2XQ7", "9KD4"))
    page.keyboard.press("Enter")
    expect(page.get_by_text("The same error")).to_be_visible()
    assert page.url.endswith("/search/")
    page.get_by_label("Zone or region").fill("mars")
    page.get_by_role("button", name="Filter").click()
    expect(page.get_by_text("with these filters")).to_be_visible()
