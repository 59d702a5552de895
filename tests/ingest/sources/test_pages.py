import pytest
from django.core.management import CommandError
from django.urls import reverse

from ingest.models import Source
from tests.ingest.servers.stand_ins import Case
from tests.ingest.sources.pages import act
from tests.loopback import Reply
from triage.models import Project

PASS = [Case("TestA")]


def test_a_preview_shows_the_builds_and_saves_nothing(ci, admin_client, ago):
    ci.add_build(ago(1), PASS)
    ci.add_build(ago(2), PASS, configuration="Nightly_SWEEPER")
    page = admin_client.post(
        reverse("connect_new"), {"url": ci.page_url, "project_name": "new", "preview": ""}
    )
    assert "1 build selected" in page.text
    assert "A sweeper" in page.text
    assert not Project.objects.exists()


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"url": "https://ci.example.com/"}, "Choose one"), ({"branch": "a\0"}, "Null"), ({}, "404")],
)
def test_a_source_that_fails_is_not_saved_and_says_why(ci, admin_client, change, cause):
    form = {"url": ci.page_url + "Gone", "project_name": "new", "save": ""} | change
    assert cause in admin_client.post(reverse("connect_new"), form).text
    assert not Project.objects.exists()


def test_only_site_admins_name_a_server_or_a_token(ci, maintainer, add_source):
    source = add_source(ci)
    for url in (reverse("connect_new"), reverse("connect", args=["provider"])):
        assert maintainer.post(url, {"url": ci.page_url, "save": ""}).status_code == 403
    assert act(maintainer, source, "remove").status_code == 403
    form = {
        "url": "https://x.example.com/job/y",
        "token_env": "HOME",
        "branch": "beta",
        "since": source.since,
    }
    maintainer.post(reverse("edit_source", args=["provider", source.pk]), form | {"save": ""})
    source.refresh_from_db()
    assert (source.url, source.token_env, source.branch) == (ci.page_url, "", "beta")


def test_the_sources_page_shows_progress_errors_running_builds_and_gaps(
    ci, maintainer, add_source, command, ago
):
    for days in {*range(1, 22)} - {4}:
        ci.add_build(ago(days), PASS, running=days == 1)
    source = add_source(ci)
    ci.fault = lambda request: "build:(id:2)" in request.query["locator"] and Reply("<b>No</b>", 403)
    with pytest.raises(CommandError):
        command("scrape")
    page = maintainer.get(reverse("sources", args=["provider"])).text
    for words in ["18 of 19 builds", "TPU #401", "&lt;b&gt;No", f"{ago(4):%a %-d %b}", "every night"]:
        assert words in page
    assert "Trying 1 build again" in act(maintainer, source, "retry").text
    assert source.builds.filter(state="waiting").count() == 1


def test_a_paused_source_is_left_alone_until_it_is_resumed(ci, maintainer, add_source, command, ago):
    ci.add_build(ago(1), PASS)
    source = add_source(ci)
    act(maintainer, source, "pause")
    assert "paused" in command("scrape")
    act(maintainer, source, "resume")
    assert "loaded 1 build" in command("scrape")


def test_removing_a_source_keeps_its_results(ci, admin_client, add_source, command, ago):
    ci.add_build(ago(1), PASS)
    source = add_source(ci)
    command("scrape")
    act(admin_client, source, "remove", confirmed="yes")
    assert (Source.objects.count(), source.project.runs.count()) == (0, 1)


def test_an_edit_in_the_admin_lists_the_source_afresh(ci, admin_client, add_source, command):
    source = add_source(ci)
    command("scrape")
    admin_client.post(reverse("admin:ingest_source_change", args=[source.pk]), {"since": "2024-01-01"})
    source.refresh_from_db()
    assert (source.since.year, source.listed_through) == (2024, None)


@pytest.mark.parametrize("nights", [0, 1])
def test_the_inbox_flags_a_source_that_has_stopped(ci, add_source, command, admin_client, ago, nights):
    for _ in range(nights):
        ci.add_build(ago(1), PASS)
    add_source(ci)
    command("scrape")
    inbox = reverse("inbox", args=["provider"])
    assert "Results may be missing" not in admin_client.get(inbox).text
    ci.token = "rotated"
    with pytest.raises(CommandError):
        command("scrape")
    page = admin_client.get(inbox).text
    assert "The TeamCity source of default has stopped with an error." in page
    assert f'<a href="{reverse("sources", args=["provider"])}">Check the sources</a>' in page
