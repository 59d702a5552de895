"""A real browser: the machine's Chromium, driven by Playwright."""

from urllib.parse import urlsplit

import pytest
from django.test import Client
from playwright.sync_api import expect, sync_playwright

from tests.offline.network_guard import is_local
from tests.programs import program

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]

expect.set_options(timeout=30_000)


def is_on_this_machine(url):
    return is_local(urlsplit(url).hostname)


@pytest.fixture(scope="session")
def browser():
    chromium = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def page(browser):
    """Fails its test on a script error, a request to another host, or what the security policy blocks."""
    context = browser.new_context(viewport={"width": 1360, "height": 900})
    tab = context.new_page()
    problems = []
    tab.on("pageerror", lambda error: problems.append(str(error)))
    tab.on("console", lambda entry: "Content Security Policy" in entry.text and problems.append(entry.text))
    context.on("request", lambda request: is_on_this_machine(request.url) or problems.append(request.url))
    yield tab
    context.close()
    assert problems == []


def sign_in(page, live_server, user):
    client = Client()
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    session = {"name": "sessionid", "value": client.cookies["sessionid"].value, "url": live_server.url}
    page.context.add_cookies([session])


def set_up_first_admin(page, site):
    page.goto(site.setup_link)
    page.get_by_label("Username").fill("admin")
    page.locator("[name=password1]").fill("a long enough password")
    page.locator("[name=password2]").fill("a long enough password")
    page.get_by_role("button", name="Create admin").click()
    page.wait_for_url(f"{site.url}/")
