import textwrap

import pytest

from tests.triage.classify import stories
from triage.classify import classify
from triage.web.evidence import split_at

ERRORS = {
    stories.TPU_STOCKOUT: "stockout",
    stories.TPU_SERVICE_ERROR: "internal",
    stories.EMR_TIMEOUT: "wait_state",
    stories.ECS_PLACEMENT: "placement",
    stories.EC2_STOCKOUT: "stockout",
    stories.SPOT_PRICE: "stockout",
    stories.JENKINS_TIME_LIMIT: "test_timeout",
}
RETRIED = "2025/03/01 01:02:03 [DEBUG] Retry Transport: retrying after googleapi: Error 429: Quota exceeded\n"
DEBUG_DUMP = '2025-03-01T01:02:03.000Z [DEBUG] provider: response:\nHTTP/2.0 404 Not Found\n{"code": 404}\n'
WARNING = "╷\n│ Warning: Deprecated\n│ \n│ This argument is no longer supported.\n╵\n"
ECHO = """

  with widget_quota.timeout,
  on main.tf line 3, in resource "widget_quota" "timeout":
   3:   description = "rate limit exceeded"
"""


def wrapped(text, width, margin=""):
    lines = textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
    return "\n".join(margin + line for line in lines)


NOISES = {
    "colours": lambda text: f"\x1b[31m\x1b[1m{text[:7]}\x1b[0m{text[7:]}\x1b[0m",
    "box": lambda text: f"╷\n{wrapped(text, 76, '│ ')}\n╵",
    "narrow": lambda text: wrapped(text, 45),
    "time stamps": lambda text: wrapped(text, 70, "2025-03-01T01:02:03.1234567Z "),
    "windows": lambda text: wrapped(text, 60).replace("\n", "\r\n"),
    "test name": lambda text: (
        f"=== RUN   TestAccQuotaExceeded_timeout\n{text}\n--- FAIL: TestAccPanic (1.00s)"
    ),
    "testify": lambda text: (
        "\tError Trace:\t/src/quota/timeout.go:34\n\t            \t/src/rate_limit_test.go:5\n"
        f"\tError:      \tReceived unexpected error:\n\t            \t{text}\n\tTest:       \tTestThrottling"
    ),
    "retried": lambda text: RETRIED + text,
    "retried error": lambda text: f"Error: Quota exceeded, retrying in 5s\n{text}",
    "debug log": lambda text: DEBUG_DUMP + text,
    "warning": lambda text: WARNING + text,
    "echoed configuration": lambda text: text + ECHO,
    "clean-up": lambda text: f"{text}\n{stories.CLEANUP_ERROR}",
    "pasted as one line": lambda text: f"=== RUN TestAccA === CONT TestAccA {text}",
}


@pytest.mark.parametrize("noise", NOISES)
def test_noise_changes_neither_cause_nor_signature(noise):
    for error, cause in ERRORS.items():
        result = classify(NOISES[noise](error))
        assert (result.cause, result.title) == (cause, classify(error).title)
        assert result.signature == classify(error).signature


@pytest.mark.parametrize("noise", sorted(set(NOISES) - {"colours"}))
def test_evidence_can_be_highlighted_in_the_log(noise):
    log = NOISES[noise](stories.EMR_TIMEOUT)
    result = classify(log)
    assert result.evidence in log
    assert "timeout while" in result.evidence or "while waiting" in result.evidence
    assert split_at(result.excerpt, result.evidence)[1].endswith("timeout: 10m0s)")


def test_evidence_in_a_very_long_line_is_cut_around_the_deciding_words():
    log = "word    " * 5000 + "connection refused " + "word " * 5000
    result = classify(log)
    assert "connection refused" in result.evidence
    assert result.evidence in log
    assert len(result.evidence) <= 500
    assert len(result.excerpt) <= 1200


def test_a_shortage_beats_the_time_limit_that_it_led_to():
    assert classify(f"{stories.YARN_NO_RESOURCES}\n{stories.JENKINS_TIME_LIMIT}").cause == "placement"


def test_the_last_error_of_a_wait_is_its_cause():
    assert classify("timed out waiting, last error: status code: 403").cause == "denied"


def test_the_first_of_two_errors_decides():
    assert classify(f"{stories.TPU_SERVICE_ERROR}\n\n{stories.TPU_STOCKOUT}").cause == "internal"


def test_an_unexplained_error_is_not_explained_by_its_clean_up():
    assert classify(f"Error: the widget is sad\n{stories.CLEANUP_ERROR}").category == "unknown"


def test_a_clean_up_that_fails_alone_decides():
    assert classify(stories.CLEANUP_ERROR).cause == "quota"


def test_the_plan_that_an_apply_printed_is_not_drift():
    plan = '  # widget_a.b will be updated in-place\n  ~ note = "a" -> "quota exceeded"\n\n'
    assert classify(plan + "Error: the widget is sad").category == "unknown"
    assert classify(plan + stories.EMR_TIMEOUT).category == "timeout"


def test_a_tests_own_line_decides_only_when_nothing_else_does():
    note = "    disk_test.go:12: the disk is attached now\n"
    assert classify(note).category == "assertion"
    assert classify(note + "Error: the widget is sad").category == "unknown"
    assert classify(note + stories.EMR_TIMEOUT).category == "timeout"
    assert classify(note + stories.CLEANUP_ERROR).cause == "quota"


@pytest.mark.parametrize("folder", ["sql", "json", "quota", "timeout"])
@pytest.mark.parametrize("ending", ["", "\nFAIL\texample.com/sql [build failed]"])
def test_a_compile_error_is_a_build_failure_wherever_its_file_is(folder, ending):
    error = f"services/{folder}/{folder}_test.go:3:46: undefined: missingHelper"
    result = classify(error + ending)
    assert (result.category, result.evidence) == ("build", error)


def test_a_word_in_a_name_cancels_no_rule():
    assert classify("Error: creating tf-test-timeout-1: limit exceeded").category == "capacity"
    assert classify("Error: timeout: limit exceeded").category != "capacity"


def test_source_code_in_a_python_traceback_decides_nothing():
    traceback = (
        'Traceback (most recent call last):\n  File "a.py", line 3, in run\n'
        '    retry_on("quota exceeded")\nKeyError: 1'
    )
    pytest_report = (
        '    def test_a():\n        """Permission denied is fine."""\n'
        ">       assert ok\nE       AssertionError\n"
        "---- Captured log call ----\nconnection refused"
    )
    assert classify(traceback).category == "crash"
    assert classify(pytest_report).category == "assertion"


@pytest.mark.parametrize("text", ["", " \n\t"])
def test_an_empty_message_is_unknown(text):
    result = classify(text)
    assert (result.category, result.rule, result.title) == ("unknown", "", "No message")
    assert result.signature == classify("").signature
