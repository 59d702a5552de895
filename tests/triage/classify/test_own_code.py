import pytest

from tests.triage.classify.tool_output import JAVA_CALLER, OUTPUTS, TESTIFY
from triage.classify import classify

USUAL = {
    "FUNCTION": "checkout",
    "MESSAGE": "leader is elected",
    "NUMBER": "7",
    "TIME": "500 milliseconds",
    "ID": "node-3f",
}


def read(output, **changes):
    for place, value in (USUAL | changes).items():
        output = output.replace(place, value)
    return classify(output)


@pytest.mark.parametrize("output", OUTPUTS.values(), ids=OUTPUTS)
def test_the_function_and_the_message_divide_a_signature_and_nothing_else_does(output):
    usual = read(output)
    assert read(output, NUMBER="60000", TIME="1 minutes 30 seconds", ID="b-91c4").signature == usual.signature
    assert "checkout" in usual.title
    assert read(output, FUNCTION="refund").signature != usual.signature
    if "MESSAGE" in output:
        assert "leader is elected" in usual.title
        assert read(output, MESSAGE="cart is emptied").signature != usual.signature


def test_scalatests_eventually_is_a_wait_and_not_the_runners_limit():
    assert read(OUTPUTS["scalatest"]).cause == "wait_state"


@pytest.mark.parametrize(
    "output",
    [
        "software.amazon.awssdk.services.s3.model.S3Exception: Access Denied (Status Code: 403)\n"
        + JAVA_CALLER,
        "java.net.SocketTimeoutException: Read timed out\n" + JAVA_CALLER,
        "java.net.ConnectException: Connection refused\n" + JAVA_CALLER,
        "java.lang.OutOfMemoryError: Java heap space\n" + JAVA_CALLER,
        "a.py:3: in FUNCTION\nE   botocore.exceptions.ClientError: An error occurred (Odd) when calling it",
        "a.py:3: in FUNCTION\nE   juju.errors.JujuAPIError: ambiguous relation",
        "Error: connect ETIMEDOUT 10.0.0.1:443\n    at FUNCTION (cart.js:1:58)",
        TESTIFY.format("Received unexpected error:\n\tgoogleapi: Error 503: Backend unavailable"),
        TESTIFY.format('Received unexpected error:\n\tGet "https://a.example": context deadline exceeded'),
        "FUNCTION_test.go:9: Step 1/2 error: waiting for EMR Cluster (j-1): timeout while waiting for state",
    ],
)
def test_a_clouds_error_has_one_signature_whoever_ran_into_it(output):
    assert read(output).signature == read(output, FUNCTION="refund").signature


def test_a_go_helpers_check_has_one_signature_in_all_tests():
    output = TESTIFY.format("Should be true").replace("Trace:\t", "Trace:\t/src/helpers.go:9\n\t\t\t")
    assert read(output).signature == read(output, FUNCTION="refund").signature
    assert read(output).title == "helpers.go: leader is elected: Should be true"


def test_a_stack_trace_in_the_tests_output_is_not_the_failures():
    output = (
        OUTPUTS["null pointer"] + "12:00:01 WARN cleaning up\nCaused by: x\n\tat com.shop.ID.run(A.java:1)"
    )
    assert read(output, ID="Reaper").title == "CartTest.checkout: NullPointerException"


def test_a_juju_unit_in_error_is_known_by_its_application():
    errors = [
        "Unit in error: pgbouncer/0",
        "Units in error: pgbouncer/1, pgbouncer/2",
        "Unit in error: psql/0",
    ]
    first, second, other = (classify(f"juju.errors.JujuUnitError: {error}") for error in errors)
    assert first.signature == second.signature != other.signature
    assert (first.title, other.title) == ("Unit in error: pgbouncer", "Unit in error: psql")


@pytest.mark.parametrize(
    ("units", "title"),
    [
        ("web/0 [idle] active:\n  psql/1 [idle] blocked: Needs db", "blocked: Needs db"),
        ("psql (not enough units yet - 0/1)", "not enough units yet - 0/1"),
    ],
)
def test_a_wait_for_a_juju_model_names_the_application_that_was_not_ready(units, title):
    found = classify(f"TimeoutError: Timed out waiting for model:\n  {units}")
    assert found.title == f"psql: Timed out waiting for model, {title}"
