"""Every state that a source can be in, and what its page says there."""

from datetime import timedelta
from unittest.mock import patch

import pytest
import time_machine
from celery import current_app
from celery.signals import worker_ready
from django.core.management import CommandError
from django.urls import reverse
from django.utils import timezone

from ingest.models import Source
from ingest.sources import background
from ingest.sources.connection import server_of
from ingest.sources.health import Health, inbox_warnings
from ingest.sources.polling import poll
from tests.ingest.servers.stand_ins import STAND_INS, Case
from tests.ingest.sources.pages import act, edit, sources_page, words
from tests.loopback import Reply
from triage.lib.errors import FinalError

PASS = [Case("TestA")]


def later(**span):
    return time_machine.travel(timezone.now() + timedelta(**span))


def status(source):
    return Health(Source.objects.get(pk=source.pk)).status.word


def work(source):
    """Does what is due, as a worker would."""
    background.poll_if_due(source.pk)
    for pk in source.builds.values_list("pk", flat=True):
        background.load_if_due(pk)


def statuses_during_polls(source, monkeypatch):
    seen = []
    monkeypatch.setattr(
        "ingest.sources.polling.server_of", lambda *args: seen.append(status(source)) or server_of(*args)
    )
    return seen


@pytest.fixture
def source(project, ci, add_source, ago, monkeypatch, waits):
    ci.token = "first"
    monkeypatch.setenv("CI_TOKEN", "first")
    for days in (1, 2):
        ci.add_build(ago(days), PASS)
    return add_source(ci, "--token-env", "CI_TOKEN")


def test_a_new_source_goes_from_queued_to_up_to_date(ci, source, maintainer, monkeypatch):
    during = statuses_during_polls(source, monkeypatch)
    assert status(source) == "Queued"
    background.poll_if_due(source.pk)
    assert "Loading" in (page := sources_page(maintainer)) and "2 builds to go" in page
    work(source)
    assert (during, status(source)) == (["Checking"], "Up to date")


def test_with_no_worker_it_turns_late_and_then_overdue(source):
    with later(minutes=3):
        assert (status(source), inbox_warnings(source.project)) == ("Late", [])
    work(source)
    for minutes, word in [(6, "Up to date"), (8, "Late"), (70, "Overdue")]:
        with later(minutes=minutes):
            assert status(source) == word


def test_resuming_after_a_long_pause_is_not_overdue(source, maintainer):
    work(source)
    assert "Nothing is loaded from it until it is resumed" in words(act(maintainer, source, "pause"))
    assert "The source is paused" in words(act(maintainer, source, "scrape"))
    with later(days=2):
        act(maintainer, source, "resume")
        assert status(source) == "Queued"


@pytest.mark.parametrize("fails_at", ["listing", "loading"])
@pytest.mark.parametrize("then", ["a restart", "ten minutes", "scrape now"])
def test_a_401_names_the_variable_and_a_fixed_token_soon_ends_it(
    ci, source, maintainer, monkeypatch, fails_at, then
):
    if fails_at == "loading":
        background.poll_if_due(source.pk)
    ci.token = "second"
    work(source)
    page = sources_page(maintainer)
    assert status(source) == "Stopped"
    assert "the variable CI_TOKEN" in page and "The next try is 9 minutes from now" in page

    monkeypatch.setenv("CI_TOKEN", "second")
    if then == "a restart":
        with patch.object(background, "wake", lambda name: current_app.tasks[name]()):
            worker_ready.send(sender=None)
    elif then == "scrape now":
        act(maintainer, source, "scrape")
        assert status(source) == "Queued"
    with later(minutes=10 * (then == "ten minutes")):
        work(source)
        assert "Up to date" in (page := sources_page(maintainer)) and "2 of 2 builds" in page


def test_a_worker_that_lacks_the_variable_stops_the_source_and_fails_no_build(source, monkeypatch):
    background.poll_if_due(source.pk)
    monkeypatch.delenv("CI_TOKEN")
    work(source)
    assert (status(source), source.builds.filter(state="waiting").count()) == ("Stopped", 2)


