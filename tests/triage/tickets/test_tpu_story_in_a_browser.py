"""The whole installation: web server, worker and scheduler, with a browser and two stand-in trackers."""

import csv
import re

import pytest
from playwright.sync_api import expect

from tests.browsing import set_up_first_admin
from tests.histories import MESSAGES, at
from tests.programs import wait_for
from tests.triage.tickets.arrangements import NODE, TOKEN_VARIABLE, before_night, night
from tests.triage.tickets.stand_ins import TOKEN

# Capacity fails on 10 nights of 31 and drift on 10, and twice the service does.
MARCH = "CD.CD.CD.CDECD.CD.CD.CDECD..CD."


class Maintainer:
    def __init__(self, site, page):
        self.site, self.page, self.nights = site, page, 0

    def import_nights(self, marks):
        path = self.site.folder / f"from-{self.nights}.csv"
        with path.open("w", newline="") as file:
            rows = csv.writer(file)
            rows.writerow(["run", "started_at", "suite", "test", "status", "duration", "message", "variant"])
            for index, mark in enumerate(marks, start=self.nights):
                result = ["tpu", NODE, "passed" if mark == "." else "failed", 300, MESSAGES.get(mark, "")]
                rows.writerows(
                    [index, at(night(index)).isoformat(), *result, variant] for variant in ("GA", "Beta")
                )
        self.nights += len(marks)
        self.site.run("import_results", path, "--project", "google")

    def open(self, path):
        self.page.goto(f"{self.site.url}/p/google/{path}")

    def press(self, name):
        self.page.get_by_role("button", name=name).click()

    def add_tracker(self, server):
        self.open("tickets/setup/trackers/new/")
        self.page.get_by_label("Kind").select_option(server.kind)
        self.page.get_by_label("URL", exact=True).fill(server.page)
        self.page.get_by_label("Token variable").fill(TOKEN_VARIABLE)
        self.page.get_by_role("textbox", name="Account").fill(server.user)
        self.press("Save tracker")

    def choose_failures(self, words):
        self.open("tests/")
        self.page.get_by_role("link", name=re.compile("Full.?Example")).first.click()
        choices = self.page.get_by_label("Which failures")
        choices.select_option(choices.locator("option", has_text=words).get_attribute("value"))

    def sync_until(self, words):
        self.open("tickets/")
        self.press("Sync now")
        self.wait_until("tickets/", words)

    def wait_until(self, path, words):
        wait_for(lambda: self.open(path) or words in self.page.inner_text("main"), words)

    def row(self, reference):
        self.open("tickets/")
        return self.page.get_by_role("row").filter(has_text=reference)


@pytest.fixture
def maintainer(site, page):
    site.env[TOKEN_VARIABLE] = TOKEN
    person = Maintainer(site, page)
    person.import_nights(MARCH)
    site.serve()
    set_up_first_admin(page, site)
    return person


def test_separate_tickets_a_close_a_recurrence_and_a_verified_fix(maintainer, site, page, github, jira):
    # The service error has a ticket already, on Jira's second page and behind a rate limit.
    for number in range(3):
        github.add(f"Something else {number}"), jira.add(f"Something else {number}")
    jira.add(f"{NODE} is flaky", f"{{code}}{MESSAGES['E']}{{code}}")
    jira.limit_rate(seconds=1, after=2)
    github.cut_off_next_answer()
    maintainer.add_tracker(github)
    maintainer.add_tracker(jira)
    maintainer.wait_until("tickets/suggestions/", "OPS-4")
    maintainer.press("Accept all 1")

    # The lack of capacity is in a tracker that cannot be reached.
    maintainer.choose_failures("capacity")
    page.get_by_label("Ticket to link").fill("b/261834151")
    maintainer.press("Link ticket")
    expect(page.locator("#tickets")).to_contain_text("b/261834151")

    # The drift is filed with a double click, and GitHub's answer is lost.
    maintainer.choose_failures("tensorflow_version")
    maintainer.press("Draft a ticket")
    expect(page.locator(".preview")).to_contain_text("GA: 32% in Mar 2023, 10 of 31")
    github.lose_next_answer("POST")
    page.get_by_role("button", name="File in acme/provider").dblclick()
    expect(page.get_by_role("status")).to_contain_text("Filed as acme/provider#4")
    (drift,) = github.issues[3:]
    assert (drift.title, drift.labels) == (f"Failing test(s): {NODE}", ["test-failure", "test-failure-10"])
    tickets = {row["category"]: row["tickets"] for row in site.rows("failures", "google")}
    assert tickets == {
        "capacity": ["b/261834151"],
        "plan_drift": ["acme/provider#4"],
        "service_error": ["OPS-4"],
    }

    # Both are closed, and three green nights prove nothing yet.
    maintainer.row("b/261834151").get_by_role("link").first.click()
    page.get_by_label("State", exact=True).select_option("done")
    maintainer.press(re.compile("^Save$"))
    page.get_by_label("Fix date").fill("2023-04-01T00:00")
    maintainer.press("Save fix date")
    github.close(drift, before_night(31))
    maintainer.import_nights("...")
    maintainer.sync_until("Verifying 2")
    for reference in ("b/261834151", "acme/provider#4"):
        expect(maintainer.row(reference)).to_contain_text("GA verifying: 3 of 8 clean runs")

    # The drift comes back, which is no recurrence for the capacity ticket, and no clean run either.
    maintainer.import_nights("D")
    expect(maintainer.row("acme/provider#4")).to_contain_text("Beta failed again on 2023-04-04")
    expect(maintainer.row("b/261834151")).to_contain_text("Beta verifying: 3 of 8 clean runs")
    maintainer.open("")
    expect(page.locator("main")).to_contain_text("Failed again after the fix")
    expect(page.get_by_role("link", name="provider#4 · failed again")).to_be_visible()

    # Its issue is moved to another repository, and closed again with a fix that holds.
    github.move(drift, "acme/modules")
    github.close(drift, before_night(35))
    github.limit_rate(seconds=1)
    maintainer.import_nights("." * 9)
    maintainer.sync_until("acme/modules#5")
    for reference in ("b/261834151", "acme/modules#5"):
        expect(maintainer.row(reference)).to_contain_text(re.compile(r"Beta fixed\s*GA fixed"))
    assert (len(github.writes), jira.writes) == (1, [])
