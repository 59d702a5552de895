import pytest

from tests.ingest.servers.reading import connect, failures_of, night, nights_of, results_of, scrape, selected
from tests.ingest.servers.stand_ins import Case, JenkinsStandIn
from tests.loopback import Reply

PASS, FAIL = [Case("TestA")], [Case("TestA", "failed", "boom")]
PUSH = {"_class": "jenkins.branch.BranchEventCause"}


@pytest.fixture
def ci():
    with JenkinsStandIn() as stand_in:
        yield stand_in


def test_a_folder_gives_every_job_below_it(ci):
    ci.add_build(night(1), PASS, job=("team", "spark on yarn"))
    ci.add_build(night(2), PASS, job=("team", "inner", "hive"))
    ci.add_build(night(3), PASS, job=("team", "sweeper"))
    runs = scrape(connect(ci, f"{ci.url}/job/team/"))
    assert [run.id for run in runs] == ["team/inner/hive#2", "team/spark on yarn#1"]


def test_a_multibranch_project_leaves_out_pull_requests_and_side_branches(ci):
    ci.add_build(night(1), PASS, job=("multi", "main"), cause=PUSH)
    ci.add_build(night(2), PASS, job=("multi", "PR-2"))
    ci.add_build(night(3), PASS, job=("multi", "idea"), cause=PUSH)
    ci.add_build(night(4), PASS, job=("multi", "release%2F1.0"))
    url = f"{ci.url}/job/multi"
    assert nights_of(selected(connect(ci, url))) == [1]
    assert [run.id for run in scrape(connect(ci, url, branch="release/1.0"))] == ["multi/release/1.0#4"]


def test_a_build_is_manual_if_the_job_that_started_it_was(ci):
    for number, manual in [(1, False), (2, True)]:
        upstream = ci.add_build(night(number), job=("all",), manual=manual)
        ci.add_build(night(number), PASS, cause={"upstreamUrl": "job/all/", "upstreamBuild": upstream.id})
    ci.add_build(night(3), PASS, cause={"upstreamUrl": "job/hidden/", "upstreamBuild": 1})
    assert nights_of(selected(connect(ci))) == [1, 3]


def test_matrix_cells_are_never_retries_of_each_other(ci):
    ci.add_build(night(1), cells={"os=linux": FAIL, "os=mac": PASS})
    assert sorted(results_of(scrape(connect(ci))).values()) == [["failed"], ["passed"]]
    assert results_of(scrape(connect(ci, matrix_variants="os=(.+)"))) == {
        ("linux", "nightly#1", "TestA"): ["failed"],
        ("mac", "nightly#1", "TestA"): ["passed"],
    }


def test_parallel_stages_are_never_retries_of_each_other(ci):
    ci.add_build(night(1), stages={"Matrix - OS = 'linux'": FAIL, "Matrix - OS = 'mac'": PASS, "again": PASS})
    assert sorted(results_of(scrape(connect(ci))).values()) == [["failed"], ["passed"], ["passed"]]
    assert {run.variant for run in scrape(connect(ci, matrix_variants=".+"))} == {"", "OS=linux", "OS=mac"}


def test_a_red_cell_with_no_report_is_a_failure_but_an_older_builds_cell_is_not(ci):
    ci.add_build(night(1), cells={"os=linux": FAIL}, dead_cells=["os=mac"])
    [failure] = failures_of(scrape(connect(ci)))
    assert "No agent for os=mac" in failure.message


def test_without_a_report_the_console_log_is_read(ci):
    ci.add_build(night(1), [Case("TestA"), Case("TestB", "failed", "boom")], report=False)
    runs = scrape(connect(ci))
    assert (list(results_of(runs).values()), failures_of(runs)) == ([["passed"], ["failed"]], [])


def test_a_case_that_the_plugin_invented_is_a_failure_of_the_run(ci):
    ci.add_build(night(1), [Case("[failed-to-read]", "failed", "Failed to read test report file")])
    runs = scrape(connect(ci))
    assert (results_of(runs), failures_of(runs)) == ({}, [("tpu", "Failed to read test report file")])


