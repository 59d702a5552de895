"""What holds for every kind of server."""

import json
from dataclasses import asdict
from datetime import timedelta

import pytest

from ingest.servers import SERVERS
from tests.ingest.servers.reading import SINCE, connect, failures_of, night, nights_of, scrape, selected
from tests.ingest.servers.stand_ins import STAND_INS, Case
from tests.loopback import Reply
from triage.classify import classify
from triage.lib.remote import FinalError, TemporaryError

CASES = [
    Case("TestA"),
    Case("TestB", "failed", "Error: no capacity"),
    Case("TestC", "skipped", "needs a GPU"),
]


@pytest.fixture(params=SERVERS)
def ci(request):
    with STAND_INS[request.param](token="bot:s3cret") as stand_in:
        yield stand_in


def test_a_build_gives_its_results_link_commit_and_time(ci):
    ci.add_build(night(1), CASES)
    [run] = scrape(connect(ci))
    assert sorted((a.suite, a.test, a.status, a.duration, a.message) for a in run.attempts) == [
        ("tpu", case.name, case.status, 1.5, case.message) for case in CASES
    ]
    assert (run.started_at, run.commit, run.failures, run.ci_attempt) == (night(1), "c0ffee1", [], 1)
    assert run.url.startswith(ci.url)


def test_a_long_history_is_listed_whole_from_the_date_asked_for(ci):
    for hour in range(-30, 230):
        ci.add_build(SINCE + timedelta(hours=hour), CASES)
    builds = selected(connect(ci))
    assert len({build.id for build in builds}) == len(builds) == 230


def test_a_running_build_is_listed_as_running_until_it_ends(ci):
    slow = ci.add_build(night(1), CASES, running=True)
    ci.add_build(night(2), CASES)
    assert [build.running for build in connect(ci).list_builds(SINCE)] == [False, True]
    slow.running = False
    assert nights_of(selected(connect(ci))) == [1, 2]


def test_manual_and_release_builds_count_only_when_asked_for(ci):
    ci.add_build(night(1), CASES)
    ci.add_build(night(2), CASES, manual=True)
    ci.add_build(night(3), CASES, branch="release-7.1")
    ci.add_build(night(4), CASES, branch="nightly-test")
    assert nights_of(selected(connect(ci))) == [1, 4]
    assert nights_of(selected(connect(ci, count_all=True))) == [1, 2, 3, 4]
    assert nights_of(selected(connect(ci, branch="refs/heads/release-7.1"))) == [3]
    assert nights_of(selected(connect(ci, exclude=("*-TEST",)))) == [1]


def test_a_red_build_with_no_failed_test_is_a_failure_of_the_run(ci):
    ci.add_build(night(1), [Case("TestA")], broken=True)
    ci.add_build(night(2), broken=True)
    assert len(failures_of(scrape(connect(ci)))) == 2


def test_a_time_limit_reads_as_a_timeout(ci):
    ci.add_build(night(1), [Case("TestA")], timed_out=True)
    [failure] = failures_of(scrape(connect(ci)))
    assert classify(failure.message).category == "timeout"


def test_a_green_build_with_no_tests_gives_no_run(ci):
    ci.add_build(night(1))
    assert scrape(connect(ci)) == []


def test_a_build_can_be_kept_as_json_between_listing_and_reading(ci):
    ci.add_build(night(1), CASES)
    [build] = selected(connect(ci))
    assert json.loads(json.dumps(asdict(build)["details"])) == build.details


def test_a_wrong_token_is_final_and_not_repeated(ci):
    with pytest.raises(FinalError, match="token") as caught:
        SERVERS[ci.kind](ci.page_url, "bot:wr0ng").list_builds(SINCE)
    assert "wr0ng" not in str(caught.value)


def test_a_secret_in_a_servers_error_is_masked(ci):
    ci.fault = lambda _: Reply("The proxy refused ghp_" + "Zq7x" * 9, 401)
    with pytest.raises(FinalError, match=r"The proxy refused .* Check that the token is set") as caught:
        connect(ci).list_builds(SINCE)
    assert "Zq7x" not in str(caught.value)


def test_a_place_that_does_not_exist_is_final(ci):
    url = ci.page_url.replace("ightly", "ope").replace("sub/", "")
    with pytest.raises(FinalError, match="404"):
        connect(ci, url).list_builds(SINCE)


@pytest.mark.parametrize(
    "url", ["ci.example.com/x", "https://ci.example.com/", "file:///x/y", "http://[/a/b"]
)
@pytest.mark.parametrize("kind", SERVERS)
def test_a_url_of_no_use_is_refused_with_an_example(kind, url):
    with pytest.raises(FinalError, match="a URL like https://"):
        SERVERS[kind](url)


def test_a_password_in_the_url_is_refused(ci):
    with pytest.raises(FinalError, match="environment"):
        connect(ci, ci.page_url.replace("//", "//bot:s3cret@"))


@pytest.mark.parametrize("fault", [Reply("down", 503), Reply("<html>Sign in</html>")], ids=["503", "sign-in"])
def test_a_fault_in_any_one_request_never_gives_part_of_a_build(ci, fault):
    ci.add_build(night(1), [Case("TestA")], timed_out=True)
    scrape(connect(ci))
    for unlucky in range(1, len(ci.requests) + 1):
        ci.requests.clear()
        ci.fault = lambda _, unlucky=unlucky: fault if len(ci.requests) == unlucky else None
        with pytest.raises(TemporaryError):
            scrape(connect(ci))
