from playwright.sync_api import expect

from tests.browsing import sign_in
from tests.histories import store_history
from triage.models import Role


def test_a_morning_of_triage_ends_all_clear(page, live_server, project, member):
    store_history(project, {"TestA": "....C", "TestB": "....D", "TestC": "....T"})
    sign_in(page, live_server, member(Role.MAINTAINER))
    page.goto(f"{live_server.url}/p/provider/")
    new, handled = (page.get_by_role("region", name=name) for name in ("New", "Ticketed or snoozed"))
    selection = page.get_by_role("form", name="Selected rows")
    expect(selection).to_be_hidden()

    def decide(test):
        row = new.get_by_role("listitem").filter(has_text=test)
        row.get_by_text("Decide", exact=True).click()
        return row

    note = decide("TestA").get_by_label("Note")
    note.fill("Asked for another zone")
    note.press("Enter")
    expect(new).to_contain_text("“Asked for another zone” – maintainer")

    row = decide("TestB")
    row.get_by_label("The real cause").select_option("assertion:check")
    row.get_by_role("button", name="Correct").click()
    expect(page.get_by_role("status").first).to_contain_text("Corrected")

    row = decide("TestC")
    row.get_by_label("Ticket").fill("b/261834151")
    row.get_by_role("button", name="Link").click()
    expect(handled).to_contain_text("b/261834151")

    new.get_by_label("Select all").check()
    page.get_by_label("Select 3 tests in tpu broke together").check()
    expect(selection).to_contain_text("3 selected")
    selection.get_by_role("button", name="Snooze").click()
    expect(page.get_by_role("heading", name="All clear")).to_be_visible()
    expect(handled.get_by_role("listitem")).to_have_count(4)