def test_an_abort_by_a_person_is_no_failure(ci):
    ci.add_build(night(1), PASS, result="ABORTED", log="Aborted by maintainer\n")
    assert [(len(run.attempts), run.failures) for run in scrape(connect(ci))] == [(1, [])]


def test_a_time_limit_in_the_middle_of_a_test_is_named(ci):
    ci.add_build(night(1), PASS, report=False, timed_out=True, log="=== RUN   TestB\n")
    [failure] = failures_of(scrape(connect(ci)))
    assert failure.message.startswith("Build timed out (after 60 minutes)")


def test_an_abort_that_nobody_chose_is_a_failure(ci):
    ci.add_build(night(1), PASS, result="ABORTED", log="Agent was removed\n")
    [failure] = failures_of(scrape(connect(ci)))
    assert "Agent was removed" in failure.message


@pytest.mark.parametrize("view", ["/view/deep/", "/job/team/view/deep/"])
def test_a_view_that_recurses_gives_each_nested_job_once(ci, view):
    ci.add_build(night(1), PASS, job=("team", "inner", "nightly"))
    ci.add_build(night(2), PASS, job=("team", "multi", "main"), cause=PUSH)
    ci.add_build(night(3), PASS, job=("team", "multi", "idea"), cause=PUSH)
    runs = scrape(connect(ci, ci.url + view))
    assert [run.id for run in runs] == ["team/multi/main#2", "team/inner/nightly#1"]


def report_with(failures, size):
    """A suite of tests that each print their number. `failures` has the text of those that fail."""
    cases = "".join(
        f'<testcase name="t{n}">{f"<failure>{failures[n]}</failure>" if n in failures else ""}'
        f"<system-out>printed {n}</system-out></testcase>"
        for n in range(size)
    )
    other = '<testsuite name="other"><testcase name="a"/></testsuite>'
    return f'<testsuites>{other}<testsuite name="s">{cases}</testsuite></testsuites>'


def asked_for_output(ci):
    return [request.query["tree"] for request in ci.requests if "stdout" in request.query.get("tree", "")]


def test_output_is_asked_for_only_around_failures_that_say_nothing(ci):
    ci.add_build(night(1), junit=report_with({3: "Failed", 5: "", 100: "boom", 180: "exit code 1"}, 200))
    [run] = scrape(connect(ci))
    assert [attempt.message for attempt in run.attempts if attempt.message] == [
        *("Failed\nprinted 3", "printed 5", "boom", "exit code 1\nprinted 180")
    ]
    assert [tree.partition("stderr]")[2] for tree in asked_for_output(ci)] == [
        "{3,6}]{1,2}",
        "{180,181}]{1,2}",
    ]


def test_a_matrix_cells_output_is_its_own(ci):
    ci.add_build(night(1), cells={"os=linux": PASS, "os=mac": report_with({1: "Failed"}, 2)})
    messages = [attempt.message for run in scrape(connect(ci)) for attempt in run.attempts]
    assert list(filter(None, messages)) == ["Failed\nprinted 1"]


def test_results_load_with_a_warning_if_output_is_refused(ci):
    ci.add_build(night(1), junit=report_with({0: "Failed"}, 1))
    ci.fault = lambda request: "stdout" in request.query.get("tree", "") and Reply("", 403)
    [run] = scrape(connect(ci))
    assert len(run.attempts) == 2
    assert "output of failed tests could not be read" in run.warnings[0]


def test_a_suites_own_error_is_a_failure_of_the_run(ci):
    ci.add_build(night(1), junit='<testsuite name="a.SqlTest"><error>No driver</error></testsuite>')
    runs = scrape(connect(ci))
    assert (results_of(runs), failures_of(runs)) == ({}, [("a.SqlTest", "No driver")])
