import pytest

from tests.triage.classify import stories
from triage.classify import SIGNATURE_VERSION, classify

NIL_PANIC = (
    "panic: runtime error: invalid memory address\n\ngoroutine {} [running]:\nexample.com/p/widget.{}(0x{})"
)


def signatures(template, *fillings):
    return {classify(template.format(*filling.split("|"))).signature for filling in fillings}


@pytest.mark.parametrize(
    ("template", "fillings"),
    [
        (stories.EMR_TIMEOUT.replace("1ABCDEF234", "{}").replace("10m", "{}"), ["1AB|10m", "ZZYXW|30m"]),
        (stories.TPU_STOCKOUT.replace("us-central1-b", "{}"), ["us-east1-c", "europe-west4-a"]),
        (stories.TPU_DRIFT.replace("{", "{{").replace("}", "}}").replace("tpu ", "{} "), ["a", "other"]),
        (stories.ECS_PLACEMENT.replace("tf-acc-test-81723", "{}"), ["web", "tf-acc-test-1"]),
        ("Error: creating {}: googleapi: Error 500: Internal error encountered.", ["Disk", "Cloud Function"]),
        ("Error 409: Bucket {} already exists", ["orders", "tf-test-9a8b", '"my bucket"', "tftestabcdefgh"]),
        ("Quota 'CPUS' exceeded. Limit: {} in region {}.", ["8.0|us-east1", "24.0|asia-east2"]),
        ("dial tcp {}: connect: connection refused", ["10.0.0.1:443", "[::1]:8080"]),
        ("panic: test timed out after {}\n\trunning tests:\n\t\t{} (1m0s)", ["1m0s|TestA", "2h0m0s|TestB"]),
        ("Error: widget {} went sideways at {}", ["w-1|12:00:01", "w-22|03:15:59"]),
        (NIL_PANIC, ["7|read|c01", "912|read|d4f"]),
    ],
)
def test_one_way_of_failing_has_one_signature(template, fillings):
    assert len(signatures(template, *fillings)) == 1


@pytest.mark.parametrize(
    ("template", "fillings"),
    [
        ("googleapi: Error {}: request failed", ["500", "502", "503", "403"]),
        ("Error code {}, message: failed", ["13", "14"]),
        ('StatusCode=400 Code="{}" Message="No."', ["WidgetTooBig", "WidgetTooSmall"]),
        ("creating widget: {}: no\n\tstatus code: 400", ["WidgetTooBig", "WidgetTooSmall"]),
        ("Error: creating widget: {}: no", ["WidgetTooBig", "WidgetTooSmall"]),
        ("Quota '{}' exceeded.", ["CPUS", "N2_CPUS", "C2_CPUS"]),
        ("it results in exceeding approved {} Cores quota", ["standardDv3Family", "standardDv4Family"]),
        ("the plan was not empty.\n# widget_a.b will be updated\n~ {} = 1 -> 2", ["size", "ipv4", "ipv6"]),
        ('Check 1/1 error: widget_a.b: Attribute \'{}\' expected "1", got "2"', ["size", "count"]),
        (stories.EMR_TIMEOUT.replace("Instance Group", "{}"), ["Instance Group", "Cluster"]),
        ("Process exited with code {}", ["1", "2"]),
        (NIL_PANIC, ["7|read|c01", "7|update|c01"]),
    ],
)
def test_different_codes_quotas_and_attributes_never_share_one(template, fillings):
    assert len(signatures(template, *fillings)) == len(fillings)


def test_attributes_past_the_end_of_the_title_still_count():
    plan = "the plan was not empty.\n" + "".join(f"~ attribute_{n} = 1 -> 2\n" for n in range(80))
    assert len(signatures(plan + "~ {} = 1 -> 2", "y", "z")) == 2


@pytest.mark.parametrize(
    ("text", "title"),
    [
        (stories.TPU_DRIFT, "Plan not empty: google_tpu_node.tensorflow_version"),
        (stories.TPU_SERVICE_ERROR, "Error 3: Cloud TPU was unable to complete the operation"),
        (stories.EMR_TIMEOUT, "EMR Instance Group: timeout while waiting for state to become 'RUNNING'"),
        (stories.EC2_STOCKOUT, "InsufficientInstanceCapacity: AWS has no capacity for the instance"),
    ],
)
def test_titles_read_well(text, title):
    assert classify(text).title == title


def test_stored_signatures_keep_their_meaning():
    """If this fails, raise SIGNATURE_VERSION, so that stored failures are regrouped."""
    texts = [stories.TPU_DRIFT, stories.TPU_STOCKOUT, stories.EMR_TIMEOUT, stories.ECS_PLACEMENT, ""]
    assert SIGNATURE_VERSION == 2
    assert [classify(text).signature for text in texts] == [
        "v2-d77988aa456f",
        "v2-10724b9bfdd8",
        "v2-cf437afc9ea9",
        "v2-cf17b71dd51b",
        "v2-f4e72a0615b1",
    ]
