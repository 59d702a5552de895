from datetime import timedelta

import pytest
from django.db.models import Q

from tests.histories import FIRST_NIGHT, MESSAGES, at, attempts, store, store_history
from tests.triage.teaching.overrides import store_night
from triage.findings import capacity_findings, drift_findings, possible_leaks, timeout_findings
from triage.reported import ReportedAttempt, ReportedRun, ReportedRunFailure, Status

QUOTA = "Error: Quota 'SSD_TOTAL_GB' exceeded.  Limit: 500.0 in region europe-west1."
NO_PLACE = (
    "Error: service web was unable to place a task because no container instance met all of its requirements"
)
PLAN = (
    "Step 1/2 error: After applying this test step, the plan was not empty.\n"
    "  # aws_lb.test will be updated in-place\n"
)


def found(find, project, narrow=None):
    return find(project, FIRST_NIGHT, project.latest_night, narrow)


def store_failures(project, *texts):
    failed = [ReportedAttempt("web", f"Test{n}", Status.FAILED, 5, text) for n, text in enumerate(texts)]
    store(project, ReportedRun(failed, id="1", started_at=at(FIRST_NIGHT)))


def test_capacity_names_the_quota_to_raise_and_the_zone_to_leave(project):
    store_failures(project, MESSAGES["C"], QUOTA, QUOTA)

    quota, zone = found(capacity_findings, project)

    assert (quota.count, zone.count) == (2, 1)
    assert "Raise SSD_TOTAL_GB in europe-west1" in quota.sentence
    assert zone.sentence == "us-central1-b had no capacity to give: 1 failure in 1 test. Leave us-central1-b."


def test_a_failure_with_no_facts_is_counted_under_its_signature(project):
    store_failures(project, NO_PLACE)

    [finding] = found(capacity_findings, project)

    assert not finding.has_facts
    assert finding.subject == project.signatures.get().title


def test_findings_keep_to_their_nights_and_to_the_narrowing(project):
    store_history(project, {"TestA": "CCC"}, variant="GA")
    store_history(project, {"TestA": "CCC"}, variant="Beta")
    second = FIRST_NIGHT + timedelta(1)

    [finding] = capacity_findings(project, second, project.latest_night, Q(variant__name="GA"))

    assert finding.count == 2


def test_what_has_stopped_ranks_below_what_goes_on(project):
    store_history(project, {"TestA": "CCCCC....."})
    late = ReportedAttempt("web", "TestB", Status.FAILED, 5, QUOTA)
    store(project, ReportedRun([late], id="late", started_at=at(project.latest_night)))

    quota, zone = found(capacity_findings, project)

    assert quota.stop is None
    assert zone.sentence.endswith("It stopped after 5 Mar 2023.")


def test_a_rare_flake_has_not_stopped_after_a_few_quiet_nights(project):
    store_history(project, {"TestA": "C......C......C....."})

    assert found(capacity_findings, project)[0].stop is None


@pytest.mark.parametrize(
    ("since", "said"),
    [
        ("sssss", "no pass since shows that it is fixed"),
        ("EEEEE", "Not fixed: after 5 Mar 2023 its tests failed another way"),
    ],
)
def test_a_skip_or_another_failure_is_no_fix(project, since, said):
    store_history(project, {"TestA": "CCCCC" + since})

    assert said in found(capacity_findings, project)[0].sentence


@pytest.mark.parametrize(
    ("commits", "blames_cloud"), [("aaaaaaaa", True), ("aaaabbbb", False), (" " * 8, False)]
)
def test_a_stop_points_to_the_cloud_only_on_the_same_commit(project, commits, blames_cloud):
    runs = [
        ReportedRun(
            attempts("TestA", mark),
            id=str(n),
            started_at=at(FIRST_NIGHT + timedelta(n)),
            commit=commit.strip(),
        )
        for n, (mark, commit) in enumerate(zip("CCCC....", commits, strict=True))
    ]
    store(project, *runs)

    assert ("no new commit" in found(capacity_findings, project)[0].sentence) is blames_cloud


def test_drift_gives_the_values_and_spans_tests(project):
    store_history(project, {"TestA": "D.D", "TestB": ".DD"})

    [finding] = found(drift_findings, project)

    assert finding.statement == (
        "google_tpu_node.tensorflow_version goes from 1.15.3 to 1.15.4: 4 failures in 2 tests."
    )


def test_attributes_that_always_drift_together_are_one_finding(project):
    both = PLAN + '      ~ idle_timeout = 60 -> 30\n      ~ ip_type = "ipv4" -> "dual"\n'
    store_failures(project, both, both + "      ~ internal = true -> false\n")

    assert [(each.subject, each.count) for each in found(drift_findings, project)] == [
        ("idle_timeout and ip_type of aws_lb", 2),
        ("aws_lb.internal", 1),
    ]


def test_a_weekly_span_is_judged_by_earlier_passes_too(project):
    runs = [
        ReportedRun(
            attempts("TestA", mark, duration=605 if mark == "T" else 570),
            id=str(n),
            started_at=at(FIRST_NIGHT + timedelta(n)),
        )
        for n, mark in enumerate("......T")
    ]
    store(project, *runs)

    [finding] = timeout_findings(project, project.latest_night, project.latest_night)

    assert finding.sentence == (
        "EMR Instance Group was still RESIZING at the limit of 10 min: 1 failure in 1 test. "
        "The limit is probably too tight: 6 of 6 passes came within a fifth of it."
    )


