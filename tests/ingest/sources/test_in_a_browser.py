from playwright.sync_api import expect

from tests.browsing import set_up_first_admin
from tests.ingest.servers.stand_ins import Case
from tests.programs import wait_for

NO_CAPACITY = 'Error: There is no more capacity in the zone "us-central1-b"'


def test_a_new_site_charts_what_its_worker_scraped(site, page, ci, ago):
    for days in range(1, 9):
        ci.add_build(
            ago(days), [Case("TestAccTPUNode", "failed" if days % 4 == 0 else "passed", NO_CAPACITY)]
        )
    ci.add_build(ago(1), [Case("TestAccTPUNode", "failed")], manual=True)
    site.serve()
    set_up_first_admin(page, site)

    page.get_by_role("link", name="Connect a CI server").click()
    page.get_by_label("URL", exact=True).fill(ci.page_url)
    page.get_by_label("Project", exact=True).fill("provider")
    page.get_by_role("button", name="Show its builds").click()
    expect(page.get_by_text("Started by hand")).to_be_visible()
    page.get_by_role("button", name="Connect", exact=True).click()
    expect(page.get_by_text("8 of 8 builds")).to_be_visible(timeout=120_000)

    def tests_page_is_complete():
        page.goto(f"{site.url}/p/provider/tests/")
        return page.get_by_text("2 of 8").count()

    wait_for(tests_page_is_complete, "the figures")
    page.get_by_role("link", name="TestAccTPUNode").first.click()
    expect(page.locator(".chart .barlayer .point").first).to_be_attached()
    expect(page.get_by_text("Capacity").first).to_be_visible()
