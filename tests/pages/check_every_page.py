"""Opens every page at a phone's and a laptop's width, light and dark. `make pages` and CI run it.

Set SCREENSHOTS to a folder to keep a picture of each.
"""

import os
import re

import pytest

from tests.browsing import sign_in
from tests.shared_data import CHECKOUT
from tests.triage.accounts.routes import addresses_of
from triage.demo.loading import load_demo

AXE = CHECKOUT / ".venv/node_modules/axe-core/axe.min.js"
SERIOUS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
  .filter((each) => ["serious", "critical"].includes(each.impact))
  .map(({ id, nodes: [first] }) => `${id}: ${first.html.slice(0, 160)} ${first.any[0]?.message ?? ""}`)"""
LAYOUT = """() => {
  const found = [], width = document.documentElement.clientWidth;
  const name = (element) => element.outerHTML.slice(0, 160);
  if (document.documentElement.scrollWidth > width) found.push("the page scrolls sideways");
  const shown = (selector) => [...document.querySelectorAll(selector)]
    .filter((each) => each.checkVisibility({ visibilityProperty: true, opacityProperty: true }));
  for (const each of shown(".heat-map td a :is(b, small), .stat > b, .rate, td.number")) {
    const range = document.createRange();
    range.selectNodeContents(each);
    const text = range.getBoundingClientRect();
    const box = each.closest("a, td, .stat, .card, main").getBoundingClientRect();
    const sticksOut = text.left < box.left - 1 || text.right > box.right + 1;
    if (text.width && sticksOut) found.push(`clipped: ${name(each)}`);
  }
  for (const each of shown(".scroll:has(td.number)")) {
    const hidesFigures = each.scrollWidth > each.clientWidth + 1;
    if (hidesFigures) found.push(`scrolls sideways: ${name(each)}`);
  }
  for (const each of shown("main *")) {
    const hasText = [...each.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
    const size = parseFloat(getComputedStyle(each).fontSize);
    if (hasText && !each.closest("svg") && size < 9) found.push(`tiny: ${name(each)}`);
  }
  for (const menu of shown("details.menu").slice(0, 3)) {
    menu.open = true;
    const box = menu.querySelector(".menu-panel").getBoundingClientRect();
    if (box.left < 0 || box.right > width) found.push(`off screen: ${name(menu)}`);
    menu.open = false;
  }
  return found.slice(0, 3);
}"""


def of_the_demo(_project, _user):
    demo, _ = load_demo()
    test = demo.tests.get(name="TestAccTPUNode_tpuNodeFullExample")
    failure, night = test.failures.latest("night", "pk"), demo.latest_night
    routes = """inbox tests flakiest switched_off skip_list trends failures grid compare outages capacity
        drift timeouts leaks unknown teams alerts tickets:list reports:preview"""
    return [
        *(demo.url(route) for route in routes.split()),
        demo.url("test", test.pk),
        demo.url("failure", failure.pk),
        demo.url("signature", failure.signature.key),
        demo.url("run", failure.run_id),
        *(demo.url("night", night, show=show) for show in ("", "failures", "runs")),
        demo.url("tickets:ticket", demo.tickets.earliest("pk").pk),
        demo.url("tickets:draft", test=test.pk),
        demo.url("search", q="quota"),
        demo.url("check", example=1),
    ]


def of_every_route(project, user):
    return [address for name, address, _ in addresses_of(project, user) if not re.match("api:|export_", name)]


@pytest.mark.parametrize("pages", [of_the_demo, of_every_route])
def test_each_fits_and_can_be_read(page, live_server, project, admin_user, admin_client, pages):
    sign_in(page, live_server, admin_user)
    page.add_init_script(path=AXE)
    found, opened = {}, 0
    for address in pages(project, admin_user):
        if (answer := admin_client.get(address)).status_code != 200 or "html" not in answer["Content-Type"]:
            continue
        opened += 1
        for width in (390, 1360):
            page.set_viewport_size({"width": width, "height": 900})
            page.goto(live_server.url + address)
            for chart in page.locator(".chart").all():
                chart.locator("svg").first.wait_for(state="attached")
            for scheme in ("light", "dark"):
                page.emulate_media(color_scheme=scheme)
                if folder := os.environ.get("SCREENSHOTS"):
                    page.screenshot(
                        path=f"{folder}/{re.sub(r'[^a-z0-9]+', '-', address)[1:60]}-{width}-{scheme}.png",
                        full_page=True,
                    )
                page.evaluate("document.querySelectorAll('details.more').forEach((each) => each.open = true)")
                for problem in page.evaluate(LAYOUT) + page.evaluate(SERIOUS):
                    found.setdefault(problem, f"{address} at {width}, {scheme}")
    assert opened >= 30
    assert not found, "\n".join(f"{where}: {problem}" for problem, where in found.items())