def test_a_builds_time_limit_is_a_finding_with_no_test(project):
    stopped = ReportedRunFailure("yarn", "Build timed out (after 90 minutes). Marking the build as aborted.")
    store(project, ReportedRun(failures=[stopped], id="1", started_at=at(FIRST_NIGHT)))

    assert "at the limit of 90 min: 1 failure of the run." in found(timeout_findings, project)[0].sentence


def test_leaks_come_from_failed_clean_ups_and_abandoned_waits(project):
    dangling = "Error running post-test destroy, there may be dangling resources: exit status 1\n\n"
    named = dangling + "Error: deleting Subnet (s-1): DependencyViolation"
    store_failures(project, named, named, dangling + QUOTA, MESSAGES["T"], MESSAGES["C"])

    assert [(leak.label, leak.subject, leak.count) for leak in found(possible_leaks, project)] == [
        ("Not cleaned up", "Subnet", 2),
        ("Abandoned", "EMR Instance Group", 1),
    ]


@pytest.mark.parametrize(("commits", "blames_cloud"), [("a" * 13, True), ("a" * 9 + "bbbb", False)])
def test_a_flake_points_to_the_cloud_only_after_seven_passes_on_its_commit(project, commits, blames_cloud):
    for index, (mark, commit) in enumerate(zip("C.C..C.......", commits, strict=True)):
        store_night(project, index, *attempts("TestA", mark), commit=commit)

    assert ("no new commit" in found(capacity_findings, project)[0].sentence) is blames_cloud


def test_nights_on_which_only_other_tests_ran_do_not_stop_it(project):
    store_history(project, {"TestA": "C.C..Cssssss.", "TestB": "." * 13})

    assert found(capacity_findings, project)[0].stop is None


def cores(limit, usage, requested, region="eastus"):
    return (
        f"Error: it results in exceeding approved Cores quota. Location: {region}, Current Limit: {limit}, "
        f"Current Usage: {usage}, Additional Required: {requested}"
    )


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        (
            "Error: PublicIPCountLimitReached: Cannot create more than 0 addresses in this region.",
            "The addresses quota is 0: 1 failure in 1 test. "
            "With a limit of 0 there is nothing to clear out. Raise the quota, or use something else.",
        ),
        (
            cores(4, 0, 6),
            "The Cores quota in eastus ran out: 1 failure in 1 test. One request for 6 is over the whole "
            "limit of 4, so clearing out will not help. Raise the quota "
            "to at least 6, or ask for less.",
        ),
        (
            cores(10, 8, 4),
            "The Cores quota in eastus ran out: 1 failure in 1 test. The limit is 10, and 8 were in use. "
            "Raise the quota to at least 12, or clear out what uses it up.",
        ),
    ],
)
def test_advice_on_a_quota_fits_its_numbers(project, text, sentence):
    store_failures(project, text)

    assert found(capacity_findings, project)[0].sentence == sentence


def test_a_quota_has_one_finding_for_each_place_in_which_it_applies(project):
    quota = "Error: creating zones/{0}/a: Quota '{1}' exceeded. Limit: 5.0 {2}."
    zones = ["us-east1-b", "us-west1-a"]
    store_failures(
        project,
        *(quota.format(zone, "NETWORKS", "globally") for zone in zones),
        *(quota.format(zone, "TPUS", f"in zone {zone}") for zone in zones),
        *(cores(10, 10, 2, region) for region in ("eastus", "East US")),
    )

    assert [(each.subject, each.count) for each in found(capacity_findings, project)] == [
        ("Cores in eastus", 2),
        ("NETWORKS", 2),
        ("TPUS in us-east1-b", 1),
        ("TPUS in us-west1-a", 1),
    ]


TWO_RESOURCES = PLAN + "~ idle = 60 -> 30\n# aws_instance.a will be updated in-place\n~ agent = true -> false"


def test_an_attribute_is_put_down_to_its_own_resource(project):
    store_failures(project, TWO_RESOURCES)

    assert [each.subject for each in found(drift_findings, project)] == ["aws_instance.agent", "aws_lb.idle"]


def test_attributes_stored_without_a_resource_take_the_messages(project):
    store_failures(project, TWO_RESOURCES)
    attributes = [{"name": "idle", "before": "60", "after": "30"}]
    project.messages.update(facts={"resource": "aws_lb", "attributes": attributes})

    assert found(drift_findings, project)[0].statement.startswith("aws_lb.idle goes from 60 to 30")


@pytest.mark.parametrize(
    ("changes", "movement"),
    [
        (["0 -> null"] * 9 + ["5 -> 7"], "usually goes from 0 to unset"),
        (["0 -> null"] * 2 + ["5 -> 7"], "usually goes from 0 to unset"),
        (["1 -> null", "2 -> null", "3 -> null"], "goes from varying values to unset"),
        (["1 -> 2", "3 -> 4"], "drifts between varying values"),
    ],
)
def test_an_odd_value_does_not_hide_the_usual_change(project, changes, movement):
    store_failures(project, *(f"{PLAN}~ idle = {change}" for change in changes))

    assert found(drift_findings, project)[0].statement.startswith(f"aws_lb.idle {movement}:")
