"""What runners write in place of a plain result. The shapes follow each runner's own output or source."""

import json
from xml.sax.saxutils import escape, quoteattr

import pytest

from ingest.formats import NoResults, UnreadableFile
from ingest.formats.cases import Case, Detail, Suite, interpret
from tests.ingest.formats.inputs import (
    A_PASSED_B_FAILED,
    GO_TEXT,
    JUNIT,
    first,
    junit,
    read,
    statuses,
    zipped,
)
from triage.reported import Status


def case(name, classname="", inside="", more=""):
    return f"<testcase name={quoteattr(name)} classname={quoteattr(classname)} {more}>{inside}</testcase>"


def failure(body="no capacity", more=""):
    return f"<failure {more}>{escape(body)}</failure>"


def rows(run):
    return [attempt[:3] for attempt in run.attempts]


JAVA = "no capacity\n\tat a.LakeTest.start(LakeTest.java:4)"
TESTNG = f"{JAVA}\n\tat org.testng.internal.invokers.ConfigInvoker.invokeConfigurationMethod(C.java:3)"
JEST_HOOK = " Test execution failure: could be caused by test hooks like 'afterAll'."


@pytest.mark.parametrize(
    ("name", "classname", "body", "suite"),
    [
        ("classMethod", "a.LakeTest", JAVA, "a.LakeTest"),
        ("initializationError", "a.LakeTest", JAVA, "a.LakeTest"),
        ("executionError", "a.LakeTest", JAVA, "a.LakeTest"),
        ("", "a.LakeTest", JAVA, "a.LakeTest"),
        ("a.LakeTest", "a.LakeTest", JAVA, "a.LakeTest"),
        ("@BeforeClass start", "a.LakeTest", JAVA, "a.LakeTest"),
        ("start", "a.LakeTest", TESTNG, "a.LakeTest"),
        ("(It is not a test it is a sbt.testing.SuiteSelector)", "a.LakeSuite", JAVA, "a.LakeSuite"),
        ("[SynchronizedBeforeSuite]", "E2E", "no capacity", "E2E"),
        ("[ReportAfterSuite] totals", "E2E", "no capacity", "E2E"),
        ("AfterSuite", "E2E", "no capacity", "E2E"),
        ("setUpClass (lake.Tables)", "", "no capacity", "lake.Tables"),
        ("Tables)", "tearDownClass (lake", "no capacity", "lake.Tables"),
        ("setUpModule", "lake", "no capacity", "lake"),
        ("lake", "unittest.loader._FailedTest", "no capacity", "lake"),
        ('"before all" hook in "disks"', "disks", "no capacity", "disks"),
        ('"after all" hook', "disks", "no capacity", "disks"),
        ("Uncaught error outside test suite", "", "no capacity", "suite"),
        (JEST_HOOK, JEST_HOOK, "no capacity", "suite"),
        ("a.test.js", "Test suite failed to run", "no capacity", "a.test.js"),
        ("a.test.ts", "a.test.ts", "no capacity", "a.test.ts"),
        ("/src/a.test.mjs", "test", "no capacity", "/src/a.test.mjs"),
    ],
)
def test_a_made_up_case_fails_the_run(name, classname, body, suite):
    run = read(junit(case("real") + case(name, classname, failure(body))))
    assert statuses(run) == {"real": "passed"}
    assert run.failures == [(suite, body)]


@pytest.mark.parametrize(
    ("name", "classname"),
    [
        ("setup", "a.LakeTest"),
        ("test_setUpClass_runs", "lake.Tables"),
        ("runs the before each hook", "hooks"),
        ("loads index.js", "loads index.js"),
        ("Array.From", "Array.From"),
        ("[It] runs BeforeSuite once", "E2E"),
    ],
)
def test_a_test_that_only_sounds_like_a_hook_is_a_test(name, classname):
    run = read(junit(case(name, classname, failure())))
    assert (rows(run), run.failures) == ([(classname, name, "failed")], [])


def test_a_set_up_that_passed_or_was_skipped_is_no_test_either():
    cases = case("[BeforeSuite]") + case("@AfterClass stop", inside="<skipped/>") + case("real")
    assert statuses(read(junit(cases))) == {"real": "passed"}


def test_vitests_case_for_a_block_fails_the_run_but_a_test_of_that_name_does_not():
    block, inside = case("disks", "a.test.js", failure()), case("disks > grow", "a.test.js", "<skipped/>")
    assert read(junit(inside + block)).failures == [("a.test.js", "no capacity")]
    assert statuses(read(junit(block + inside))) == {"disks": "failed", "disks > grow": "skipped"}


@pytest.mark.parametrize(
    "hook", ['"before each" hook', '"before all" hook: boot', '"after each" hook: wipe it']
)
@pytest.mark.parametrize("writer", ["xunit", "junit-reporter", "switched"])
def test_a_mocha_hook_fails_the_test_that_it_names(hook, writer):
    def written(title, inside=""):
        full = f"disks {title}"
        names = {"xunit": (title, "disks"), "junit-reporter": (full, title), "switched": (title, full)}
        return case(*names[writer], inside)

    title = 'grows "big" for now'
    passed = written(title) if "after" in hook else ""
    run = read(junit(passed + written(f'{hook} for "{title}"', failure()), 'name="disks"'))
    assert run == read(junit(written(title, failure()), 'name="disks"'))


