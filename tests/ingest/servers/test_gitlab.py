import pytest

from ingest.servers.contract import StillRunning
from ingest.servers.rereading import whats_new
from tests.ingest.servers.reading import connect, failures_of, night, results_of, scrape, selected
from tests.ingest.servers.stand_ins import Case, GitLabStandIn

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
