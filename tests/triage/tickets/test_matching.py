import pytest

from triage.classify import classify
from triage.tickets.matching import KnownTest, TestFinder, signatures_in

NAMES = [
    ("tpu", "TestAccTPUNode_basic"),
    ("tpu", "TestAccTPUNode_basicUpdate"),
    ("tpu", "TestAccTPUVm_basic"),
    ("iam", "TestAccRoles"),
    ("iam", "TestAccRoles/viewer"),
    ("sql", "TestAccSharedName"),
    ("dns", "TestAccSharedName"),
    ("org.example.YarnSuite", "run Spark in yarn-client mode"),
    ("org.example.YarnSuite", "cleanup"),
]
FINDER = TestFinder(KnownTest(number, *names) for number, names in enumerate(NAMES))
MESSAGE = (
    "Error: waiting for EMR Instance Group (ig-{}) creation: timeout while waiting for state to become "
    "'RUNNING' (last state: 'RESIZING', timeout: 10m0s)"
)


def found(text):
    return [(mention.test.name, mention.exact) for mention in FINDER.find(text)]


@pytest.mark.parametrize(
    "spelling",
    ["{}", "- {}\r\n", "`{}`", "**{}**", "*{}*", "tpu.{}.", "--- FAIL: {} (3.1s)", "{}/unknown_subtest"],
)
def test_a_name_is_found_however_it_is_set_and_not_inside_a_longer_one(spelling):
    assert found(spelling.format("TestAccTPUNode_basic")) == [("TestAccTPUNode_basic", True)]


@pytest.mark.parametrize(
    "pattern",
    [
        "TestAccTPUNode_*",
        "TestAccTPUNode*",
        r"TestAccTPUNode\_\*",
        "TestAccTPUNode_.*",
        "**TestAccTPUNode_***",
    ],
)
def test_a_pattern_suggests_its_tests_but_is_never_exact(pattern):
    assert found(f"All of {pattern} fail") == [
        ("TestAccTPUNode_basic", False),
        ("TestAccTPUNode_basicUpdate", False),
    ]


def test_a_star_may_stand_in_the_middle():
    assert found("TestAccTPU*_basic") == [("TestAccTPUNode_basic", False), ("TestAccTPUVm_basic", False)]


def test_a_pattern_that_fits_everything_suggests_nothing():
    finder = TestFinder(KnownTest(number, "ec2", f"TestAccThing_{number}") for number in range(500))
    assert finder.find("Run TestAcc* to see it") == []


def test_a_subtest_is_not_also_read_as_its_parent():
    assert found("TestAccRoles/viewer") == [("TestAccRoles/viewer", True)]


def test_a_name_in_two_suites_is_exact_only_with_its_suite():
    assert found("TestAccSharedName") == [("TestAccSharedName", False)] * 2
    assert [(each.test.suite, each.exact) for each in FINDER.find("dns: TestAccSharedName")] == [
        ("dns", True)
    ]


def test_a_sentence_is_a_name_but_a_common_word_needs_its_suite():
    assert found('Flaky: "run Spark in yarn-client mode" needs cleanup') == [
        ("run Spark in yarn-client mode", True)
    ]
    assert found("YarnSuite.cleanup") == [("cleanup", False)]


@pytest.mark.parametrize(
    "quoting",
    [
        "```\n{}\n```",
        "~~~text\r\n{}\r\n~~~",
        "```\n{}",
        "{{code:java}}{}{{code}}",
        "{{noformat}}\n{}\n{{noformat}}",
        "> {}",
        "{}",
    ],
)
def test_a_quoted_message_gives_the_signature_of_the_same_failure_on_another_night(quoting):
    ticket = "It happens most nights.\n\n" + quoting.format(MESSAGE.format("2X8KQ1ZJ4M7PA"))
    assert classify(MESSAGE.format("9BC3D5WT6R0YH")).signature in signatures_in(ticket)


def test_prose_gives_no_signature():
    assert signatures_in("This test fails a lot.\n\nSomebody should look.\n```\nmake testacc\n```") == []
