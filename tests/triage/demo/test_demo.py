from datetime import date

import pytest
from playwright.sync_api import expect

from tests.browsing import set_up_first_admin
from triage.demo.loading import load_demo
from triage.demo.results import made_up_runs
from triage.lib.errors import BadInput
from triage.models import Project

# The links to follow from the inbox, and what the page that they lead to has to say.
STORIES = {
    "TPU": (
        ["google_tpu_node.tensorflow_version", "TestAccTPUNode_tpuNodeFullExample"],
        [
            "Beta",
            "GA",
            "100%",
            "no more capacity",
            "Service error",
            "1.15.4",
            "only plan drift",
            "b/261834151",
        ],
    ),
    "EMR": (["EMR Instance Group"], ["RESIZING", "too tight", "the fix held", "left resources behind"]),
    "ECS": (["unable to place a task"], ["Capacity", "Stopped", "no new commit"]),
    "Spark's containers": (["AM container"], ["Capacity", "yarn-cluster mode", "Flaky"]),
    "Spark's jobs": (["not accepted any resources"], ["Capacity", "yarn-client mode"]),
    "Spark's builds": (["time limit"], ["Timeout", "Build timed out"]),
}
TICKET_STATES = ["Open", "Verifying", "Fixed", "Failed again", "Passing again", "Skipped", "not planned"]


def test_the_demo_tells_each_story_within_two_clicks_of_the_inbox(site, page):
    site.serve()
    set_up_first_admin(page, site)
    page.get_by_role("button", name="Load the demo").click(timeout=180_000)
    expect(page.get_by_text("Made-up data")).to_be_visible(timeout=180_000)
    inbox, content = page.url, page.locator("main")

    for links, words in STORIES.values():
        page.goto(inbox)
        for link in links:
            content.get_by_role("link", name=link).first.click()
        for each in words:
            expect(content).to_contain_text(each)

    page.get_by_role("link", name="Tickets", exact=True).first.click()
    for state in TICKET_STATES:
        expect(content).to_contain_text(state)
    assert "already there" in site.run("demo").stderr


def test_it_is_seeded_and_runs_from_over_a_year_ago_to_today():
    today = date(2026, 3, 1)
    runs = list(made_up_runs(today))
    assert runs == list(made_up_runs(today))
    assert (runs[-1].started_at.date(), (today - runs[0].started_at.date()).days > 365) == (today, True)


def test_it_never_mixes_with_real_results(db):
    Project.objects.create(name="Demo")
    with pytest.raises(BadInput, match="Rename it"):
        load_demo()
