import pytest
from playwright.sync_api import expect

from ingest.models import Source
from tests.browsing import sign_in
from tests.ingest.servers.stand_ins import Case


@pytest.mark.django_db(transaction=True)
def test_connecting_editing_and_watching_a_source(ci, page, live_server, admin_user, ago):
    for days in range(1, 8):
        ci.add_build(ago(days), [Case("TestA")])
    sign_in(page, live_server, admin_user)
    page.clock.install()
    page.goto(f"{live_server.url}/connect/")
    page.get_by_label("Project", exact=True).fill("provider")
    page.get_by_label("URL", exact=True).fill(ci.page_url)
    page.keyboard.press("Enter")
    for width in (390, 1360):
        page.set_viewport_size({"width": width, "height": 700})
        expect(page.get_by_text("7 builds selected")).to_be_in_viewport()
        expect(page.get_by_role("button", name="Connect")).to_be_in_viewport()
    page.get_by_role("button", name="Connect").click()

    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Branch", exact=True).fill("main")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert Source.objects.get().branch == "main"

    page.get_by_role("link", name="Edit").focus()
    Source.objects.update(paused=True)
    page.clock.fast_forward(4000)
    expect(page.get_by_text("Paused")).to_be_visible()
    expect(page.get_by_role("link", name="Edit")).to_be_focused()
