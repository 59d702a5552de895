"""What a new site is for, done in a browser: from an upload, through a worker, to a classified failure."""

from xml.sax.saxutils import escape

from playwright.sync_api import expect

from tests.browsing import set_up_first_admin
from tests.histories import MESSAGES

REPORT = f"""<testsuite name="tpu" timestamp="2023-03-01T02:00:00">
  <testcase classname="tpu" name="TestAccNode"><failure>{escape(MESSAGES["C"])}</failure></testcase>
  <testcase classname="tpu" name="TestAccDisk"/>
</testsuite>"""


def do_the_main_job(site, page):
    missing = []
    page.on("response", lambda response: response.status >= 400 and missing.append(response.url))
    set_up_first_admin(page, site)
    page.get_by_role("link", name="Upload results").click()
    page.get_by_role("textbox", name="Project").fill("provider")
    report = {"name": "report.xml", "mimeType": "text/xml", "buffer": REPORT.encode()}
    page.locator("[type=file]").set_input_files(report)
    page.get_by_role("button", name="Upload").click()
    page.locator("a[href^='/p/provider/']").first.wait_for(timeout=120_000)

    page.goto(f"{site.url}/p/provider/")
    expect(page.get_by_text("no more capacity").first).to_be_visible()
    page.goto(f"{site.url}/p/provider/trends/")
    expect(page.locator(".js-plotly-plot").first).to_be_visible()
    assert missing == []
