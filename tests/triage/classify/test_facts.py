import pytest

from ingest.formats.messages import CUT
from tests.triage.classify import stories
from triage.classify import classify

NOT_EMPTY = "Step 1/2 error: After applying this test step, the plan was not empty.\n"


def attributes(text):
    return [(each["name"], each["before"], each["after"]) for each in classify(text).facts["attributes"]]


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        (stories.TPU_STOCKOUT, {"error_code": "8", "zone": "us-central1-b", "region": "us-central1"}),
        (
            stories.EC2_STOCKOUT,
            {
                "error_code": "InsufficientInstanceCapacity",
                "zone": "us-west-2a",
                "region": "us-west-2",
                "machine_type": "m5.large",
            },
        ),
        (
            'Code="SkuNotAvailable" Message="No Standard_D2s_v5 in location \'westus3\'"',
            {"error_code": "SkuNotAvailable", "region": "westus3", "machine_type": "Standard_D2s_v5"},
        ),
        (
            "googleapi: Error 403: Quota 'N2_CPUS' exceeded. Limit: 8.0 in region europe-west4.",
            {"error_code": "403", "quota": "N2_CPUS", "limit": 8, "region": "europe-west4"},
        ),
        (
            stories.EMR_TIMEOUT,
            {
                "resource": "EMR Instance Group",
                "target_state": "RUNNING",
                "last_state": "RESIZING",
                "limit_seconds": 600,
            },
        ),
        (
            stories.TPU_DRIFT,
            {
                "resource": "google_tpu_node",
                "attributes": [
                    {
                        "name": "tensorflow_version",
                        "before": "1.15.3",
                        "after": "1.15.4",
                        "resource": "google_tpu_node",
                    }
                ],
            },
        ),
        (
            "Error waiting for disk to create: timeout while waiting for state to become 'done: true' "
            "(last state: 'done: false', timeout: 5m0s)",
            {
                "resource": "disk",
                "target_state": "done: true",
                "last_state": "done: false",
                "limit_seconds": 300,
            },
        ),
        (stories.TPU_SERVICE_ERROR, {"error_code": "3"}),
    ],
)
def test_facts_are_what_the_text_says(text, facts):
    assert classify(text).facts == facts


def test_a_wait_names_the_terraform_type_where_the_log_does():
    text = f"{stories.EMR_TIMEOUT}\n\n  with module.emr.aws_emr_instance_group.task,"
    assert classify(text).facts["resource"] == "aws_emr_instance_group"


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("panic: test timed out after 1h30m0s", 5400),
        (stories.JENKINS_TIME_LIMIT, 7200),
        ("Exceeded timeout of 2500 ms for a test.", 2.5),
        ("Timed out after 10.001s.", 10),
        ("Failed: Timeout >300.0s", 300),
        ("Futures timed out after [10 seconds]", 10),
        ("The job has exceeded the maximum execution time of 6h0m0s", 21600),
    ],
)
def test_a_limit_is_read_in_any_unit(text, seconds):
    assert classify(text).facts["limit_seconds"] == seconds


def test_dangling_resources_are_a_leak_whatever_failed_first():
    assert classify(f"{stories.EMR_TIMEOUT}\n{stories.CLEANUP_ERROR}").facts["leak"] is True


def test_nested_attributes_have_their_path():
    plan = """
      # widget_pool.main will be updated in-place
      ~ resource "widget_pool" "main" {
          ~ etag = "a" -> (known after apply)
          ~ settings {
              - timeout = 30 -> null
              ~ zones   = [
                  - "a",
                  + "b",
                ]
            }
          + note = "new"
        }"""
    expected = [("settings.timeout", "30", None), ("settings.zones", "a", "b"), ("note", None, "new")]
    assert attributes(NOT_EMPTY + plan) == expected


def test_a_replacement_is_put_down_to_what_forces_it():
    plan = """
      # widget_disk.main must be replaced
    -/+ resource "widget_disk" "main" {
          - iops = 0 -> null
          ~ type = "hdd" -> "ssd" # forces replacement
        }"""
    assert attributes(NOT_EMPTY + plan) == [("type", "hdd", "ssd")]


@pytest.mark.parametrize(
    "text",
    [
        NOT_EMPTY + 'DIFF:\nUPDATE: widget_disk.main\n  name: "a" => "a"\n  type: "hdd" => "ssd"\nSTATE:',
        "ImportStateVerify attributes not equivalent.\n"
        'map[string]string{\n- \t"type": "hdd",\n+ \t"type": "ssd",\n}',
        "ImportStateVerify attributes not equivalent. Top is actual, bottom is expected.\n"
        '(map[string]string) (len=1) {\n (string) (len=4) "type": (string) (len=3) "ssd"\n}\n'
        '(map[string]string) (len=1) {\n (string) (len=4) "type": (string) (len=3) "hdd"\n}',
        "Error: Provider produced inconsistent result after apply\n\n"
        "When applying changes to widget_disk.main, "
        'provider "widget" produced an unexpected new\nvalue: .type: was cty.StringVal("hdd"), but now\n'
        'cty.StringVal("ssd").',
    ],
    ids=["old plan", "import", "old import", "inconsistent result"],
)
def test_every_kind_of_diff_gives_its_attributes(text):
    assert attributes(text) == [("type", "hdd", "ssd")]


