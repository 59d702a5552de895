"""Mistakes in connecting a source are prevented, or can be undone."""

import re
from collections import Counter
from datetime import timedelta
from html import unescape
from importlib import import_module

import pytest
from django.apps import apps
from django.urls import reverse
from django.utils import timezone

from ingest.models import Source
from ingest.sources.loading import load
from ingest.sources.polling import poll
from tests.ingest.servers.stand_ins import STAND_INS, Case, GitHubStandIn, JenkinsStandIn, TeamCityStandIn
from tests.ingest.servers.stand_ins.github import Job
from tests.ingest.sources.pages import act, connect, edit, sources_page, words
from triage.derive import derive
from triage.models import Failure, Result, Run, Variant
from triage.record.removal import remove_runs
from triage.reported.outcomes import Outcome

PASS, FAIL = [Case("TestA")], [Case("TestA", "failed", "Error: insufficient capacity")]


def by_variant():
    return Counter(Result.objects.values_list("run__variant__name", flat=True))


def other_name(ci):
    return ci.page_url.replace("127.0.0.1", "localhost")


def offers(client):
    page = client.get(reverse("sources", args=["provider"])).text
    return [unescape(url) for url in re.findall(r'href="([^"]*/(?:left-out|leftovers)/[^"]*)"', page)]


def confirm(client, url):
    return client.post(url, {"confirmed": "yes"}, follow=True)


@pytest.fixture
def source(project, ci, add_source, command, ago):
    ci.add_build(ago(1), FAIL, tags=["nightly"])
    ci.add_build(ago(2), PASS, configuration="Nightly_VCR_TPU", branch="side")
    source = add_source(ci, "--variant", "Btea")
    command("scrape")
    return source


@pytest.mark.parametrize("ending", ["", "/", "#all"])
def test_connecting_a_connected_url_changes_nothing(ci, source, admin_client, ending):
    Source.objects.update(exclude="*_X_*", paused=True)
    before = list(Source.objects.values())
    page = connect(admin_client, ci.page_url + ending, variant_name="btea")
    assert "already connected" in words(page) and "Edit a source" in words(page)
    assert list(Source.objects.values()) == before


def test_add_source_changes_only_what_it_is_given(ci, source, command):
    lease = timezone.now() + timedelta(seconds=20)
    Source.objects.update(exclude="X", count_all=True, paused=True, leased_until=lease, quiet_until=lease)
    again = ["add_source", "teamcity", ci.page_url, "--project", "provider", "--variant", "Btea"]
    output = command(*again, "--log-url", "https://logs.example.com/{test}")
    assert "It is paused" in output and "Warning: 1 source" not in output
    kept = Source.objects.values_list("exclude", "count_all", "paused", "leased_until", "quiet_until")
    assert kept.get() == ("X", True, True, lease, lease)
    command(*again, "--exclude", "", "--no-count-all")
    assert Source.objects.values_list("exclude", "count_all", "log_url").get() == (
        "",
        False,
        "https://logs.example.com/{test}",
    )


@pytest.mark.parametrize("is_removed", [False, True])
def test_another_variant_is_connected_only_after_a_warning(ci, source, admin_client, is_removed):
    if is_removed:
        source.delete()
    page = words(connect(admin_client, other_name(ci), variant_name="Beta"))
    assert "2 of these builds are already stored in the variant Btea, and would count twice" in page
    assert "Connect anyway" in page and not Source.objects.filter(variant__name="Beta").exists()
    for _ in range(2):
        connect(admin_client, other_name(ci), variant_name="Beta", warned="yes")
    assert Source.objects.filter(variant__name="Beta").count() == 1


def test_builds_that_were_stored_weeks_ago_are_warned_of_too(ci, add_source, command, ago):
    ci.add_build(ago(30), PASS)
    source = add_source(ci, "--variant", "Btea")
    command("scrape")
    source.delete()
    ci.add_build(ago(1), PASS)
    output = command("add_source", "teamcity", ci.page_url, "--project", "provider")
    assert "1 of these builds is already stored in the variant Btea" in output


def test_a_second_source_for_a_url_does_not_quietly_undo_the_firsts_exclusions(ci, source, admin_client):
    Source.objects.update(exclude="VCR", branch="main", paused=True)
    page = words(connect(admin_client, ci.page_url, variant_name="Btea"))
    assert "1 source already has this URL or some of these builds (paused, in Btea)" in page
    assert Source.objects.count() == 1


def test_the_command_warns_of_another_variant_too(ci, source, command):
    output = command("add_source", "teamcity", ci.page_url, "--project", "provider")
    assert "Warning: 2 of these builds are already stored in the variant Btea" in output


