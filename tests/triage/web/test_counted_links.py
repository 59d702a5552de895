"""Every link that shows a count is followed, and must open that many rows."""

import csv
import json
import re
from urllib.parse import urljoin

import pytest
from lxml import html

from ingest.uploads.importing import import_files
from tests.shared_data import SHARED, needs_shared
from triage.demo.loading import load_demo

LISTS = re.compile(r"/failures/\?|#failures|show=failures|/tests/\?.*(verdict|team)=|change=")
OF_RUNS = re.compile(r"([\d,]+) of [\d,]+")
ALONE = re.compile(
    r"(?:[A-Za-z ]*?)([\d,]+)"
    r"(?: ?(?:tests?|rates?|broken|flaky|just began failing|in all|\d.* of test time.*))?"
)


def count_in(link):
    said = " ".join(filter(None, map(link.get, ("aria-label", "aria-description", "title"))))
    text = " ".join(" ".join(link.itertext()).split())
    found = OF_RUNS.search(said) or OF_RUNS.search(text) or ALONE.fullmatch(text)
    return found and int(found[1].replace(",", ""))


class Follower:
    def __init__(self, client):
        self.client, self.followed = client, {}

    def rows_at(self, url):
        if url not in self.followed:
            context = self.client.get(url).context
            page = context["sections"][0].page if "change=" in url else context["rows"]
            self.followed[url] = page.paginator.count
        return self.followed[url]

    def check(self, address):
        page = html.fromstring(self.client.get(address).text)
        linked = set()
        for link in page.xpath("//main//a[@href]"):
            url = urljoin(address, link.get("href"))
            linked.add(url)
            if LISTS.search(url) and (count := count_in(link)) is not None and url != address:
                assert self.rows_at(url) == count, f"{url}, from {address}"
        # A bar opens what its table's row does. A heat map's own chart has no table.
        for chart in page.xpath("//*[@data-figure][not(parent::*[@class='heat-margin'])]"):
            for trace in json.loads(chart.get("data-figure"))["data"]:
                urls = {url for url in trace.get("meta", {}).get("urls", []) if url and "?" in url}
                assert urls <= linked, address
        return page

    def check_download(self, address):
        """A row of the file for each cell, with the same count."""
        page = self.client.get(address)
        file = self.client.get(f"{address}&format=csv").getvalue().decode().splitlines()
        rows = list(csv.DictReader(file))
        assert (
            len({(row["suite"], row["test"], row["variant"]) for row in rows})
            == page.context["rows"].paginator.count
        )
        cells = html.fromstring(page.text).xpath("//table[@class='heat-map']//td/a")
        failures = sum(int(row["failures"]) for row in rows)
        assert sum(count_in(cell) or 0 for cell in cells) == failures
        charts = html.fromstring(page.text).xpath("//*[@class='heat-margin']/*/@data-figure")
        bars = [
            url for chart in charts for trace in json.loads(chart)["data"] for url in trace["meta"]["urls"]
        ]
        assert sum(map(self.rows_at, filter(None, bars))) == failures


def walk(client, project, test, search, narrowings):
    follower, signature = Follower(client), test.failures.latest("night").signature
    last = project.latest_night
    pages = [project.url(route) for route in ("inbox", "teams", "compare", "outages")]
    pages.append(project.url("night", last))
    pages += [project.url("signature", signature.key, by=by) for by in ("months", "nights")]
    for narrowed in narrowings:
        pages += [
            project.url("trends", months=3, **narrowed),
            project.url("test", test.pk, months=3, **narrowed),
        ]
        pages += [
            project.url(route, **narrowed) for route in ("capacity", "drift", "timeouts", "leaks", "grid")
        ]
        pages.append(heat_map := project.url("tests", q=search, months=3, **narrowed))
        follower.check_download(heat_map)
    for address in pages:
        follower.check(address)
    return follower.followed


def test_on_the_demo(admin_client):
    project, _ = load_demo()
    test, team = (
        project.tests.get(name="TestAccTPUNode_tpuNodeFullExample"),
        project.teams.get(name="compute"),
    )
    narrowings = [{}, {"variant": "Beta", "category": "plan_drift"}, {"outages": "out", "team": team.pk}]
    assert len(walk(admin_client, project, test, "TPUNode", narrowings)) > 200


@needs_shared
def test_on_azures_history(admin_client):
    project, _ = import_files([SHARED / "history/azure-terraform-quickstarts/results.csv.gz"], "azure")
    test = project.failures.filter(category="plan_drift").latest("night", "pk").test
    narrowings = [{}, {"category": "plan_drift"}, {"outages": "out", "suite": "quickstart"}]
    assert len(walk(admin_client, project, test, "101-vm", narrowings)) > 100


@pytest.mark.parametrize("value", ["\0", "9" * 30, "0001-01-01", "9999-12-31", "-1", "with", "capacity"])
def test_odd_values_never_break_the_list(admin_client, project, value):
    names = (
        "first last month suite variant category fault signature team test series outage outages part page"
    )
    assert admin_client.get(project.url("failures", **dict.fromkeys(names.split(), value))).status_code == 200
