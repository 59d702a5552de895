"""The Terraform and TAP inputs follow real runs of Terraform 1.15, OpenTofu 1.11, Node 20 and Test::More."""

import json

import pytest

from tests.ingest.formats.inputs import first, junit, read, read_all, statuses, zipped
from triage.classify import classify
from triage.reported import Status

TERRAFORM = """
tests/disk.tftest.hcl... in progress
  run "small"... pass
  run "resized"... fail
╷
│ Error: Test assertion failed
│
│ The disk was not resized.
╵
  run "after"... skip
tests/disk.tftest.hcl... tearing down
tests/disk.tftest.hcl... fail
tests/net.tftest.hcl... pass
  run "small"... pass

Failure! 2 passed, 1 failed, 1 skipped.
"""
NODE = """
TAP version 13
# Subtest: volumes
    # Subtest: attaches
    ok 1 - attaches
      ---
      duration_ms: 1500
      ...
    not ok 2 - resizes \\#1
      ---
      duration_ms: 2
      error: |-
        Expected values to be strictly equal:

        ok 9 - not a test
      name: 'AssertionError'
      stack: |-
        resize (/work/volumes.js:2:75)
      ...
    ok 3 - shrinks # SKIP no quota
    not ok 4 - later # TODO
    not ok 5 - slow
      ---
      failureType: 'cancelledByParent'
      error: 'test did not finish before its parent and was cancelled'
      ...
    1..5
not ok 1 - volumes
  ---
  error: '1 subtest failed'
  ...
ok 2 - top
1..2
"""
SBT = """
[info] welcome to sbt 1.9.3
[info] ClusterSuite:
[info] - starts (1 minute, 2 seconds)
[info] - gets containers *** FAILED *** (3 minutes)
[info]   Initial job has not accepted any resources (ClusterSuite.scala:40)
[info]   - not a test
[info] - on Mesos !!! IGNORED !!!
[info] QueueSpec:
[info] A queue
[info]   when full
[info]   - should block
[info] org.example.ShuffleSuite *** ABORTED *** (2 seconds)
[info]   java.net.BindException: Address already in use
[info] Test org.example.JavaSuite.reads started
[info] Test org.example.JavaSuite.writes started
[error] Test org.example.JavaSuite.writes failed: java.lang.AssertionError: 3 is not 2, took 0.5 sec
[error]     at org.example.JavaSuite.writes(JavaSuite.java:9)
[info] Test run finished: 1 failed, 0 ignored, 2 total, 0.6s
[info] Run completed in 5 minutes.
[error] Failed tests:
[error] Total time: 301 s
"""
GRADLE = """
> Task :core:test

LakeTest > reads() PASSED

Gradle Test Run :core:test > Gradle Test Executor 3 > LakeTest > writes() FAILED
    org.opentest4j.AssertionFailedError: expected: <3> but was: <2>
        at app//org.example.LakeTest.writes(LakeTest.java:9)

LakeTest > writes() PASSED
LakeTest > Nested > sorts() SKIPPED
PoolTest > initializationError FAILED
    java.lang.IllegalStateException: no database

FAILURE: Build failed with an exception.

* What went wrong:
Execution failed for task ':core:test'.
> There were failing tests. See the report.

* Try:
"""


def events(*steps):
    base = {"@module": "tofu.ui", "@timestamp": "2025-03-14T15:26:23Z"}
    return "".join(
        json.dumps(base | {"type": kind, kind: body} | dict(*more)) + "\n" for kind, body, *more in steps
    )


def ran(name, status, **more):
    return "test_run", {"path": "a.tftest.hcl", "run": name, "status": status, **more}


def error(summary, **where):
    return "diagnostic", {"severity": "error", "summary": summary, "detail": "Why."}, where


PLANNED = "test_abstract", {"a.tftest.hcl": ["one", "two"]}


def test_terraform_test_has_a_suite_for_each_file():
    run = read(TERRAFORM)
    assert [(each.suite, each.test, each.status) for each in run.attempts] == [
        ("tests/disk.tftest.hcl", "small", "passed"),
        ("tests/disk.tftest.hcl", "resized", "failed"),
        ("tests/disk.tftest.hcl", "after", "skipped"),
        ("tests/net.tftest.hcl", "small", "passed"),
    ]
    assert classify(first(run, "resized").message).category == "assertion"
    assert run.failures == []


