"""Failures are stored by an earlier classifier that grouped them otherwise, and then meet today's."""

from contextlib import contextmanager
from unittest import mock

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.triage.teaching.overrides import (
    CAPACITY,
    ODD,
    TIMEOUT,
    categories,
    column,
    failed,
    signature_of,
    store_night,
    teach,
)
from triage.classify import RULES_VERSION, classify
from triage.data.rebuild import rebuild
from triage.data.reclassifying import due_reclassifications, run_reclassification
from triage.decisions.signatures import decisions_of, snooze
from triage.models import Project, Reclassification, Role
from triage.record.messages import classified_fields
from triage.teaching.merging import merge, split
from triage.teaching.undoing import undo
from triage.tickets.coverage import Coverage
from triage.tickets.models import Link, Ticket

ELSEWHERE = CAPACITY.replace("us-central1-b", "europe-west4-a")


@contextmanager
def earlier_classifier(keys, rules_version="earlier"):
    def fields(text):
        older = {
            "signature_key": keys[text],
            "title": f"Title of {keys[text]}",
            "rules_version": rules_version,
        }
        return classified_fields(text) | older

    with mock.patch("triage.record.messages.classified_fields", fields):
        yield


def store_earlier(project, messages, keys, **options):
    with earlier_classifier(dict(zip(messages, keys, strict=True)), **options):
        store_night(project, 0, *(failed(f"Test{index}", text) for index, text in enumerate(messages)))
    return [project.signatures.get(key=key) for key in dict.fromkeys(keys)]


def decide_everything(project, signature):
    snooze(project, [signature], 0, None)
    ticket = Ticket.objects.create(project=project, reference=f"b/{signature.pk}")
    Link.objects.create(ticket=ticket, signature=signature, suites=["tpu"])
    return teach(project, "crash:oom", signature=signature)


def ticketed(project):
    coverage = Coverage(project)
    failures = project.failures.order_by("night", "test__name").values_list("signature", "test", "suite")
    return [bool(coverage.tickets_for(*failure)) for failure in failures]


def snoozed(project):
    ids = column(project, "signature")
    decisions = decisions_of(project, ids)
    return [decisions[pk].snooze is not None for pk in ids]


def todays_keys(*messages):
    return [classify(message).signature for message in messages]


def test_a_group_that_stays_keeps_its_row_its_decisions_and_its_old_address(project, client, member):
    (old,) = store_earlier(project, [CAPACITY, ELSEWHERE], ["v0-a", "v0-a"])
    decide_everything(project, old)

    rebuild(project)
    store_night(project, 1, failed("TestLater", CAPACITY.replace("-b", "-c")))

    new = signature_of(project, CAPACITY)
    assert (new.pk, new.title, new.failure_count) == (old.pk, classify(CAPACITY).title, 3)
    assert (categories(project), ticketed(project), snoozed(project)) == (
        ["crash"] * 3,
        [True] * 3,
        [True] * 3,
    )
    client.force_login(member(Role.VIEWER))
    assert client.get("/p/provider/signatures/v0-a/").url == new.get_absolute_url()


def test_groups_that_join_bring_their_tickets_and_keep_their_own_corrections(project):
    large, small = store_earlier(project, [CAPACITY, CAPACITY, ELSEWHERE], ["v0-a", "v0-a", "v0-b"])
    correction = decide_everything(project, small)

    rebuild(project)

    assert column(project, "signature") == [large.pk] * 3
    assert project.signatures.get(key="v0-b").merged_into == large
    assert categories(project) == ["capacity", "capacity", "crash"]
    assert ticketed(project) == snoozed(project) == [True] * 3
    undo(correction)
    assert categories(project) == ["capacity"] * 3


def test_each_share_of_a_divided_group_keeps_the_decisions_and_then_goes_its_own_way(project):
    (old,) = store_earlier(project, [CAPACITY, ELSEWHERE, TIMEOUT], ["v0-a"] * 3)
    decide_everything(project, old)

    rebuild(project)

    assert column(project, "signature__key") == todays_keys(CAPACITY, CAPACITY, TIMEOUT)
    assert signature_of(project, CAPACITY) == signature_of(project, TIMEOUT).split_from == old
    assert (categories(project), ticketed(project), snoozed(project)) == (
        ["crash"] * 3,
        [True] * 3,
        [True] * 3,
    )
    teach(project, "build:compile", signature=old)
    assert categories(project) == ["build", "build", "crash"]