@pytest.mark.parametrize("kind", STAND_INS)
def test_another_host_name_doubles_nothing(kind, add_source, command, ago):
    with STAND_INS[kind]() as ci:
        ci.add_build(ago(2), FAIL)
        add_source(ci)
        command("scrape")
        assert "will not count twice" in command("add_source", kind, other_name(ci), "--project", "provider")
        ci.add_build(ago(1), FAIL)
        for source in Source.objects.reverse():
            poll(source)
        command("scrape")
    assert list(Result.objects.values_list("outcome", flat=True)) == [Outcome.FAILED] * 2


def test_another_server_with_the_same_ids_is_not_mistaken_for_it(source, command, ago):
    with TeamCityStandIn() as other:
        other.add_build(ago(3), PASS)
        flags = ["--project", "provider", "--variant", "Btea"]
        assert "already" not in command("add_source", "teamcity", other.page_url, *flags)
        command("scrape")
    assert by_variant() == {"Btea": 3}


def test_after_a_move_to_a_new_host_name_a_rerun_joins_its_run(add_source, command, admin_client, ago):
    with GitHubStandIn() as ci:
        build = ci.add_build(ago(2), attempts=[[Job("test", FAIL, "junit")]])
        source = add_source(ci)
        command("scrape")
        edit(admin_client, source, url=other_name(ci))
        assert "loaded 0 builds" in command("scrape")
        build.extra["attempts"].append([Job("test", PASS, "junit")])
        command("scrape")
    assert (Source.objects.get().url, offers(admin_client)) == (other_name(ci), [])
    assert Result.objects.get().outcome == Outcome.PASSED_ON_RETRY


def test_a_url_on_another_server_loads_its_builds_and_offers_to_remove_the_old(
    source, command, admin_client, ago
):
    with TeamCityStandIn() as other:
        other.add_build(ago(3), PASS)
        assert "404" in words(edit(admin_client, source, url=other.page_url + "Gone"))
        edit(admin_client, source, url=other.page_url)
        command("scrape")
    assert Run.objects.count() == 3
    for url in offers(admin_client):
        confirm(admin_client, url)
    assert Run.objects.get().night == ago(3).date()


def test_a_corrected_variant_takes_its_results_along(source, maintainer, command):
    assert "Moved 2 runs to the variant Beta" in words(edit(maintainer, source, variant_name="Beta"))
    assert "Moved" not in words(edit(maintainer, source, variant_name="Beta"))
    assert "loaded 0 builds" in command("scrape")
    assert (by_variant(), Variant.objects.get().name) == ({"Beta": 2}, "Beta")
    assert Failure.objects.get().variant.name == "Beta"


def test_matrix_cells_keep_their_part_of_the_variant(add_source, command, maintainer, ago):
    with JenkinsStandIn() as ci:
        ci.add_build(ago(1), cells={"os=a": PASS, "os=b": FAIL})
        source = add_source(ci)
        command("scrape")
    edit(maintainer, source, variant_name="GA")
    assert by_variant() == {"GA os=a": 1, "GA os=b": 1}
    edit(maintainer, source, variant_name="")
    assert by_variant() == {"os=a": 1, "os=b": 1}


def test_a_build_that_is_loading_while_the_variant_changes_follows_it(ci, source, maintainer, ago):
    ci.add_build(ago(0.9), PASS)
    poll(source)
    row = source.builds.select_related("source__variant").get(state="waiting")
    edit(maintainer, source, variant_name="Beta")
    load(row)
    assert by_variant() == {"Beta": 3}


def test_moving_into_the_variant_that_already_has_the_builds_counts_them_once(
    ci, source, add_source, command, admin_client
):
    right = add_source(ci, "--variant", "Beta")
    command("scrape")
    assert "Another source has this URL" in words(edit(admin_client, source, variant_name="Beta"))
    act(admin_client, right, "remove", confirmed="yes")
    edit(admin_client, source, variant_name="Beta")
    command("scrape")
    assert (by_variant(), offers(admin_client)) == ({"Beta": 2}, [])
    assert "2 of 2 builds" in sources_page(admin_client)