def test_a_terraform_file_that_fails_outside_its_runs_fails_the_run():
    log = TERRAFORM.replace("net.tftest.hcl... pass", "net.tftest.hcl... fail\nError: no such provider")
    assert read(log).failures == [("tests/net.tftest.hcl", "Error: no such provider")]


def test_terraform_json_gives_each_run_its_errors_and_its_time():
    where = {"@testfile": "a.tftest.hcl", "@testrun": "two"}
    steps = ran("one", "pass", elapsed=1500), ran("one", "", progress="teardown"), ran("two", "error")
    run = read(events(PLANNED, *steps, error("Quota exceeded", **where), ("test_summary", {})))
    assert [each[1:5] for each in run.attempts] == [
        ("one", Status.PASSED, 1.5, ""),
        ("two", Status.FAILED, None, "Error: Quota exceeded\n\nWhy."),
    ]
    assert (run.failures, run.started_at.day) == ([], 14)


def test_terraform_json_that_stops_early_interrupts_the_rest():
    run = read(events(PLANNED, ran("one", "pass")))
    assert (statuses(run), len(run.failures)) == ({"one": "passed", "two": "interrupted"}, 1)


def test_tap_takes_parents_as_suites_and_reads_the_yaml():
    run = read(NODE)
    assert statuses(run) == {
        "attaches": "passed",
        "resizes #1": "failed",
        "shrinks": "skipped",
        "later": "skipped",
        "slow": "interrupted",
        "top": "passed",
    }
    assert first(run, "attaches")[:4] == ("volumes", "attaches", Status.PASSED, 1.5)
    assert first(run, "resizes #1").message.startswith("AssertionError: Expected values")
    assert (first(run, "shrinks").message, run.failures) == ("no quota", [])


def test_equal_tap_descriptions_are_not_retries_and_comments_explain_a_failure():
    run = read("1..2\nnot ok 1 equal in 20ms\n# got 2\nok 2 equal\n")
    assert [each[1:5] for each in run.attempts] == [
        ("equal", Status.FAILED, 0.02, "got 2"),
        ("equal (2)", Status.PASSED, None, ""),
    ]


@pytest.mark.parametrize(
    "log",
    [
        "1..3\nok 1 - a\n",
        "TAP version 13\nok 1 - a\n",
        "1..1\nok 1 - a\nBail out! no database\n",
        "1..1\n    ok 1 - a\n    1..1\nnot ok 1 - the after hook\n",
        'a.tftest.hcl... in progress\n  run "a"... pass\n',
        "[info] ClusterSuite:\n[info] - a\n",
        "[info] ClusterSuite:\n[info] - a\n[info] *** RUN ABORTED ***\n[info]   java.lang.OutOfMemoryError\n",
        "A > a PASSED\n* What went wrong:\nProcess finished with non-zero exit value 137\n",
    ],
)
def test_a_run_that_did_not_end_well_is_never_all_green(log):
    run = read(log)
    assert (statuses(run), len(run.failures)) == ({"a": "passed"}, 1)


def test_sbt_gives_scalatest_and_junit_results():
    run = read(SBT)
    assert [each[:4] for each in run.attempts] == [
        ("ClusterSuite", "starts", "passed", 62),
        ("ClusterSuite", "gets containers", "failed", 180),
        ("ClusterSuite", "on Mesos", "skipped", None),
        ("QueueSpec", "A queue when full should block", "passed", None),
        ("org.example.JavaSuite", "reads", "passed", None),
        ("org.example.JavaSuite", "writes", "failed", 0.5),
    ]
    assert classify(first(run, "gets containers").message).category == "capacity"
    assert "JavaSuite.java:9" in first(run, "writes").message
    assert run.failures == [("ShuffleSuite", "java.net.BindException: Address already in use")]


def test_scalatest_under_maven_has_no_prefix():
    log = "Run starting. Expected test count is: 2\nASuite:\n- a\noutput\n- b *** FAILED ***\n  1 is not 2\n"
    assert statuses(read(log + "Run completed in 1 second.\n")) == {"a": "passed", "b": "failed"}


