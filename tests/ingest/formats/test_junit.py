import pytest

from ingest.formats import NoResults, UnreadableFile
from ingest.formats.limits import MAX_MESSAGE_LENGTH
from tests.ingest.formats.inputs import A_PASSED_B_FAILED, JUNIT, first, junit, read, read_all, statuses


def failing(body, name="a"):
    return f'<testcase name="{name}"><failure>{body}</failure></testcase>'


def test_a_case_written_twice_is_two_attempts_in_order():
    assert statuses(read(junit(failing("no") + '<testcase name="a"/>'))) == {"a": "failed passed"}


def test_namesakes_in_other_classes_are_other_tests():
    run = read(junit('<testcase name="a" classname="One"/><testcase name="a" classname="Two"/>'))
    assert [attempt.suite for attempt in run.attempts] == ["One", "Two"]


def test_an_error_is_a_failure_and_keeps_its_type_message_and_text():
    run = read(
        junit('<testcase name="a"><error type="io.TimeoutException" message="5 s">at x</error></testcase>')
    )
    assert run.attempts[0][2:5] == ("failed", None, "io.TimeoutException: 5 s\nat x")


def test_surefires_reruns_are_attempts_whatever_the_header_counts():
    cases = """
        <testcase name="flaky"><flakyFailure><stackTrace>one</stackTrace></flakyFailure>
            <flakyError/></testcase>
        <testcase name="broken"><failure>first</failure><rerunFailure/>
            <rerunError message="last"/></testcase>
    """
    run = read(junit(cases, 'tests="9" failures="0"'))
    assert statuses(run) == {"flaky": "failed failed passed", "broken": "failed failed failed"}
    assert [attempt.message for attempt in run.attempts] == ["one", "", "", "first", "", "last"]


def test_nested_suites_give_each_case_once_under_the_innermost():
    inner = junit('<testcase name="c"/>', 'name="three"')
    run = read(
        junit(junit(inner + '<testcase name="b"/>', 'name="two"') + '<testcase name="a"/>', 'name="one"')
    )
    assert [attempt[:2] for attempt in run.attempts] == [("three", "c"), ("two", "b"), ("one", "a")]


@pytest.mark.parametrize(
    ("time", "seconds"),
    [
        ("1,234.56", 1234.56),
        ("0,160", 0.16),
        ("1.234,5", 1234.5),
        ("soon", None),
        ("-4", None),
        ("NaN", None),
    ],
)
def test_a_duration_never_costs_the_result(time, seconds):
    assert read(junit(f'<testcase name="a" time="{time}"/>')).attempts[0].duration == seconds


def test_a_timestamp_with_no_offset_is_left_for_the_projects_time_zone():
    run = read(junit('<testcase name="a"/>', 'timestamp="2025-03-31T23:50:00"'))
    assert run.started_at.isoformat() == "2025-03-31T23:50:00"


@pytest.mark.parametrize("escape", ["\x1b", "&#27;", "&#x1B;", "#x1B", "\ufffd"])
def test_colour_codes_are_removed(escape):
    run = read(junit(failing(f"{escape}[31;1mred{escape}[0m\x00&#0;", name=f"{escape}[1ma")))
    assert (run.attempts[0].test, run.attempts[0].message) == ("a", "red")


def test_a_colour_code_across_two_reads_is_removed():
    start = '<testsuite><testcase name="a"><failure>'
    for before_the_edge in range(1, 6):
        padding = "." * (1024**2 - len(start) - before_the_edge)
        run = read(f"{start}{padding}&#27;[31mred</failure></testcase></testsuite>")
        assert run.attempts[0].message.endswith("..red")


def test_a_file_that_is_cut_off_is_refused_by_name():
    with pytest.raises(UnreadableFile, match=r"report\.xml: line 1: the XML is cut off") as refusal:
        read_all(JUNIT.replace("quota", "\x1b[31m")[:-20], "report.xml")
    assert not isinstance(refusal.value, NoResults)


def test_a_60_mb_cdata_is_shortened_around_the_error():
    noise = ("polling the operation " * 4 + "\n") * 340_000
    run = read(junit(failing(f"<![CDATA[start\n{noise}Error: no capacity\n{noise}end]]>")).encode())
    message = run.attempts[0].message
    assert len(message) <= MAX_MESSAGE_LENGTH
    assert message.startswith("start") and message.endswith("end")
    assert "Error: no capacity" in message and "shortened" in message


def test_output_is_added_only_to_a_failure_whose_body_says_nothing():
    case = '<testcase name="a"><failure>{}</failure><system-err>quota</system-err></testcase>'
    run = read(junit("".join(map(case.format, ["", "Test failed.", "wanted 2"]))))
    assert [attempt.message for attempt in run.attempts] == ["quota", "Test failed.\nquota", "wanted 2"]


def test_a_skip_keeps_its_reason():
    run = read(junit('<testcase name="a"><skipped message="no GPU"/></testcase>'))
    assert run.attempts[0][2:5] == ("skipped", None, "no GPU")


@pytest.mark.parametrize(
    "content",
    [
        "<error>no such class</error>",
        '<testcase name="TestMain" classname=""><failure message="Failed">no such class</failure></testcase>',
        '<testcase name="[build failed]"><error message="Build error">no such class</error></testcase>',
        '<testcase name="suite"><error message="collection failure">no such class</error></testcase>',
        "<system-err>no such class</system-err>",
    ],
    ids=["ant", "gotestsum", "go-junit-report", "pytest", "header-only"],
)
def test_a_suite_that_never_ran_fails_the_run(content):
    run = read(junit(content, 'name="suite" errors="1"'))
    assert not run.attempts
    assert [(failure.suite, failure.message.endswith("no such class")) for failure in run.failures] == [
        ("suite", True)
    ]


def test_go_tests_that_a_time_limit_cut_off_are_told_apart():
    panic = "panic: test timed out after 1h\nrunning tests:\n\tTestSlow (1h)\n"
    case = '<testcase name="{}"><error message="No test result found">{}</error></testcase>'
    run = read(junit(case.format("TestSlow", "") + case.format("TestPaused", panic)))
    assert statuses(run) == {"TestSlow": "failed", "TestPaused": "interrupted"}
    assert "timed out" in first(run, "TestSlow").message


def test_a_go_parent_takes_its_subtests_failure():
    run = read(junit(failing("--- FAIL: TestA (0s)", "TestA") + failing("quota", "TestA/x")))
    assert first(run, "TestA")[4:6] == ("quota", True)


@pytest.mark.parametrize("encoding", ["utf-16", "iso-8859-1", "windows-1252"])
def test_the_declared_encoding_is_used(encoding):
    text = f'<?xml version="1.0" encoding="{encoding}"?>' + JUNIT.replace("quota", "quotä")
    assert first(read(text.encode(encoding)), "TestB").message == "no\nquotä"


def test_xml_reads_no_other_file(tmp_path):
    other = tmp_path / "other.dtd"
    other.write_text('<!ENTITY x "private">')
    with pytest.raises(UnreadableFile, match="entity"):
        read(f'<!DOCTYPE testsuite [<!ENTITY x SYSTEM "{other.as_uri()}">]>' + junit(failing("&x;")))
    run = read(f'<!DOCTYPE testsuite SYSTEM "{other.as_uri()}">' + JUNIT.replace("quota", "&x;"))
    assert statuses(run) == A_PASSED_B_FAILED
    assert "private" not in first(run, "TestB").message
