import json

import pytest

from ingest.servers.contract import ResultsGone, StillRunning
from ingest.servers.rereading import whats_new
from tests.ingest.servers.reading import connect, failures_of, night, results_of, scrape, selected
from tests.ingest.servers.stand_ins import Case, GitLabStandIn
from triage.classify import classify

PASS, FAIL = [Case("TestA")], [Case("TestA", "failed", "boom")]


@pytest.fixture
def ci():
    with GitLabStandIn() as stand_in:
        yield stand_in


@pytest.mark.parametrize("included", [False, True])
def test_child_pipelines_count_once_whether_or_not_the_parent_reports_them(ci, included):
    ci.reports_include_children = included
    grandchild = ci.add_build(night(1), [Case("TestC")], is_child=True, job="deep")
    child = ci.add_build(night(1), [Case("TestB", "failed")], is_child=True, job="emr", children=[grandchild])
    ci.add_build(night(1), PASS, children=[child])
    assert results_of(scrape(connect(ci))) == {
        ("", "3", "TestA"): ["passed"],
        ("", "3", "TestB"): ["failed"],
        ("", "3", "TestC"): ["passed"],
    }


def test_a_pipeline_waits_for_its_children(ci):
    ci.add_build(night(1), PASS, children=[ci.add_build(night(1), is_child=True, running=True)])
    with pytest.raises(StillRunning):
        scrape(connect(ci))


def test_a_failure_that_a_retry_hid_is_found_in_the_first_jobs_log(ci):
    ci.add_build(night(1), PASS, retried=FAIL)
    assert results_of(scrape(connect(ci))) == {("", "1", "TestA"): ["failed", "passed"]}


@pytest.mark.parametrize("traits", [{"retried": FAIL}, {}], ids=["retried job listed", "not listed"])
def test_reading_again_after_a_retry_adds_only_the_retry(ci, traits):
    pipeline = ci.add_build(night(1), FAIL)
    [before] = selected(connect(ci))
    first, memory = whats_new(scrape(connect(ci)), {})
    pipeline.cases, pipeline.extra = PASS, {"updated": night(2), **traits}
    assert selected(connect(ci))[0].revision != before.revision
    second, memory = whats_new(scrape(connect(ci)), memory)
    assert [run.ci_attempt for run in first + second] == [1, 2]
    assert results_of(first + second) == {("", "1", "TestA"): ["failed", "passed"]}
    assert whats_new(scrape(connect(ci)), memory) == ([], memory)


def test_without_a_report_the_logs_are_read(ci):
    ci.add_build(night(1), FAIL, report=False)
    runs = scrape(connect(ci))
    assert (list(results_of(runs).values()), failures_of(runs)) == ([["failed"]], [])


def test_a_report_that_gitlab_could_not_read_is_not_green(ci):
    ci.add_build(night(1), suite_error="JUnit XML parsing failed")
    [failure] = failures_of(scrape(connect(ci)))
    assert "JUnit XML parsing failed" in failure.message


def test_a_matrix_job_names_its_cell(ci):
    ci.add_build(night(1), PASS, job="test: [beta, tpu]")
    assert [run.variant for run in scrape(connect(ci, matrix_variants="^[^,]+"))] == ["beta"]


@pytest.mark.parametrize("prefix", ["/gitlab", "/tools/gitlab"])
def test_a_server_under_a_path_prefix_is_found(ci, prefix):
    ci.prefix = prefix
    ci.add_build(night(1), PASS)
    [build] = selected(connect(ci))
    assert results_of(connect(ci).read(build)) == {("", "1", "TestA"): ["passed"]}


@pytest.mark.parametrize(
    ("element", "status", "message"),
    [
        ('<skipped message="needs a GPU"/>', "skipped", "needs a GPU"),
        ("<skipped/>", "skipped", ""),
        ('<failure message="boom" type="QuotaError"/>', "failed", "QuotaError: boom"),
        ('<error message="boom">\n</error>', "failed", "boom"),
        ('<failure message="boom"><stackTrace>at A</stackTrace></failure>', "failed", "boom\nat A"),
        ('<failure>one</failure><failure message="two"/><failure/>', "failed", "one\ntwo"),
        ("<failure/><system-err>boom</system-err>", "failed", "boom"),
    ],
)
def test_a_cases_output_may_be_text_an_object_or_a_list(ci, element, status, message):
    ci.add_build(night(1), junit=f'<testsuite><testcase name="a">{element}</testcase></testsuite>')
    [run] = scrape(connect(ci))
    assert [(attempt.status, attempt.message) for attempt in run.attempts] == [(status, message)]


@pytest.mark.parametrize("cases", [PASS, FAIL])
def test_an_expired_report_is_a_warning_and_no_failure(ci, cases):
    ci.add_build(night(1), cases, expired=True, log="make: *** [test] Error 1\n")
    with pytest.raises(ResultsGone, match="expired"):
        scrape(connect(ci))


def test_the_log_stands_in_for_an_expired_report(ci):
    ci.add_build(night(1), FAIL, expired=True)
    [run] = scrape(connect(ci))
    assert (list(results_of([run]).values()), run.failures, run.warnings) == ([["failed"]], [], [])


def test_one_expired_report_among_others_is_named(ci):
    child = ci.add_build(night(1), FAIL, is_child=True, job="emr", expired=True, log="")
    ci.add_build(night(1), PASS, children=[child])
    [run] = scrape(connect(ci))
    assert run.failures == []
    assert "emr failed, and its artifacts have expired" in run.warnings[0]


@pytest.mark.parametrize("log", ["", "=== RUN   TestA\n"])
def test_a_time_limit_is_known_after_the_report_has_expired(ci, log):
    ci.add_build(night(1), timed_out=True, expired=True, log=log)
    [failure] = failures_of(scrape(connect(ci)))
    assert classify(failure.message).category == "timeout"


def test_the_runners_marks_stay_out_of_a_jobs_failure(ci):
    ci.add_build(night(1), broken=True, log="$ make test\n\nNo credentials\n")
    [failure] = failures_of(scrape(connect(ci)))
    assert failure.message.splitlines()[1:] == ["Executing the script", "$ make test", "", "No credentials"]


def test_a_line_that_the_runner_broke_is_read_whole(ci):
    text = "Error: " + "a long plan " * 1000 + "ends"
    events = [{"Action": "run"}, {"Action": "output", "Output": text}, {"Action": "fail"}]
    log = "".join(json.dumps(event | {"Package": "tpu", "Test": "TestA"}) + "\n" for event in events)
    ci.add_build(night(1), FAIL, report=False, log=log)
    assert [attempt.message for run in scrape(connect(ci)) for attempt in run.attempts] == [text]