def test_strays_keep_their_correction_and_ticket_without_relabelling_the_group_they_join(project):
    messages = [CAPACITY, CAPACITY, CAPACITY, CAPACITY, ELSEWHERE, ODD, ODD]
    _, generic = store_earlier(project, messages, ["v0-a"] * 4 + ["v0-b"] * 3)
    decide_everything(project, generic)

    rebuild(project)

    assert categories(project) == ["capacity"] * 4 + ["crash"] * 3
    assert ticketed(project)[4:] == [True] * 3
    teach(project, "build:compile", signature=generic)
    assert categories(project)[4:] == ["crash", "build", "build"]


def test_failures_that_arrive_between_the_upgrade_and_the_regrouping_join_the_old_signature(project):
    (old,) = store_earlier(project, [CAPACITY, CAPACITY], ["v0-a"] * 2)
    decide_everything(project, old)
    store_night(project, 1, failed("TestLater", ELSEWHERE))

    rebuild(project)

    assert column(project, "signature") == [old.pk] * 3
    assert column(project, "signature__key") == todays_keys(CAPACITY) * 3
    assert categories(project) == ["crash"] * 3
    assert project.signatures.get(key="v0-a").merged_into == old


def test_merges_and_splits_outlast_an_upgrade_and_can_still_be_undone(project):
    capacity, odd, timeout = store_earlier(project, [CAPACITY, ODD, TIMEOUT], ["v0-a", "v0-b", "v0-c"])
    made = [merge(odd, capacity), split(timeout, "suite")]
    before = column(project, "signature")

    rebuild(project)

    assert column(project, "signature") == before
    assert column(project, "signature__title")[-1] == f"{classify(TIMEOUT).title} (in tpu)"
    for each in made:
        undo(each)
    assert column(project, "signature__key") == todays_keys(CAPACITY, ODD, TIMEOUT)


def test_a_new_way_of_signing_alone_makes_messages_outdated(project):
    store_earlier(project, [CAPACITY], ["v0-a"], rules_version=RULES_VERSION)
    rebuild(project)
    assert column(project, "signature__key") == todays_keys(CAPACITY)


TEXTS = [CAPACITY, ELSEWHERE, TIMEOUT, TIMEOUT.replace("2XQ7", "9ZZ1"), ODD]
OLD_KEYS = st.sampled_from(["v0-a", "v0-b", "v0-c", *todays_keys(CAPACITY, TIMEOUT, ODD)])


@pytest.mark.django_db
@settings(max_examples=15, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(keys=st.lists(OLD_KEYS, min_size=5, max_size=5), repeats=st.lists(st.integers(0, 4), max_size=5))
def test_however_groups_shift_each_failure_gets_todays_key_and_keeps_its_correction(keys, repeats):
    project = Project.objects.create(name=f"project {Project.objects.count()}")
    places = [*range(5), *repeats]
    messages = [TEXTS[place] for place in places]
    first, *_ = store_earlier(project, messages, [keys[place] for place in places])
    teach(project, "crash:oom", signature=first)
    corrected = set(project.failures.filter(category="crash"))

    rebuild(project)

    assert column(project, "signature__key") == todays_keys(*messages)
    assert corrected <= set(project.failures.filter(category="crash"))
    assert all(project.signatures.get(key=key).current().failure_count for key in keys)


def test_a_project_is_reclassified_once_for_each_version(project):
    store_earlier(project, [CAPACITY], ["v0-a"])

    (job,) = due_reclassifications()
    run_reclassification(job)

    assert project.failures.get().signature.key == classify(CAPACITY).signature
    assert due_reclassifications() == []
    Reclassification.objects.update(version="earlier")
    assert due_reclassifications() == [job]


def test_a_reclassification_whose_worker_died_is_due_again_after_its_lease(project, time_machine):
    store_earlier(project, [CAPACITY], ["v0-a"])
    time_machine.move_to("2030-01-01")
    (job,) = due_reclassifications()
    with (
        mock.patch("triage.data.reclassifying.derive", side_effect=SystemExit),
        pytest.raises(SystemExit),
    ):
        run_reclassification(job)

    assert due_reclassifications() == []
    time_machine.move_to("2030-01-02")
    assert due_reclassifications() == [job]
