from datetime import timedelta
from itertools import permutations

import pytest

from tests.histories import FIRST_NIGHT, at, store
from triage.classify.titles import LEAD
from triage.derive import derive
from triage.record.removal import remove_runs
from triage.reported import ReportedAttempt, ReportedRun, Status

LIMIT = "Error: Cannot create more than {} addresses in zone {} of this project"
NOT_REGISTERED = (
    "Error: MissingSubscriptionRegistration: The subscription is not registered to use namespace '{}'"
)


def run(day, *messages):
    attempts = [
        ReportedAttempt("net", f"Test{n}", Status.FAILED, 1.0, text) for n, text in enumerate(messages)
    ]
    return ReportedRun(id=str(day), started_at=at(FIRST_NIGHT + timedelta(days=day)), attempts=attempts)


def titles(project):
    return sorted(project.signatures.filter(failure_count__gt=0).values_list("title", flat=True))


@pytest.mark.parametrize("order", list(permutations([(0, "z1"), (100, "z2"), (101, "z2")])))
def test_a_title_has_the_values_of_all_failures_however_old_and_in_any_order(project, order):
    for day, zone in order:
        store(project, run(day, LIMIT.format(0, zone)))
    assert titles(project) == ["Cannot create more than 0 addresses in zone … of this project"]


def test_a_value_returns_when_the_failure_that_differed_is_removed(project):
    store(project, run(0, LIMIT.format(0, "z1")), run(100, LIMIT.format(0, "z2")))
    remove_runs(project.runs.filter(night=FIRST_NIGHT))
    derive(project)
    assert titles(project) == ["Cannot create more than 0 addresses in zone z2 of this project"]
    assert project.signatures.get().failure_count == 1


def test_a_new_signature_and_an_old_one_that_begin_alike_are_both_told_apart(project):
    store(project, run(0, NOT_REGISTERED.format("Microsoft.NetApp")))
    store(project, run(100, NOT_REGISTERED.format("Microsoft.Cache")))
    cache, netapp = titles(project)
    assert "Microsoft.Cache" in cache[:LEAD]
    assert "Microsoft.NetApp" in netapp[:LEAD]
