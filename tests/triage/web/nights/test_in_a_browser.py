import pytest
from playwright.sync_api import expect

from tests.browsing import sign_in
from tests.histories import store_history
from triage.models import Role

LONG_NAME = "TestAccComputeRegionNetworkEndpointGroup_" + "x" * 120


@pytest.fixture
def site_url(page, live_server, project, member):
    for variant in ("GA", "Beta"):
        store_history(project, {"TestAccNode": "....D.C", LONG_NAME: ".CD..T."}, variant=variant)
    sign_in(page, live_server, member(Role.VIEWER))
    return f"{live_server.url}/p/{project.slug}"


def test_the_grid_leads_by_keyboard_to_a_run_its_night_and_what_changed(page, site_url):
    page.goto(f"{site_url}/nights/")
    page.get_by_role("link", name="TestAccNode").first.focus()
    for key in ("End", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("h1")).to_contain_text("Run tpu-2023-03-06")

    page.locator(".crumbs").get_by_role("link", name="6 Mar 2023").click()
    page.get_by_role("link", name="Compare with the night before").click()

    expect(page.locator("#fixed")).to_contain_text("TestAccNode")
    expect(page.locator("#newly_failing")).to_contain_text(LONG_NAME)


def test_every_page_fits_a_phone_and_draws_its_charts(page, site_url, project):
    page.set_viewport_size({"width": 360, "height": 800})
    run = f"runs/{project.runs.first().pk}/"

    for path in ("nights/", "nights/compare/", "nights/2023-03-06/", run, "capacity/", "drift/", "timeouts/"):
        page.goto(f"{site_url}/{path}")
        expect(page.locator(".chart:not(:has(svg))")).to_have_count(0)
        assert page.evaluate("() => document.documentElement.scrollWidth") == 360, path