@pytest.mark.parametrize(
    ("text", "key", "value"),
    [
        ("Error: Maximum number of service accounts on project reached", "quota", "service accounts"),
        ("Error: Cannot create more than 10 public addresses in this region", "quota", "public addresses"),
        ("Too long with no output (exceeded 10m0s)", "limit_seconds", 600),
        ("ReadTimeout: Read timed out. (read timeout=60)", "limit_seconds", 60),
        ("timeout while waiting for state to become 'ok' (last state: 'have 0')", "last_state", "have 0"),
        ("timed out while waiting for pod web/api-0 to be running", "resource", "pod"),
        ("timed out while waiting for pod web/api-0 to be running", "target_state", "running"),
        ('timed out waiting for addon "dns" to become active, status: "CREATING"', "last_state", "CREATING"),
        ("plan check(s) failed: 'widget_box.a' - expected NoOp, got action(s): []", "resource", "widget_box"),
    ],
)
def test_facts_are_read_in_other_tools_words(text, key, value):
    assert classify(text).facts[key] == value


def test_a_pulumi_preview_gives_its_resource_and_attributes():
    preview = (
        "error: no changes were expected but changes were proposed\n"
        "~ widget:index/box:Box: (update)\n    [id=b-1]\n  ~ size: 1 => 2"
    )
    assert classify(preview).facts == {
        "resource": "widget:index/box:Box",
        "attributes": [{"name": "size", "before": "1", "after": "2", "resource": "widget:index/box:Box"}],
    }


@pytest.mark.parametrize(
    ("body", "names"),
    [
        ("~ script = <<-EOT\n- a = 1\n+ a = 2\nEOT\n~ size = 1 -> 2", ["script", "size"]),
        ("~ login {\n# At least one attribute in this block is (or was) sensitive,\n}", ["login"]),
        ("~ template {\n~ ports = [", ["template.ports"]),
        ("~ metadata {\n+ labels", ["metadata.labels"]),
        ('~ hosts = [\n- "a: b",\n]', ["hosts"]),
    ],
    ids=["many lines", "sensitive", "cut off", "cut after a name", "list"],
)
def test_a_change_whose_value_is_not_shown_plainly_is_still_named(body, names):
    facts = classify(f"the plan was not empty.\n# widget_box.a will be updated in-place\n{body}").facts
    assert [attribute["name"] for attribute in facts["attributes"]] == names


def test_each_attribute_has_its_own_resource():
    plan = (
        "# widget_group.a will be updated in-place\n~ size = 1 -> 2\n"
        "# widget_vm.a[0] will be updated in-place\n~ agent = true -> false\n"
        "# widget_vm.a[1] will be updated in-place\n~ agent = true -> false\n"
    )
    facts = classify(NOT_EMPTY + plan).facts
    assert facts["resource"] == "widget_group"
    assert [(each["resource"], each["name"]) for each in facts["attributes"]] == [
        ("widget_group", "size"),
        ("widget_vm", "agent"),
    ]


DANGLING = "Error running post-test destroy, there may be dangling resources: "


@pytest.mark.parametrize(
    ("text", "leaked"),
    [
        (f"{DANGLING}exit status 1\nError: deleting Box: busy\n\n  with widget_box.a,", ["widget_box"]),
        (
            f"{DANGLING}exit status 1\nError: deleting EC2 Subnet (s-1): busy\nError: deleting VPC: busy",
            ["EC2 Subnet", "VPC"],
        ),
        (f"{DANGLING}exit status 1\nError: Error when reading or editing Network: in use", ["Network"]),
        (f"{DANGLING}Log Group (a) still exists", ["Log Group"]),
        ("12:00:01 | DELETE_FAILED | AWS::S3::Bucket | Logs", ["AWS::S3::Bucket"]),
        (f"Error: creating Box: no\n\n  with widget_box.a,\n{DANGLING}exit status 1", None),
        (f"{DANGLING}exit status 1\nError: deleting Box: 404 not found", None),
    ],
)
def test_a_leak_names_only_what_clean_up_could_not_remove(text, leaked):
    facts = classify(text).facts
    assert (facts["leak"], facts.get("leaked")) == (True, leaked)


@pytest.mark.parametrize(
    "gap", [CUT.strip(), "[... cut ...]", "[… 1,200 characters left out …]", "<truncated>"]
)
def test_a_gap_in_a_plan_gives_no_half_values_and_no_wrong_resource(gap):
    plan = "# widget_vm.a will be updated in-place\n~ size = 1 -> 2\n- disk = 0 -> nu\n"
    plan += f"{gap}\ngs = {{\n~ zone = 1 -> 3"
    found = classify(NOT_EMPTY + plan).facts["attributes"]
    assert [(each["resource"], each["name"]) for each in found] == [("widget_vm", "size"), (None, "zone")]
