import pytest

from ingest.formats import NoResults
from tests.ingest.formats.inputs import first, read, statuses


def test_parallel_tests_keep_only_their_own_lines():
    run = read("""
        === RUN   TestA
        === PAUSE TestA
        === RUN   TestB
        === PAUSE TestB
        === CONT  TestA
        === CONT  TestB
        2025-03-04T01:00:00.000Z [ERROR] sdk: anyone's throttling
          | and its second line
        TestA 2025-03-04T01:00:01Z logger.go:66: signed by A
            b_test.go:9: quota
        === NAME  TestA
            a_test.go:5: drift
        --- FAIL: TestA (1.00s)
        --- FAIL: TestB (2.00s)
        FAIL\texample.com/provider/internal/service/emr\t2.1s
    """)
    assert first(run, "TestA").message.endswith("signed by A\n    a_test.go:5: drift")
    assert first(run, "TestB")[:5] == ("emr", "TestB", "failed", 2, "    b_test.go:9: quota")


def test_a_pass_in_mid_line_is_a_pass():
    run = read("=== RUN   TestA\nno newline--- PASS: TestA (0.00s)\nPASS\nok  \tapp\t0.1s\n")
    assert statuses(run) == {"TestA": "passed"}
    assert not run.failures


def test_a_parent_takes_its_subtests_failure_unless_it_has_its_own():
    run = read("""
        === RUN   TestA
            a_test.go:3: creating a project
        === RUN   TestA/x
            a_test.go:5: quota
        --- FAIL: TestA (0.00s)
            --- FAIL: TestA/x (0.00s)
        === RUN   TestB
        === RUN   TestB/x
        === NAME  TestB
            b_test.go:9: leaked a disk
        --- FAIL: TestB (0.00s)
            --- PASS: TestB/x (0.00s)
        FAIL\tapp\t0.1s
    """)
    assert first(run, "TestA")[4:6] == ("    a_test.go:5: quota", True)
    assert first(run, "TestB")[4:6] == ("    b_test.go:9: leaked a disk", False)


def test_a_time_limit_fails_the_running_subtest_and_not_the_one_before_it():
    run = read("""
        === RUN   TestA
        === RUN   TestA/done
        === RUN   TestA/slow
        panic: test timed out after 10m0s
        FAIL\tapp\t600.1s
    """)
    assert statuses(run) == {"TestA": "failed", "TestA/done": "interrupted", "TestA/slow": "failed"}
    assert first(run, "TestA").inherited


def test_a_recovered_panic_goes_to_the_test_that_just_failed():
    run = read("""
        === RUN   TestWaiting
        === PAUSE TestWaiting
        === RUN   TestA
        === RUN   TestA/x
        --- FAIL: TestA (0.00s)
            --- FAIL: TestA/x (0.00s)
        panic: boom [recovered]

        goroutine 7 [running]:
        app.TestA.func1(0x1)
        FAIL\tapp\t0.1s
    """)
    assert statuses(run) == {"TestWaiting": "interrupted", "TestA": "failed", "TestA/x": "failed"}
    assert first(run, "TestA/x").message.startswith("panic: boom")
    assert first(run, "TestA").inherited


def test_a_panic_that_a_test_only_prints_is_its_output():
    run = read("=== RUN   TestA\npanic: in the plugin\n--- FAIL: TestA (1.00s)\nFAIL\tapp\t1.0s\n")
    assert first(run, "TestA").message == "panic: in the plugin"
    assert not run.failures


def test_a_test_that_exits_the_process_fails():
    run = read("=== RUN   TestA\nno credentials\nexit status 1\nFAIL\tapp\t1.0s\n")
    assert statuses(run) == {"TestA": "failed"}
    assert first(run, "TestA").message.startswith("no credentials\nexit status 1")


def test_results_and_json_that_a_test_prints_are_not_results():
    run = read("""
        === RUN   TestA
            a_test.go:3: the inner run said:
                === RUN   TestInner
                --- FAIL: TestInner (0.00s)
        {"Action": "s3:GetObject"}
        --- PASS: TestA (0.00s)
        ok  \tapp\t0.1s
    """)
    assert statuses(run) == {"TestA": "passed"}


def test_without_v_the_text_follows_the_result_and_a_warning_says_passes_are_missing():
    run = read(
        "--- FAIL: TestA (0.20s)\n    a_test.go:3: quota\nFAIL\nFAIL\tapp\t0.3s\nok  \tlib\t0.1s\nFAIL\n"
    )
    assert run.attempts[0][:5] == ("app", "TestA", "failed", 0.2, "    a_test.go:3: quota")
    assert not run.failures
    assert "-v" in run.warnings[0]


def test_without_v_a_time_limit_names_the_running_test():
    run = read("panic: test timed out after 1m0s\nrunning tests:\n\tTestA (1m0s)\n\nFAIL\tapp\t60.0s\n")
    assert statuses(run) == {"TestA": "failed"}


def test_without_v_a_green_log_says_which_flag_is_missing():
    with pytest.raises(NoResults, match="-v or -json"):
        read("ok  \tapp\t0.1s\n")


def test_a_skip_keeps_its_reason():
    run = read("=== RUN   TestA\n    a_test.go:3: needs an organisation\n--- SKIP: TestA (0.00s)\n")
    assert run.attempts[0].message == "a_test.go:3: needs an organisation"


def test_a_package_that_fails_after_its_tests_passed_fails_the_run():
    run = read("=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\nleaked 3 goroutines\nFAIL\tapp\t0.1s\n")
    assert run.failures == [("app", "leaked 3 goroutines")]


def test_the_compilers_text_is_not_given_to_the_package_printed_after_it():
    run = read("""
        # example.com/b [example.com/b.test]
        b/b_test.go:3:27: undefined: zone
        === RUN   TestA
        --- PASS: TestA (0.00s)
        PASS
        teardown failed
        FAIL\texample.com/a\t0.052s
        FAIL\texample.com/b [build failed]
    """)
    messages = dict(run.failures)
    assert messages["example.com/a"] == "teardown failed"
    assert "undefined: zone" in messages["example.com/b"]


@pytest.mark.parametrize(
    ("command", "suite"),
    [
        ("TF_ACC=1 go test ./internal/service/emr/... -v -run='TestAcc' -timeout 360m", "emr"),
        ("+ go test -v ./google-beta/services/tpu 2>&1 | tee ./test.log", "tpu"),
        ("##[group]Run go test -v example.com/app/store", "example.com/app/store"),
        ("go test -v ./...", ""),
        ("go test -v ./store", ""),
        ("go test -v example.com/app/...", ""),
        ("go test -v ./internal/service/...", ""),
        ("go test -v ./internal/service/emr ./internal/service/ecs", ""),
    ],
)
def test_a_cut_off_log_takes_its_package_from_the_command_or_warns(command, suite):
    run = read(f"{command}\n=== RUN   TestA\n--- PASS: TestA (1.00s)\n=== RUN   TestB\n")
    assert {each.suite for each in (*run.attempts, *run.failures)} == {suite}
    assert any("never names the package" in warning for warning in run.warnings) == (not suite)
