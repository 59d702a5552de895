import pytest

from tests.ingest.formats.inputs import first, read, statuses


def log(*lines):
    """Lines that begin with `>` are plain output, and the others are service messages."""
    return read("".join(f"{line[1:]}\n" if line[0] == ">" else f"##teamcity[{line}]\n" for line in lines))


@pytest.mark.parametrize(
    "broken",
    [
        "testFailed name='a' message='can't connect' details='x'",
        "testFailed message='can't connect' name='a'",
        "testFailed name='a' message='can't connect",
        "testFailed name=a message='can't connect'",
    ],
)
def test_a_failure_with_an_unescaped_quote_is_never_a_pass(broken):
    run = log("testStarted name='a'", broken, "testFinished name='a'")
    assert statuses(run) == {"a": "failed"}
    assert "can't connect" in first(run, "a").message
    assert "line 2" in run.warnings[0]


def test_parallel_tests_without_flows_are_matched_by_name():
    run = log(
        "testStarted name='a'", "testStarted name='b'", ">anyone's line", "testFailed name='a'",
        "testStdOut name='a' out='quota'", "testFinished name='a'", "testFinished name='b'",
    )  # fmt: skip
    assert statuses(run) == {"a": "failed", "b": "passed"}
    assert first(run, "a").message == "quota"


def test_namesakes_are_matched_by_flow_and_take_their_own_flows_suite():
    run = log(
        "testSuiteStarted name='one' flowId='1'", "testSuiteStarted name='two' flowId='2'",
        "flowStarted flowId='3' parent='2'",
        "testStarted name='a' flowId='1'", "testStarted name='a' flowId='3'",
        "testFailed name='a' flowId='1'",
        "testFinished name='a' flowId='3'", "testFinished name='a' flowId='1'",
    )  # fmt: skip
    assert [attempt[:3] for attempt in run.attempts] == [("one", "a", "failed"), ("two", "a", "passed")]


def test_escapes_are_read():
    run = log("testFailed name='a' details='|[x|]|n|'y|' || |0x00e9'")
    assert run.attempts[0].message == "[x]\n'y' | é"


def test_an_ignored_test_needs_no_start_and_keeps_its_reason():
    assert log("testIgnored name='a' message='no GPU'").attempts[0][2:5] == ("skipped", None, "no GPU")


def test_a_test_that_never_finishes_is_interrupted_and_fails_the_run():
    run = log("testStarted name='a'", "buildProblem description='Execution timeout'")
    assert statuses(run) == {"a": "interrupted"}
    assert run.failures == [("", "Execution timeout")]
