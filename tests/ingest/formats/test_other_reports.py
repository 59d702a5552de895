import csv
import io
import json

import pytest

from ingest.formats import LimitExceeded, UnreadableFile
from ingest.formats.reading import read_paths
from ingest.servers.logs import add_results
from ingest.servers.parts import Part
from tests.ingest.formats.inputs import JUNIT, events, first, junit, read, read_all, statuses, zipped

GREEN = events(("run", "TestA"), ("pass", "TestA"), ("pass", ""))


def trx(results, summary='<ResultSummary outcome="Completed"/>'):
    definition = '<UnitTest id="1"><TestMethod className="Cloud.Disks, Cloud"/></UnitTest>'
    return (
        '<TestRun xmlns="urn:example"><Times start="2025-03-14T01:00:00.1234567+02:00"/>'
        f"<Results>{results}</Results><TestDefinitions>{definition}</TestDefinitions>{summary}</TestRun>"
    )


def result(name, outcome, inside=""):
    attributes = f'testId="1" testName="{name}" outcome="{outcome}" duration="00:01:30.5"'
    return f"<UnitTestResult {attributes}>{inside}</UnitTestResult>"


def ctrf(*tests):
    return json.dumps({"results": {"tool": {}, "tests": tests, "summary": {"start": 1741914000000}}})


def test_trx_takes_suites_from_the_definitions_and_rows_from_data_driven_tests():
    error = "<Message>Too small</Message><StackTrace>at Grow()</StackTrace>"
    error = f"<Output><ErrorInfo>{error}</ErrorInfo></Output>"
    rows = f"<InnerResults>{result('Size (1)', 'Passed')}{result('Size (2)', 'Timeout')}</InnerResults>"
    results = [
        ("Cloud.Disks.Grow", "Failed", error),
        ("Size", "Failed", rows),
        ("Old", "NotExecuted"),
        ("Cut", "Aborted"),
    ]
    run = read(trx("".join(result(*each) for each in results)))
    assert statuses(run) == {
        "Grow": "failed",
        "Size (1)": "passed",
        "Size (2)": "failed",
        "Old": "skipped",
        "Cut": "interrupted",
    }
    assert first(run, "Grow")[:5] == ("Cloud.Disks", "Grow", "failed", 90.5, "Too small\nat Grow()")
    assert (run.started_at.isoformat()[:13], run.failures) == ("2025-03-14T01", [])


def test_a_crashed_test_host_and_a_failed_clean_up_fail_the_run():
    crash = '<RunInfo outcome="Error"><Text>The active test run was aborted.</Text></RunInfo>'
    results = result("A", "Passed") + result("[Test Class Cleanup Failure (A)]", "Failed")
    run = read(trx(results, f'<ResultSummary outcome="Failed"><RunInfos>{crash}</RunInfos></ResultSummary>'))
    assert statuses(run) == {"A": "passed"}
    assert [each.message for each in run.failures] == [
        "[Test Class Cleanup Failure (A)]",
        "The active test run was aborted.",
    ]


def test_nunit_gives_a_failed_set_up_to_the_run_and_not_to_its_tests():
    run = read("""
        <test-run start-time="2025-03-14 01:00:00Z" result="Failed">
          <test-suite name="Cloud" result="Failed" site="Child">
            <failure><message>Child errors</message></failure>
            <test-case name="Grow(1.5)" fullname="Cloud.Disks(ssd).Grow(1.5)" result="Failed" duration="2.5">
              <failure><message>Expected: 3</message><stack-trace>at Grow()</stack-trace></failure>
            </test-case>
            <test-case name="Old" result="Skipped"><reason><message>Retired</message></reason></test-case>
            <test-suite name="Nets" classname="Cloud.Nets" result="Failed" site="SetUp">
              <failure><message>No subnet</message></failure>
              <test-case name="Peer" result="Failed" site="Parent"/>
            </test-suite>
          </test-suite>
        </test-run>""")
    assert statuses(run) == {"Grow(1.5)": "failed", "Old": "skipped", "Peer": "interrupted"}
    assert first(run, "Grow(1.5)")[:5] == (
        "Cloud.Disks(ssd)",
        "Grow(1.5)",
        "failed",
        2.5,
        "Expected: 3\nat Grow()",
    )
    assert (run.failures, run.started_at.day) == ([("Cloud.Nets", "No subnet")], 14)


