import pytest

from ingest.formats.limits import MAX_MESSAGE_LENGTH
from ingest.formats.messages import MessageBuffer, tidy_message
from ingest.formats.subtests import inherit_subtest_failures
from ingest.formats.suites import short_suite
from ingest.formats.teamcity_names import split_test_name
from triage.reported import ReportedAttempt, Status


@pytest.mark.parametrize(
    ("name", "short"),
    [
        ("example.com/terraform-provider-google-beta/google-beta/services/tpu", "tpu"),
        ("example.com/terraform-provider-aws/internal/service/emr", "emr"),
        ("Nightly_GOOGLEBETA_PACKAGE_TPU", "tpu"),
        ("example.com/app/storage", "example.com/app/storage"),
        ("org.example.services.FooTest", "org.example.services.FooTest"),
    ],
)
def test_only_terraforms_suites_are_shortened(name, short):
    assert short_suite(name) == short


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("TestAccNode/v1.2", ("", "TestAccNode/v1.2")),
        ("org.FooTest.reads a.conf[x: 1.5]", ("org.FooTest", "reads a.conf[x: 1.5]")),
        ("Outer: Inner: org.FooTest.runs(a: b)", ("Inner", "org.FooTest.runs(a: b)")),
        ("org.FooTest: org.FooTest.runs", ("org.FooTest", "runs")),
        ("example.com/google/services/tpu: TestAccNode", ("tpu", "TestAccNode")),
    ],
)
def test_teamcity_names_split_into_suite_and_test(name, parts):
    assert split_test_name(name) == parts


def inherited(*failures):
    attempts = [ReportedAttempt("s", test, Status.FAILED, None, message) for test, message in failures]
    return [(one.test, one.message) for one in inherit_subtest_failures(attempts) if one.inherited]


def test_a_failure_travels_up_through_every_parent():
    assert inherited(("TestA", ""), ("TestA/b", ""), ("TestA/b/c", "quota")) == [
        ("TestA", "quota"),
        ("TestA/b", "quota"),
    ]


def test_each_retry_of_a_parent_takes_that_retrys_failure():
    failures = ("TestA/b", "one"), ("TestA", ""), ("TestA/b", "two"), ("TestA", "")
    assert inherited(*failures) == [("TestA", "one"), ("TestA", "two")]


def test_a_parent_with_an_error_of_its_own_keeps_it():
    assert inherited(("TestA", "a_test.go:9: failed to clean up"), ("TestA/b", "quota")) == []


def test_a_slash_in_another_frameworks_name_makes_no_subtest():
    assert inherited(("modules", ""), ("modules/network", "quota")) == []


@pytest.mark.parametrize("lines_before", [0, 1300, 1500, 4000, 30_000, 56_000, 57_200, 60_000])
def test_a_long_message_keeps_its_start_its_end_and_the_panic_wherever_it_is(lines_before):
    lines = ["start\n", *["no error\n"] * 60_000, "end"]
    lines.insert(lines_before + 1, "panic: the cause\n")
    buffer = MessageBuffer()
    for line in lines:
        buffer.add(line)
    for message in (tidy_message("".join(lines)), buffer.text()):
        assert message.startswith("start") and message.endswith("end")
        assert "panic: the cause" in message and "shortened" in message
        assert len(message) <= MAX_MESSAGE_LENGTH
