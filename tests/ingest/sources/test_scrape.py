from datetime import timedelta

import pytest
import time_machine
from django.core.management import CommandError
from django.utils import timezone

from ingest.sources.saving import apply_changes
from tests.ingest.servers.stand_ins import STAND_INS, Case, GitHubStandIn, JenkinsStandIn
from tests.ingest.servers.stand_ins.github import Job
from tests.loopback import Reply
from triage.models import Failure, Result, Run
from triage.reported.outcomes import Outcome

PASS, FAIL = [Case("TestA")], [Case("TestA", "failed", "Error: insufficient capacity")]


def asks_for_tests_of(request, build):
    return "testOccurrences" in request.path and f"(id:{build.id})" in request.query["locator"]


@pytest.mark.parametrize("kind", STAND_INS)
def test_it_backfills_90_days_derives_and_then_has_nothing_to_do(kind, add_source, command, ago, monkeypatch):
    monkeypatch.setenv("CI_TOKEN", "bot:s3cret")
    with STAND_INS[kind](token="bot:s3cret") as ci:
        for days, cases in [(91, FAIL), (89, FAIL), (1, PASS)]:
            ci.add_build(ago(days), cases)
        add_source(ci, "--token-env", "CI_TOKEN")
        assert "loaded 2 builds" in command("scrape")
        assert (Result.objects.count(), Failure.objects.count()) == (2, 1)
        assert "loaded 0 builds" in command("scrape")


def test_a_build_that_ends_long_after_later_ones_is_loaded(ci, add_source, command, ago):
    slow = ci.add_build(ago(60), FAIL, running=True)
    ci.add_build(ago(1), PASS)
    add_source(ci)
    assert "1 still running" in command("scrape")
    slow.running = False
    ci.add_build(ago(20), PASS)
    command("scrape")
    assert sorted(Run.objects.values_list("ci_id", flat=True)) == ["1", "2", "3"]


def test_a_rerun_makes_a_failure_a_pass_on_retry_in_its_own_night(add_source, command, ago):
    with GitHubStandIn() as ci:
        build = ci.add_build(ago(20), attempts=[[Job("test", FAIL, "junit")]])
        ci.add_build(ago(1), PASS)
        add_source(ci)
        command("scrape")
        build.extra["attempts"].append([Job("test", PASS, "junit")])
        command("scrape")
    result = Result.objects.get(run__ci_id="1")
    assert (result.outcome, result.night) == (Outcome.PASSED_ON_RETRY, ago(20).date())


@pytest.mark.parametrize(("flags", "variants"), [([], ["os=a", "os=b"]), (["--variant", "GA"], ["GA", "GA"])])
def test_jenkins_cells_are_variants_unless_the_source_names_one(add_source, command, ago, flags, variants):
    with JenkinsStandIn() as ci:
        ci.add_build(ago(1), cells={"os=a": PASS, "os=b": FAIL})
        add_source(ci, *flags)
        command("scrape")
    assert sorted(Result.objects.values_list("run__variant__name", flat=True)) == variants


def test_a_bad_build_blocks_no_other_and_is_kept_for_the_next_scrape(ci, add_source, command, ago, waits):
    builds = [ci.add_build(ago(days), FAIL) for days in (1, 2, 3)]
    add_source(ci)
    faults = [(builds[0], Reply("", 500)), (builds[1], Reply("", 403))]
    ci.fault = lambda request: next(
        (reply for build, reply in faults if asks_for_tests_of(request, build)), None
    )
    with pytest.raises(CommandError, match=r"(?s)TPU #401: .* 500 .*TPU #402: .* 403 "):
        command("scrape")
    assert Failure.objects.count() == 1
    ci.fault = None
    command("scrape")
    assert Failure.objects.count() == 3


def test_a_bad_source_blocks_no_other(ci, add_source, command, ago):
    with JenkinsStandIn() as other:
        other.add_build(ago(1), PASS)
        add_source(ci)
        add_source(other)
        ci.token = "rotated"
        with pytest.raises(CommandError, match=r"401.*token"):
            command("scrape")
    assert Result.objects.count() == 1


def test_a_short_rate_limit_is_waited_out(ci, add_source, command, ago, waits):
    ci.add_build(ago(1), PASS)
    add_source(ci)
    ci.fault = lambda _: None if waits else Reply("", 429, {"Retry-After": "7"})
    assert "loaded 1 build" in command("scrape")
    assert 7 in waits


def test_a_long_rate_limit_keeps_every_scrape_away_until_it_ends(ci, add_source, command, ago):
    ci.add_build(ago(1), PASS)
    add_source(ci)
    ci.requests.clear()
    ci.fault = lambda _: Reply("", 429, {"Retry-After": "3000"})
    for _ in range(2):
        with pytest.raises(CommandError, match="rate limit"):
            command("scrape")
    assert len(ci.requests) == 1
    ci.fault = None
    with time_machine.travel(timezone.now() + timedelta(hours=1)):
        assert "loaded 1 build" in command("scrape")


def test_results_link_to_their_debug_logs_also_after_the_template_changes(ci, add_source, command, ago):
    ci.add_build(ago(1), [Case("TestA/b c")])
    source = add_source(
        ci, "--log-url", "https://logs.example.com/{date}/{build_number}-{build_id}-{test}.txt"
    )
    command("scrape")
    assert (
        Result.objects.get().debug_log_url
        == f"https://logs.example.com/{ago(1).date()}/401-1-TestA%2Fb%20c.txt"
    )
    source.log_url = "https://new.example.com/{build_id}"
    apply_changes(source)
    assert Result.objects.get().debug_log_url == "https://new.example.com/1"


def test_two_sources_that_overlap_store_a_build_once(ci, add_source, command, ago):
    ci.add_build(ago(1), FAIL)
    add_source(ci)
    add_source(ci, "--branch", "main")
    command("scrape")
    assert (Run.objects.count(), Result.objects.get().outcome) == (1, Outcome.FAILED)


def test_a_green_run_whose_files_have_all_expired_is_warned_about_once(add_source, command, ago):
    with GitHubStandIn() as ci:
        ci.add_build(ago(2), attempts=[[Job("test", [Case("TestA")], "junit", expired=True)]])
        ci.fault = lambda request: Reply("", 410) if request.path.endswith("/logs") else None
        source = add_source(ci)
        assert "have expired" in command("scrape")
        assert "have expired" not in command("scrape")
    assert "have expired" in source.builds.get(state="loaded").warnings