def test_results_that_another_source_loads_stay_in_its_variant(ci, source, add_source, command, maintainer):
    add_source(ci, "--variant", "Btea", "--branch", "side")
    command("scrape")
    edit(maintainer, source, variant_name="GA")
    command("scrape")
    assert by_variant() == {"GA": 2, "Btea": 1}


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"exclude": "*_VCR_*"}, "excluded by *_VCR_*"),
        ({"branch": "main"}, "not on branch main"),
        ({"tag": "nightly"}, "not tagged nightly"),
        ({"since": 1}, "before the first day"),
    ],
)
def test_newly_excluded_builds_can_be_removed_and_come_back_if_selected(
    source, maintainer, command, ago, change, reason
):
    edit(maintainer, source, **({"since": ago(1).date()} if "since" in change else change))
    assert reason in command("scrape")
    assert f"1 loaded build: {reason}" in sources_page(maintainer)
    [url] = offers(maintainer)
    assert "Remove the results of 1 build?" in words(maintainer.post(url))
    assert Run.objects.count() == 2
    assert [confirm(maintainer, url).status_code for _ in range(2)] == [200, 200]
    assert Run.objects.get().ci_id == "1"
    edit(maintainer, source, exclude="", branch="", tag="", since=ago(9).date())
    assert "loaded 1 build" in command("scrape")


def test_builds_that_the_server_has_deleted_are_offered_only_if_excluded(
    ci, source, maintainer, command, ago
):
    for build in ci.builds:
        build.started = ago(999)
    edit(maintainer, source, exclude="VCR")
    command("scrape")
    assert "1 loaded build: excluded by VCR" in sources_page(maintainer) and len(offers(maintainer)) == 1


def test_manual_runs_are_offered_once_they_no_longer_count(add_source, command, maintainer, ago):
    with GitHubStandIn() as ci:
        ci.add_build(ago(1), PASS, manual=True)
        source = add_source(ci, "--count-all")
        command("scrape")
        edit(maintainer, source, count_all=False)
        command("scrape")
    assert "1 loaded build: started by hand" in sources_page(maintainer)


def test_removing_a_source_asks_first_and_can_take_its_results(source, admin_client):
    assert "2 runs, from" in words(act(admin_client, source, "remove"))
    assert Source.objects.exists()
    pages = [words(act(admin_client, source, "remove", confirmed="yes", with_results="on")) for _ in range(2)]
    assert "removed, with 2 runs" in pages[0] and "The source has been removed." in pages[1]
    derive(source.project)
    assert not (Source.objects.exists() or Run.objects.exists() or Variant.objects.exists())


def test_results_that_were_kept_can_be_removed_later(ci, source, admin_client, add_source):
    act(admin_client, source, "remove", confirmed="yes")
    assert "2 runs in the variant Btea" in sources_page(admin_client)
    again = add_source(ci, "--variant", "Btea", "--branch", "side")
    poll(again)
    [url] = offers(admin_client)
    assert [confirm(admin_client, url).status_code for _ in range(2)] == [200, 200]
    assert Run.objects.get().ci_id == "2"


def test_results_that_another_source_loads_are_not_removed(ci, source, add_source, command, admin_client):
    add_source(ci, "--variant", "Btea", "--branch", "side")
    command("scrape")
    assert "Another source also loads 1 run, which stays" in words(act(admin_client, source, "remove"))
    act(admin_client, source, "remove", confirmed="yes", with_results="on")
    assert Run.objects.get().ci_id == "2"


def test_a_removed_build_stays_away_even_after_a_rerun_until_it_is_loaded_again(
    add_source, command, maintainer, ago
):
    with GitHubStandIn() as ci:
        build = ci.add_build(ago(2), attempts=[[Job("test", FAIL, "junit")]])
        ci.add_build(ago(1), PASS)
        source = add_source(ci)
        command("scrape")
        remove_runs(Run.objects.all())
        build.extra["attempts"].append([Job("test", PASS, "junit")])
        assert "loaded 0 builds" in command("scrape")
        assert "0 of 2 builds" in (page := sources_page(maintainer)) and "Load all 2 again" in page
        assert act(maintainer, source, "load", build="x").status_code == 404
        for _ in range(2):
            act(maintainer, source, "load", build=source.builds.get(ci_id="1").pk)
        command("scrape")
        assert Result.objects.get().outcome == Outcome.PASSED_ON_RETRY
        act(maintainer, source, "load")
        command("scrape")
    assert Run.objects.count() == 2 and "Load again" not in sources_page(maintainer)


def test_a_preview_of_an_edit_says_that_it_is_not_saved(source, maintainer):
    assert "not saved" not in words(edit(maintainer, source, "preview"))
    assert "Your changes are not saved yet" in words(edit(maintainer, source, "preview", branch="side"))
    assert Source.objects.get().branch == ""


def test_an_upgrade_finds_the_builds_whose_runs_were_deleted_before(source):
    Run.objects.filter(ci_id="2").delete()
    import_module("ingest.migrations.0004_left_out_and_removed_builds").note_removed_runs(apps, None)
    assert dict(source.builds.values_list("ci_id", "state")) == {"1": "loaded", "2": "removed"}
