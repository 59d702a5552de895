import textwrap

import pytest

from triage.classify import classify

ADDRESSED = (
    "Error: Error code 13, message: an internal error has occurred\n"
    'on terraform_plugin_test.tf line 2, in resource "widget_cluster_node_pool" "primary_pool":'
)
WARNING = (
    "WARN YarnScheduler: Initial job has not accepted any resources; check your cluster UI"
    " to ensure that workers are registered"
)


@pytest.mark.parametrize("width", [60, 70, 80])
@pytest.mark.parametrize("text", [ADDRESSED, WARNING], ids=["address", "warning"])
def test_wrapping_keeps_the_signature(text, width):
    wrapped = "\n".join(textwrap.fill(line, width) for line in text.splitlines())
    assert classify(wrapped).title == classify(text).title


def test_a_panic_in_colour_keeps_its_function():
    lines = ["panic: runtime error: index out of range", "goroutine 7 [running]:", "widget.read(0xc01)"]
    coloured = classify("\n".join(f"\x1b[31m│\x1b[0m {line}" for line in lines))
    assert coloured.title.startswith("widget.read: ")


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("Error: googleapi: Error 403: Quota 'ROUTERS' exc", "capacity"),
        ("Error: The zone 'projects/p/zones/us-west1-a' does not have enough", "capacity"),
        ('.tier: was cty.StringVal("a"), but now cty.StringVal("b")', "plan_drift"),
        ('- "labels.%": "1",\n+ "labels.%": "0",', "plan_drift"),
        ("# widget_box.main will be destroyed", "plan_drift"),
        ("Applying the example\n# widget_box.main will be created", "unknown"),
    ],
)
def test_a_clipped_message_is_read_as_far_as_it_goes(text, category):
    assert classify(text).category == category


def test_a_wait_is_not_named_after_the_status_lines_below_it():
    wait = "TimeoutError: Timed out waiting for model:\n\napp/0 [idle] "
    assert classify(wait + "waiting for PostgreSQL").signature == classify(wait + "active").signature