def test_an_outer_blocks_hook_finds_the_test_in_the_inner_block():
    before, after = '"before each" hook for "grows"', '"after all" hook for "grows"'
    expected = [("grows", "disks ssd grows", "failed")]
    assert rows(read(junit(case(f"disks {before}", before, failure()), 'name="ssd"'))) == expected
    cases = case("disks ssd grows", "grows") + case(f"disks {after}", after, failure())
    assert rows(read(junit(cases, 'name="ssd"'))) == expected


def test_hooks_are_read_in_service_messages_too():
    run = read("##teamcity[testFailed name='lake.Tables.setUpClass' details='no capacity']\n")
    assert (run.attempts, run.failures) == ([], [("lake.Tables", "no capacity")])


CANCELLED = "test did not finish before its parent and was cancelled"


@pytest.mark.parametrize(
    ("inside", "more", "status"),
    [
        ('<error type="interrupted">stopped</error>', "", "interrupted"),
        (failure("[INTERRUPTED] Interrupted by User"), "", "interrupted"),
        (failure(more=f'type="cancelledByParent" message="{CANCELLED}"'), "", "interrupted"),
        (failure(more='type="testAborted"'), "", "interrupted"),
        (failure("[firefox] › a.spec.js:1:1 › a ───\n\n  Test was interrupted."), "", "interrupted"),
        (failure(), 'status="run" result="interrupted"', "interrupted"),
        ("", 'status="notrun" result="cancelled"', "interrupted"),
        ("", 'status="run" result="skipped"', "skipped"),
        ("", 'status="notrun" result="suppressed"', "skipped"),
        ("", 'status="Not Run"', "skipped"),
        ("<ignored/>", "", "skipped"),
        ('<skipped type="todo"/>' + failure(), "", "skipped"),
        ('<error type="unittest.case.SkipTest">no GPU</error>', "", "skipped"),
        (failure("org.junit.AssumptionViolatedException: no GPU"), "", "skipped"),
        ("", 'status="run" result="completed"', "passed"),
        ("", 'status="timedout"', "failed"),
        (failure(more='type="aborted"'), 'status="aborted"', "failed"),
        (failure(more='type="testTimeoutFailure"'), "", "failed"),
        (failure("java.lang.InterruptedException: sleep interrupted"), "", "failed"),
    ],
)
def test_other_words_for_cut_off_and_did_not_run(inside, more, status):
    run = read(junit(case("a", inside=inside, more=more) + case("b", inside=failure())))
    assert (statuses(run), run.failures) == ({"a": status, "b": "failed"}, [])


def test_a_run_that_was_cut_off_with_no_failure_is_not_green():
    stopped = case("b", inside='<error type="interrupted">Interrupted by User</error>')
    assert read(junit(case("a") + stopped)).failures == [("suite", "Interrupted by User")]
    assert "cut off" in read(junit(case("a") + '<testcase time="0"/>', 'name="pytest"')).failures[0].message


def test_a_node_suite_whose_hook_failed_is_not_explained_by_another_suite():
    cancelled = junit(case("a", inside=failure("", f'message="{CANCELLED}"')), 'name="disks"')
    run = read(f"<testsuites>{cancelled}{junit(case('b', inside=failure()))}</testsuites>")
    assert run.failures == [("disks", CANCELLED)]


@pytest.mark.parametrize("header", ['name="pytest" tests="2"', 'name="pytest"', 'name="lake" tests="2"'])
def test_pytests_empty_duplicates_are_failed_attempts(header):
    cases = case("test_a") + case("test_b") + case("test_a") + case("test_b", inside=failure())
    run = read(junit(cases, header))
    assert statuses(run) == {"test_a": "failed passed", "test_b": "failed failed"}
    assert first(run, "test_b").message == "no capacity"


def test_a_test_that_simply_ran_twice_is_not_flaky():
    assert statuses(read(junit(case("test_a") * 2, 'name="pytest" tests="2"'))) == {"test_a": "passed passed"}
    assert statuses(read(junit(case("testA") * 2, 'name="Lake" tests="1"'))) == {"testA": "passed passed"}


@pytest.mark.parametrize(
    "generic",
    ["", "exited with error code 1", "Process finished with exit code 2", "No Exception or message provided"],
)
def test_the_suites_output_explains_its_only_failure(generic):
    failed = case("//lake:test", inside=f'<error message="{generic}"/>')
    run = read(junit(f"{failed}<system-out>no capacity</system-out>"))
    assert run.attempts[0].message == f"{generic}\nno capacity".strip()


def test_no_test_is_given_another_tests_lines():
    cases = "".join(case(name, inside=failure("Failed")) for name in ("reads", "writes", "lists"))
    cases += case("moves", inside=failure("wanted 2"))
    output = "Running reads\nno capacity\nRunning writes\ndenied\nRunning moves\nreset"
    assert [each.message for each in read(junit(f"{cases}<system-err>{output}</system-err>")).attempts] == [
        "Failed\nRunning reads\nno capacity",
        "Failed\nRunning writes\ndenied",
        "Failed",
        "wanted 2",
    ]


