import json

from tests.ingest.formats.inputs import GO_JSON, events, first, read, statuses

PARALLEL = (("run", "TestA"), ("pause", "TestA"), ("run", "TestB"), ("pause", "TestB"))


def printed(test, text):
    return [("output", test, line) for line in text.splitlines(keepends=True)]


def test_a_time_limit_printed_under_a_passed_test_fails_the_running_one():
    panic = "panic: test timed out after 1h0m0s\nrunning tests:\n\tTestB (59m30s)\n"
    run = read(events(
        *PARALLEL, ("run", "TestC"), ("pause", "TestC"), ("cont", "TestB"), ("cont", "TestA"),
        *printed("TestA", "--- PASS: TestA (3.00s)\n" + panic), ("pass", "TestA"), ("fail", ""),
    ))  # fmt: skip
    assert statuses(run) == {"TestA": "passed", "TestB": "failed", "TestC": "interrupted"}
    assert first(run, "TestB").message == panic.strip()
    assert first(run, "TestB").duration == 3570
    assert not run.failures


def test_a_time_limit_with_no_running_test_fails_the_run():
    steps = (
        ("run", "TestA"),
        ("pass", "TestA"),
        ("output", "", "panic: test timed out after 1s\n"),
        ("fail", ""),
    )
    run = read(events(*steps))
    assert statuses(run) == {"TestA": "passed"}
    assert run.failures == [("example.com/app", "panic: test timed out after 1s")]


def test_a_goroutines_panic_fails_the_test_that_started_it_and_interrupts_the_rest():
    panic = (
        "panic: nil map\n\ngoroutine 9 [running]:\nexample.com/app.poll()\n\t/src/a.go:3\n"
        "created by example.com/app.TestA in goroutine 6\n\t/src/a_test.go:8\n"
    )
    run = read(
        events(*PARALLEL, ("cont", "TestA"), ("cont", "TestB"), *printed("TestB", panic), ("fail", ""))
    )
    assert statuses(run) == {"TestA": "failed", "TestB": "interrupted"}
    assert first(run, "TestA").message.startswith("panic: nil map")


def test_a_panic_that_points_at_none_of_several_tests_fails_the_run():
    panic = "panic: nil map\n\ngoroutine 9 [running]:\nexample.com/app.serve()\n\t/src/a.go:3\n"
    run = read(
        events(*PARALLEL, ("cont", "TestA"), ("cont", "TestB"), *printed("TestB", panic), ("fail", ""))
    )
    assert set(statuses(run).values()) == {"interrupted"}
    assert run.failures[0].message.startswith("panic: nil map")


def test_a_pass_in_mid_line_stands_without_its_event():
    run = read(
        events(("run", "TestA"), ("output", "TestA", "dots...--- PASS: TestA (2.00s)\n"), ("pass", ""))
    )
    assert [(attempt.status, attempt.duration) for attempt in run.attempts] == [("passed", 2)]


def test_interleaved_packages_keep_their_namesakes_apart():
    one, other = (
        events(("run", "TestA"), ("output", "TestA", name), ("fail", "TestA"), ("fail", ""), package=name)
        for name in ("one", "other")
    )
    lines = zip(one.splitlines(True), other.splitlines(True), strict=True)
    run = read("".join(line for pair in lines for line in pair))
    assert [(attempt.suite, attempt.message) for attempt in run.attempts] == [
        ("one", "one"),
        ("other", "other"),
    ]


def test_a_package_that_does_not_compile_fails_the_run_with_the_compilers_text():
    path = "example.com/app [example.com/app.test]"
    lines = [
        {"ImportPath": path, "Action": "build-output", "Output": "./a.go:3:1: undefined: x\n"},
        {"ImportPath": path, "Action": "build-fail"},
        {"Action": "fail", "Package": "example.com/app", "FailedBuild": path},
    ]
    for kept in (lines, lines[:2]):
        (failure,) = read("\n".join(map(json.dumps, kept))).failures
        assert failure.suite == "example.com/app"
        assert "undefined: x" in failure.message


def test_older_go_prints_compile_errors_as_plain_lines_between_events():
    run = read(
        "# example.com/lib\nlib/a.go:3:1: undefined: x\nFAIL\texample.com/lib [build failed]\n" + GO_JSON
    )
    assert len(run.attempts) == 2
    assert [failure.suite for failure in run.failures] == ["example.com/lib"]
    assert "undefined: x" in run.failures[0].message


def test_a_rerun_of_the_package_adds_an_attempt():
    run = read(GO_JSON + events(("run", "TestB"), ("pass", "TestB"), ("pass", "")))
    assert statuses(run) == {"TestA": "passed", "TestB": "failed passed"}


def test_a_stream_cut_in_mid_event_keeps_its_results_and_fails_the_run():
    run = read(events(("run", "TestA"), ("pass", "TestA"), ("run", "TestB"), ("output", "TestB", "x"))[:-20])
    assert statuses(run) == {"TestA": "passed", "TestB": "interrupted"}
    assert "ends before" in run.failures[0].message
    assert "line 4" in run.warnings[0]


def test_the_run_starts_at_its_first_event():
    assert read(GO_JSON).started_at.isoformat() == "2025-03-04T01:02:03.123456+00:00"


def test_an_event_that_cannot_be_read_warns_and_makes_up_no_test():
    run = read(events(("shout", "TestC", "=== RUN   TestC\n")) + GO_JSON)
    assert run.attempts == read(GO_JSON).attempts
    assert "line 1" in run.warnings[0]


def test_events_that_share_a_line_are_all_read():
    assert read(f"[{','.join(GO_JSON.splitlines())}]") == read(GO_JSON)
