from datetime import date

import pytest
from playwright.sync_api import expect

from tests.browsing import sign_in
from tests.histories import store_history
from triage.models import Role

LONG_NAME = "TestAccComputeRegionNetworkEndpointGroup_" + "x" * 120


@pytest.fixture
def site_url(page, live_server, project, member):
    store_history(project, {"TestAccNode": "CCD.", LONG_NAME: "..T."}, first=date(2023, 1, 30))
    sign_in(page, live_server, member(Role.MAINTAINER))
    return f"{live_server.url}/p/{project.slug}"


def test_the_keyboard_leads_from_a_cell_to_its_chart_and_failures(page, site_url):
    page.goto(f"{site_url}/tests/")
    page.get_by_role("link", name="TestAccNode").focus()
    for key in ("End", "ArrowDown", "ArrowLeft", "ArrowUp"):
        page.keyboard.press(key)
    expect(page.locator(".tip")).to_contain_text("Jan 2023: 100% (2 of 2)")

    page.keyboard.press("Enter")

    expect(page.locator("#failures")).to_contain_text("2 in January 2023")
    expect(page.locator(".variant .chart .bartext")).to_have_text(["2/2", "1/2"])
    expect(page.locator("#failures mark").first).to_contain_text("no more capacity")


def test_a_long_name_fits_a_phone(page, site_url, project):
    test = project.tests.get(name=LONG_NAME)
    page.set_viewport_size({"width": 360, "height": 800})

    for path in ("tests/", f"tests/{test.pk}/", f"failures/{test.failures.get().pk}/", "trends/"):
        page.goto(f"{site_url}/{path}")
        assert page.evaluate("() => document.documentElement.scrollWidth") == 360, path