def test_ctrf_has_retries_and_keeps_browsers_apart():
    failed = {"status": "failed", "message": "Too slow"}
    run = read(
        ctrf(
            {"name": "listed", "status": "passed", "duration": 1500, "retries": 1, "retryAttempts": [failed]},
            {"name": "with the last", "retries": 1, "retryAttempts": [failed, failed]} | failed,
            {"name": "flagged", "status": "passed", "flaky": True},
            {"name": "later", "status": "pending"},
            {
                "name": "opens",
                "suite": ["a.js", "menu"],
                "browser": "firefox",
                "stderr": ["boom"],
                "status": "failed",
            },
        )
    )
    assert statuses(run) == {
        "listed": "failed passed",
        "with the last": "failed failed",
        "flagged": "failed passed",
        "later": "skipped",
        "opens": "failed",
    }
    assert first(run, "opens")[::4] == ("a.js > menu [firefox]", "boom")
    assert (run.attempts[1].duration, run.started_at.day) == (1.5, 14)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (trx(result("A", "Odd")), "unknown outcome 'Odd'"),
        (trx(result("A", "Passed"))[:-20], "cut off"),
        ('<test-run><test-case name="A" result="Odd"/></test-run>', "unknown result 'Odd'"),
        (ctrf({"name": "A", "status": "odd"}), "entry 1: the status 'odd'"),
        (ctrf({"name": "A", "status": "passed"})[:-9], "cut off"),
    ],
)
def test_a_broken_report_is_refused_with_its_cause(content, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read(content)


@pytest.mark.parametrize(
    "report",
    [
        '<assemblies><test name="A" result="Fail"/></assemblies>',
        '{"numFailedTests": 2, "testResults": []}',
        "=== RUN   TestB\n--- FAIL: TestB (0.00s)\n".encode("utf-16"),
    ],
)
def test_an_unreadable_report_with_failures_never_leaves_a_run_green(report):
    with pytest.raises(UnreadableFile, match=r"other: it is .* would wrongly look green"):
        read_all(zipped({"go.json": GREEN, "other": report}))


def test_an_unreadable_report_with_failures_is_refused_beside_an_empty_report_too(tmp_path):
    (tmp_path / "go.json").write_text(GREEN)
    (tmp_path / "js.zip").write_bytes(zipped({"idle.xml": junit(""), "jest.json": '{"numFailedTests": 2}'}))
    with pytest.raises(UnreadableFile, match=r"jest\.json: it is Jest JSON.* would wrongly look green"):
        read_paths([tmp_path / "go.json", tmp_path / "js.zip"])


@pytest.mark.parametrize(("failed", "warnings"), [(2, 1), (0, 0)])
def test_a_builds_file_with_only_an_unreadable_report_warns_if_that_has_failures(failed, warnings):
    part = Part("web", "web")
    add_results(part, io.BytesIO(zipped({"jest.json": f'{{"numFailedTests": {failed}}}'})), "reports.zip")
    assert ["Jest JSON" in each for each in part.warnings] == [True] * warnings


def test_one_result_in_two_formats_is_told_in_the_singular():
    files = {"go.json": GREEN, "junit.xml": junit('<testcase name="TestA" classname="example.com/app"/>')}
    assert read(zipped(files)).warnings == ["1 result was given in two formats, and counts once"]


def test_an_unreadable_report_that_hides_no_red_run_is_named_in_a_warning():
    files = {
        "junit.xml": junit('<testcase name="A"><failure/></testcase>'),
        "testng-results.xml": '<testng-results failed="1"/>',
    }
    [warning] = read(zipped(files)).warnings
    assert warning.startswith("Not read: input: testng-results.xml: it is TestNG's own XML")


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        ('[{"status": "SUCCESS", "log_link": "", "x": ' + "[" * 20_000, "nested deeper than the limit of 50"),
        (junit(f'<testcase name="{"n" * 10_001}"/>'), "name is over the limit of 10,000"),
    ],
    ids=["depth", "name"],
)
def test_depth_and_names_have_limits(content, limit):
    with pytest.raises(LimitExceeded, match=limit):
        read(content)


def test_an_oversized_csv_cell_is_refused_for_its_size():
    usual = csv.field_size_limit(100)
    try:
        with pytest.raises(LimitExceeded, match="line 2: a cell is over the limit"):
            read(f"run,started_at,test,status,message\n1,2025-03-14,A,failed,{'x' * 101}\n")
    finally:
        csv.field_size_limit(usual)


@pytest.mark.parametrize(
    "report",
    [
        '<TestRun><FailedTests><FailedTest id="1"/></FailedTests></TestRun>',
        '<Site><Testing><Test Status="failed"/></Testing></Site>',
        '<Catch><TestCase><OverallResult success="false"/></TestCase></Catch>',
    ],
)
def test_a_strict_reading_refuses_unread_failures_even_in_a_red_run(report, tmp_path):
    (tmp_path / "unread.xml").write_text(report)
    (tmp_path / "red.xml").write_text(JUNIT)
    assert "Not read" in read_paths([tmp_path])[0].warnings[0]
    with pytest.raises(UnreadableFile, match="It has failures"):
        read_paths([tmp_path], strict=True)


def test_a_cancelled_nunit_run_is_not_green_and_an_unclear_date_is_named():
    case = '<test-case name="A" result="Failed" label="Cancelled"/>'
    run = read(f'<test-run start-time="03/04/2025 10:00">{case}</test-run>')
    assert len(run.failures) == 1 and "03/04/2025" in run.warnings[0]
