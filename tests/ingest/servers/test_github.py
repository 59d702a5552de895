from datetime import timedelta

import pytest

from ingest.servers import SERVERS
from ingest.servers.contract import ResultsGone
from tests.ingest.servers.reading import SINCE, connect, failures_of, night, results_of, scrape, selected
from tests.ingest.servers.stand_ins import Case, GitHubStandIn
from tests.ingest.servers.stand_ins.builds import junit_xml
from tests.ingest.servers.stand_ins.github import Job
from tests.loopback import Reply
from triage.classify import classify
from triage.lib.remote import TemporaryError

PASS, FAIL = [Case("TestA")], [Case("TestA", "failed", "boom")]


@pytest.fixture
def ci():
    with GitHubStandIn(token="s3cret") as stand_in:
        yield stand_in


def read(ci, *attempts, **selection):
    ci.add_build(night(1), attempts=attempts)
    return scrape(connect(ci, **selection))


def test_the_urls_query_names_the_branch():
    server = SERVERS["github"]("https://github.com/o/r/actions/workflows/n.yml?query=branch%3Abeta")
    assert (server.origin, server.selection.branch) == ("github:https://github.com", "beta")


def test_a_history_past_the_search_cap_is_listed_whole(ci):
    for hour in range(1100):
        ci.add_build(SINCE + timedelta(hours=hour))
    assert len(selected(connect(ci))) == 1100


def test_the_token_does_not_follow_a_download_to_storage(ci):
    with GitHubStandIn() as storage:
        ci.storage_url, storage.builds = storage.url, ci.builds
        assert len(read(ci, [Job("test", FAIL, "junit")])) == 1
    assert [request.headers.get("Authorization") for request in storage.requests] == [None]


@pytest.mark.parametrize("first_expired", [False, True])
def test_a_rerun_is_a_later_attempt_of_the_same_night(ci, first_expired):
    runs = read(ci, [Job("test", FAIL, "junit-1", expired=first_expired)], [Job("test", PASS, "junit-2")])
    assert results_of(runs) == {("", "1", "TestA"): ["failed", "passed"]}
    assert {run.started_at for run in runs} == {night(1)}


def test_a_job_that_was_not_rerun_is_read_once(ci):
    other = Job("emr", [Case("TestB", suite="emr")])
    runs = read(ci, [Job("tpu", FAIL), other], [Job("tpu", PASS), other._replace(carried_over=True)])
    assert results_of(runs) == {("", "1", "TestA"): ["failed", "passed"], ("", "1", "TestB"): ["passed"]}


@pytest.mark.parametrize("artifacts", [("junit-ga", "junit-beta"), ("", ""), ("junit-ga", "")])
def test_matrix_jobs_are_never_retries_of_each_other(ci, artifacts):
    jobs = [Job("test (ga, tpu)", FAIL, artifacts[0]), Job("test (beta, tpu)", PASS, artifacts[1])]
    assert sorted(results_of(read(ci, jobs)).values()) == [["failed"], ["passed"]]
    assert results_of(scrape(connect(ci, matrix_variants="ga|beta"))) == {
        ("ga", "1", "TestA"): ["failed"],
        ("beta", "1", "TestA"): ["passed"],
    }


@pytest.mark.parametrize("minute", [0, 40])
def test_results_that_another_job_uploads_count_once(ci, minute):
    gatherer = Job("publish", FAIL, "everything", conclusion="success", minute=minute)
    runs = read(ci, [Job("acceptance", FAIL), gatherer])
    assert (list(results_of(runs).values()), failures_of(runs)) == ([["failed"]], [])


def test_a_job_that_dies_beside_failed_tests_is_a_failure_but_a_summing_up_job_is_not(ci):
    dead = Job("emr", [], conclusion="failure", log="##[error]No credentials\nCleaning up\n")
    [failure] = failures_of(read(ci, [Job("tpu", FAIL, "tpu"), dead, dead._replace(name="gate", minute=40)]))
    assert failure.suite == "emr"
    assert failure.message.endswith("No credentials")


def test_a_cancelled_job_is_a_failure_only_at_its_time_limit(ci):
    stopped = Job("tpu", [], conclusion="cancelled")
    late = stopped._replace(name="emr", annotation="The job has exceeded the maximum execution time of 1h")
    assert [failure.suite for failure in failures_of(read(ci, [stopped, late]))] == ["emr"]


def test_a_sweeper_job_is_left_out(ci):
    runs = read(ci, [Job("test", PASS, "junit"), Job("sweeper", [Case("TestSweep", "failed")], minute=40)])
    assert (list(results_of(runs)), failures_of(runs)) == ([("", "1", "TestA")], [])


@pytest.mark.parametrize("second", ["go-test-json", "merged-results"])
def test_results_that_are_uploaded_twice_count_once(ci, second):
    again = Job("publish", FAIL, second, conclusion="success", minute=40)
    assert list(results_of(read(ci, [Job("acceptance", FAIL, "junit"), again])).values()) == [["failed"]]


@pytest.mark.parametrize(
    ("site", "api"),
    [
        ("https://www.github.com", "https://api.github.com"),
        ("https://Acme.ghe.com", "https://api.acme.ghe.com"),
        ("https://git.example.com", "https://git.example.com/api/v3"),
    ],
)
def test_the_api_is_found_from_the_site(site, api):
    assert SERVERS["github"](f"{site}/o/r")._api.base_url == f"{api}/repos/o/r"


@pytest.mark.parametrize("name", ["coverage.html", "coverage"])
def test_artifacts_that_are_not_archives_are_read_or_passed_over(ci, name):
    page = Job("cover", [], name, raw="<!DOCTYPE html><html><body>81%</body></html>")
    runs = read(ci, [page, Job("test", FAIL, "junit.xml", raw=junit_xml(FAIL), minute=40)])
    assert (results_of(runs), failures_of(runs)) == ({("", "1", "TestA"): ["failed"]}, [])


def test_a_sign_in_page_in_place_of_an_artifact_is_still_a_fault(ci):
    ci.fault = lambda request: "/storage/artifacts" in request.path and Reply("<html>Sign in</html>")
    with pytest.raises(TemporaryError, match="sign in"):
        read(ci, [Job("test", FAIL, "junit")])


def test_a_token_that_cannot_see_why_a_job_was_cancelled_gives_a_warning(ci):
    ci.fine_grained = True
    stopped = Job("emr", [], conclusion="cancelled")
    [run] = read(ci, [Job("tpu", PASS, "tpu"), stopped])
    assert run.failures == []
    assert "emr was cancelled, by a person or by its time limit" in run.warnings[0]
    ci.builds.clear()
    with pytest.raises(ResultsGone, match="fine-grained token"):
        read(ci, [stopped])


def test_the_default_time_limit_is_known_without_annotations(ci):
    ci.fine_grained = True
    [failure] = failures_of(read(ci, [Job("emr", [], conclusion="cancelled", minutes=361)]))
    assert classify(failure.message).category == "timeout"


def test_a_time_limit_in_the_middle_of_a_test_is_named(ci):
    limit = "The job has exceeded the maximum execution time of 1h"
    job = Job("test", PASS, conclusion="cancelled", log="=== RUN   TestB\n", annotation=limit)
    [failure] = failures_of(read(ci, [job]))
    assert classify(failure.message).category == "timeout"