def test_a_401_with_no_variable_says_that_no_token_was_sent(ci, add_source):
    ci.token = "needed"
    with pytest.raises(CommandError, match="names no token variable"):
        add_source(ci)


@pytest.mark.parametrize("reply", [Reply("", 500), Reply("", 401)])
def test_the_next_try_is_never_in_the_past(ci, source, maintainer, reply):
    ci.fault = lambda _: reply
    work(source)
    assert "from now" in sources_page(maintainer)
    with later(minutes=11):
        assert "The next try is waiting for a worker." in sources_page(maintainer)


@pytest.mark.parametrize("fails_at", ["listing", "loading"])
def test_scrape_now_in_a_rate_limit_says_how_long_it_must_wait(ci, source, maintainer, fails_at):
    if fails_at == "loading":
        background.poll_if_due(source.pk)
    ci.fault = lambda _: Reply("", 429, {"Retry-After": "3000"})
    work(source)
    page = words(act(maintainer, source, "scrape"))
    assert status(source) == "Waiting" and "Loading" not in page
    assert "rate limit" in page and page.count("49 minutes from now") == 2
    ci.fault = None
    with later(minutes=51):
        work(source)
        assert status(source) == "Up to date"


def test_a_failed_build_does_not_make_a_routine_poll_look_like_a_retry(ci, source, maintainer, monkeypatch):
    ci.fault = lambda request: "build:(id:2)" in request.query["locator"] and Reply("", 404)
    work(source)
    assert "tried again within a day" in sources_page(maintainer)
    during = statuses_during_polls(source, monkeypatch)
    with later(minutes=6):
        work(source)
    assert during == ["Incomplete"]


def test_an_error_from_before_an_edit_does_not_stop_the_edited_source(ci, source, maintainer):
    edit(maintainer, source, branch="main")
    ci.fault = lambda _: Reply("", 404)
    with pytest.raises(FinalError):
        poll(source)
    assert status(source) == "Queued"


@pytest.mark.parametrize("kind", STAND_INS)
def test_a_mistyped_branch_is_not_green_and_names_the_real_ones(kind, command, maintainer, ago):
    with STAND_INS[kind]() as ci:
        ci.add_build(ago(1), PASS, branch="nightly-test")
        added = command("add_source", kind, ci.page_url, "--project", "provider", "--branch", "nightly-tset")
        said = [added, command("scrape"), sources_page(maintainer)]
    assert all("not on branch nightly-tset. There are builds on nightly-test." in each for each in said)
    source = Source.objects.get()
    assert status(source) == "No builds" and "0 of 0" not in said[-1]
    assert "selects no builds" in inbox_warnings(source.project)[0][0]


@pytest.mark.parametrize("change", [{"branch": "mian"}, {"tag": "nihgtly"}])
def test_a_mistake_in_an_edit_is_not_hidden_by_the_builds_already_loaded(source, maintainer, change):
    work(source)
    edit(maintainer, source, **change)
    work(source)
    assert status(source) == "No builds"
    edit(maintainer, source, branch="", tag="")
    work(source)
    assert "2 of 2 builds" in (page := sources_page(maintainer)) and "left out" not in page


def test_builds_that_report_no_tests_are_not_green(ci, add_source, command, ago):
    ci.add_build(ago(1))
    source = add_source(ci)
    assert "No test results were found" in command("scrape")
    assert status(source) == "No results"


@pytest.mark.parametrize("kind", ["github", "gitlab"])
def test_manual_runs_are_in_the_preview_and_explain_an_empty_source(kind, command, maintainer, ago):
    with STAND_INS[kind]() as ci:
        ci.add_build(ago(1), PASS, manual=True)
        assert "1 left out: started by hand" in command(
            "add_source", kind, ci.page_url, "--project", "provider"
        )
        command("scrape")
    assert "Left out: started by hand." in sources_page(maintainer)


def test_the_page_refreshes_in_every_state_and_sooner_while_busy(source, maintainer):
    url = reverse("sources", args=["provider"])
    assert 'data-refresh="3"' in maintainer.get(url).text
    work(source)
    part = maintainer.get(url, headers={"X-Refresh": "part"}).text
    assert part.startswith('<div data-refresh="20">') and "Up to date" in part