@pytest.mark.parametrize(
    "log",
    [
        "[info] compiling 1 Scala source\n[error] /src/A.scala:3:9: not found: value zone\n"
        "[error] (Test / compileIncremental) Compilation failed\n",
        "> Task :compileTestJava FAILED\n/src/A.java:3: error: cannot find symbol zone\n"
        "* What went wrong:\nExecution failed for task ':compileTestJava'.\n> Compilation failed\n",
    ],
)
def test_a_jvm_build_that_does_not_compile_fails_the_run(log):
    [failure] = read(log).failures
    assert (classify(failure.message).category, "zone" in failure.message) == ("build", True)


def test_gradle_gives_results_retries_and_failed_classes():
    run = read(GRADLE)
    assert statuses(run) == {"reads()": "passed", "writes()": "failed passed", "Nested > sorts()": "skipped"}
    assert first(run, "writes()").message.startswith("org.opentest4j.AssertionFailedError")
    assert (run.failures, run.warnings) == (
        [("PoolTest", "java.lang.IllegalStateException: no database")],
        [],
    )


def test_gradle_with_only_failures_warns_that_rates_are_too_high():
    assert "lists no passed test" in read("LakeTest > writes() FAILED\n").warnings[0]


def test_a_console_log_beside_its_report_counts_once():
    report = junit('<testcase classname="org.example.LakeTest" name="reads()"/>')
    runs = read_all(zipped({"a.xml": report, "build.log": "LakeTest > reads() PASSED\n"}))
    assert [each.suite for run in runs for each in run.attempts] == ["org.example.LakeTest"]


def test_what_a_go_test_prints_stays_its_own():
    log = "=== RUN   TestModule\n1..1\nok 1 - inner\n--- PASS: TestModule (1.00s)\nPASS\nok  \tm\t1.0s\n"
    assert statuses(read(log)) == {"TestModule": "passed"}


@pytest.mark.parametrize("log", [TERRAFORM, NODE, SBT, GRADLE])
def test_a_ci_servers_prefixes_and_line_ends_change_nothing(log):
    stamped = "".join(f"2025-03-14T01:02:03.0000000Z \x1b[0m{line}\r\n" for line in log.splitlines())
    assert (read(stamped.encode()).attempts, read(stamped.encode()).failures) == (
        read(log).attempts,
        read(log).failures,
    )


NO_COMPILE = """* What went wrong:
Execution failed for task ':a:compileJava'.
> Compilation failed; see the compiler error output for details.
* Try:
"""


def test_a_failed_test_hides_no_compile_error():
    log = f"> Task :a:compileJava FAILED\n{NO_COMPILE}"
    both = f"{log}ATest > b FAILED\n* What went wrong:\n> There were failing tests.\nBUILD FAILED\n"
    beside = zipped({"a.log": log, "b.xml": junit('<testcase name="b"><failure/></testcase>')})
    for content in (both, beside):
        (failure,) = [each for run in read_all(content) for each in run.failures]
        assert "compileJava" in failure.message and "failing tests" not in failure.message


def test_a_node_suite_whose_hook_failed_fails_the_run():
    run = read(
        "TAP version 13\n    not ok 1 - a\n      ---\n      failureType: 'cancelledByParent'\n"
        "      error: 'cancelled'\n      ...\n"
        "not ok 1 - disks\n  ---\n  failureType: 'hookFailed'\n  error: 'no quota'\n  ...\n1..1\n"
    )
    assert (statuses(run), run.failures) == ({"a": "interrupted"}, [("disks", "no quota")])


def test_a_junit_test_that_hangs_under_sbt_did_not_pass():
    run = read("[info] Test org.a.JavaSuite.writes started\n[info] Test org.a.JavaSuite.reads started\n")
    assert (statuses(run), len(run.failures)) == ({"writes": "passed", "reads": "interrupted"}, 1)


def test_a_failed_terraform_run_hides_no_failed_clean_up():
    log = TERRAFORM.replace("tearing down", "tearing down\nError: deleting the disk")
    assert read(log).failures == [("tests/disk.tftest.hcl", "Error: deleting the disk")]


def test_failures_that_only_another_runner_has_in_a_go_log_are_named():
    (warning,) = read(f"=== RUN   TestA\n--- PASS: TestA (1.00s)\nPASS\nok  \tm\t1.0s\n{TERRAFORM}").warnings
    assert "failed terraform test results" in warning


@pytest.mark.parametrize("log", [TERRAFORM, NODE, SBT, GRADLE])
def test_no_break_spaces_change_nothing(log):
    assert read(log.replace(" ", "\xa0")) == read(log)
