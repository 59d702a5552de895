"""Clicks on charts, keys in filters and in the inbox, and Back."""

import re

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from tests.browsing import sign_in
from tests.histories import store_history


@pytest.fixture
def visit(page, live_server, project, admin_user):
    store_history(project, {"TestA": "CCCCDD" + "." * 24 + "T", "TestB": "." * 30 + "E", "TestC": "." * 31})
    sign_in(page, live_server, admin_user)
    return lambda route, *args, **query: page.goto(live_server.url + project.url(route, *args, **query))


def test_a_segment_opens_its_own_failures_and_the_space_above_it_the_months(page, visit):
    for segment, above, heading in ((0, 0, "4 failures"), (1, 0, "2 failures"), (1, 110, "8 failures")):
        visit("trends")
        (shape := page.locator(".chart .barlayer .point").nth(segment)).wait_for()
        box = shape.bounding_box()
        page.mouse.move(x := box["x"] + box["width"] / 4, y := box["y"] + box["height"] / 2 - above)
        page.locator(".hovertext").first.wait_for()
        page.mouse.click(x, y)
        expect(page.locator("h1")).to_have_text(f"{heading} in March 2023")


def test_a_months_sentence_is_copied_with_its_link(page, visit, project):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visit("test", project.tests.get(name="TestA").pk)
    page.get_by_text("Table of months").click()
    page.get_by_label("Copy March 2023").click()
    expect(page.get_by_label("Copy March 2023")).to_have_text("Copied")
    assert re.fullmatch(
        r"23% in March 2023 \(7 of 31\) http://\S+", page.evaluate("navigator.clipboard.readText()")
    )


@pytest.mark.parametrize("route", ["tests", "grid"])
def test_a_filter_waits_for_enter_keeps_the_focus_and_is_true_after_back(page, visit, route):
    visit(route)
    category = page.get_by_label("Category", exact=True)
    category.focus()
    for _ in range(2):
        page.keyboard.press("ArrowDown")
    assert "category" not in page.url
    page.keyboard.press("Enter")
    page.wait_for_url(re.compile("category=plan_drift"))
    expect(category).to_be_focused()
    page.go_back()
    expect(category).to_have_value("")


def test_the_grids_dates_are_one_tab_stop(page, visit):
    visit("grid")
    assert page.locator(".night-grid thead a:not([tabindex='-1'])").count() == 1


def test_the_inbox_is_cleared_by_keyboard_alone(page, visit):
    visit("inbox")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Snooze")
    for key in ("Escape", "j", "s", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("status").first).to_contain_text("Snoozed")
    expect(page.locator("li.line a.name").first).to_be_focused()
    page.wait_for_load_state()  # the keys have a later script than the focus
    page.keyboard.press("t")
    page.keyboard.type("b/1\n")
    expect(page.get_by_role("heading", name="All clear")).to_be_visible()


def test_a_double_click_sends_even_a_strangers_form_once(page, live_server, admin_user):
    page.goto(live_server.url + reverse("password_reset"))
    page.get_by_role("textbox").fill("admin@example.com")
    is_sent = page.evaluate("""() => [1, 2].map(() => document.querySelector("form[method=post]")
        .dispatchEvent(new SubmitEvent("submit", { bubbles: true, cancelable: true })))""")
    assert is_sent == [True, False]