def test_a_list_of_failed_subtests_is_explained_by_the_tests_output():
    run = read("""
        ##teamcity[testStarted name='a']
        ##teamcity[testStdErr name='a' out='no capacity']
        ##teamcity[testFailed name='a' details='Failed subtests list: (i=1)']
        ##teamcity[testFinished name='a']
    """)
    assert run.attempts[0].message.endswith("no capacity")


def test_a_crash_cuts_off_only_its_own_package_and_the_order_stays():
    def unfinished(package, test, text=""):
        return Case(test, package, Status.FAILED, details=[Detail(body=f"=== RUN   {test}\n{text}")])

    cases = [unfinished("a", "TestA", "panic: one"), unfinished("b", "TestB"), unfinished("a", "TestC")]
    run = interpret([Suite(cases=[*cases, unfinished("a", "TestD", "panic: two")])])
    assert [each.status for each in run.attempts] == ["failed", "failed", "interrupted", "failed"]


@pytest.mark.parametrize(
    ("written", "meant", "warning"),
    [
        ("2025-03-14T12:00:00 CET", "12:00:00+01:00", ""),
        ("2025-03-14T12:00:00PDT", "12:00:00-07:00", ""),
        ("14 Mar 2025 12:00:00 AEDT", "12:00:00+11:00", ""),
        ("Fri Mar 14 12:00:00 JST 2025", "12:00:00+09:00", ""),
        ("2025-03-14T12:00:00 GMT+05:30", "12:00:00+05:30", ""),
        ("2025-03-14T12:00:00+01:00[Europe/Paris]", "12:00:00+01:00", ""),
        ("2025-03-14T12:00:00 IST", "12:00:00", "“IST” names no single time zone"),
        ("Fri Mar 14 12:00:00 CST 2025", "12:00:00", "“CST” names no single time zone"),
        ("last night", None, "cannot read the date 'last night'"),
    ],
)
def test_a_zones_abbreviation_never_costs_the_date(written, meant, warning):
    run = read(junit(case("a"), f'timestamp="{written}"'))
    assert (run.started_at and run.started_at.isoformat()) == (meant and f"2025-03-14T{meant}")
    assert [warning in each for each in run.warnings] == [True] * bool(warning)


@pytest.mark.parametrize("declaration", ["", '<?xml version="1.0"?>\n'])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("connecting\n", ""),
        ("\n> app@1.0 test\n> mocha -R xunit\n\n{ id: '<b>' }\n", "\nnpm ERR! code 1\n"),
        ("\x1b[32mready\x1b[0m ", "\x1b[0m"),
        ("", "\n✔ done <1 s & more"),
    ],
)
def test_console_lines_around_the_xml_are_passed_over(before, declaration, after):
    assert read((before + declaration + JUNIT + after).encode()) == read(JUNIT)


def test_console_lines_hide_no_fault_and_no_second_report():
    with pytest.raises(UnreadableFile, match="cut off"):
        read(f"connecting\n{JUNIT[:-20]}")
    with pytest.raises(UnreadableFile, match="its own file"):
        read(f"{JUNIT}\ndone\n{JUNIT}")


def test_xml_that_a_log_or_a_document_quotes_is_not_the_report():
    quoted = junit(case("other"))
    assert statuses(read(f"start\n{quoted}\n{GO_TEXT}")) == A_PASSED_B_FAILED
    for document in (f"<html><pre>\n{quoted}\n</pre></html>", f"Example\n```\n{quoted}\n```"):
        with pytest.raises(NoResults):
            read(document)


def test_hooks_are_read_in_tap_and_ctrf_too():
    hook = 'disks "before each" hook for "grows"'
    assert statuses(read(f"TAP version 13\nnot ok 1 {hook}\n1..1\n")) == {"disks grows": "failed"}
    assert statuses(read(ctrf([{"name": hook, "status": "failed"}]))) == {"disks grows": "failed"}


def ctrf(tests, **summary):
    return json.dumps({"reportFormat": "CTRF", "results": {"summary": summary, "tests": tests}})


def test_a_start_that_was_saved_with_a_point_is_read():
    run = read(ctrf([{"name": "a", "status": "passed"}], start=1741953600000.0))
    assert run.started_at.isoformat() == "2025-03-14T12:00:00+00:00"


TERRAFORM_EVENT = {"@level": "info", "@module": "tofu.ui", "test_run": {"run": "a", "status": "fail"}}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"// nightly\n{ctrf([{'name': 'a', 'status': 'failed'}])}", "CTRF with other text before it"),
        (json.dumps([TERRAFORM_EVENT], indent=2), "one event on each line"),
        (f"{'connecting ' * 30_000}\n{JUNIT}", "JUnit XML among other text"),
    ],
    ids=["ctrf", "terraform", "junit"],
)
def test_failures_that_were_saved_unreadably_never_leave_a_run_green(content, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read(zipped({"green.xml": junit(case("a")), "red": content}))
