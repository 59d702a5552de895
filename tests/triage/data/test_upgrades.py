"""Failures are stored by an earlier classifier that grouped them otherwise, and then meet today's."""

import runpy
import shutil
from contextlib import contextmanager
from datetime import timedelta
from io import StringIO
from pathlib import Path
from unittest import mock

import pytest
from django.core.management import call_command
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.histories import FIRST_NIGHT, at, store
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
from triage.classify import RULES_VERSION, classify, rulebook
from triage.data.rebuild import rebuild
from triage.data.reclassifying import due_reclassifications, run_reclassification, upgrade_and_derive
from triage.decisions.signatures import add_note, assign, decisions_of, snooze
from triage.derive import derive
from triage.figures.window import load_window
from triage.inbox.rows import inbox_rows
from triage.models import Project, Reclassification, Role, Snooze
from triage.record import record
from triage.record.messages import classified_fields
from triage.reported import ReportedAttempt, ReportedRun, Status
from triage.site.tasks import derive_project
from triage.teaching.merging import merge, split
from triage.teaching.undoing import undo
from triage.tickets.automatic import file_newly_broken
from triage.tickets.coverage import Coverage
from triage.tickets.fixes import set_state
from triage.tickets.linking import link_ticket
from triage.tickets.models import Link, Ticket
from triage.tickets.trackers import State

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
    # The zone differs among its failures, so the title leaves it out.
    assert (new.pk, new.title, new.failure_count) == (old.pk, "Error 429: There is no more capacity", 3)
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


def store_history(project, marks_by_test, keys):
    """A mark a night: a key of `keys` fails with that message, and a dot passes. Tests are `suite/name`."""
    texts = {"C": CAPACITY, "E": ELSEWHERE, "T": TIMEOUT, "O": ODD}
    runs = []
    for night, marks in enumerate(zip(*marks_by_test.values(), strict=True)):
        run = ReportedRun(id=f"run-{night}", started_at=at(FIRST_NIGHT + timedelta(night)))
        for test, mark in zip(marks_by_test, marks, strict=True):
            status = Status.PASSED if mark == "." else Status.FAILED
            run.attempts.append(ReportedAttempt(*test.split("/"), status, 1.0, texts.get(mark, "")))
        runs.append(run)
    with earlier_classifier({texts[mark]: key for mark, key in keys.items()}):
        store(project, *runs)
    return [project.signatures.get(key=key) for key in dict.fromkeys(keys.values())]


def groups(project):
    project.refresh_from_db()
    return [row.placement.group for row in inbox_rows(project, load_window(project), Coverage(project))]


# Each test fails as often as ever, with another error lately. So TIMEOUT is new, back or worse.
STEADY = {
    "new": {"tpu/A": "C" * 28 + "TT", "tpu/B": "C" * 30},
    "back": {"tpu/A": "T" * 12 + "C" * 17 + "T", "tpu/B": "C" * 30},
    "worse": {f"tpu/{n}": ("T" if n == 0 else "C") * 26 + ("T" if n else "C") * 4 for n in range(10)},
}


@pytest.mark.parametrize("news", STEADY)
def test_a_divided_signature_that_was_no_news_makes_none(project, news):
    store_history(project, STEADY[news], {"C": "v0-a", "T": "v0-a"})
    assert groups(project) == ["ongoing"]

    rebuild(project)

    assert groups(project) == ["ongoing"] * 2
    project.signatures.update(divided_on=None)
    assert news in groups(project)


def test_a_new_signature_that_is_divided_stays_new(project):
    store_history(project, {"tpu/A": "." * 28 + "CC", "tpu/B": "." * 28 + "TT"}, {"C": "v0-a", "T": "v0-a"})
    rebuild(project)
    assert groups(project) == ["new"] * 2


@pytest.mark.parametrize("decision", ["snooze", "ticket"])
def test_a_join_neither_wakes_a_snooze_nor_spreads_a_ticket(project, decision):
    history = {"tpu/A": "E" * 30} | {f"sql/{n}": "C" * 30 for n in range(9)}
    _, small = store_history(project, history, {"C": "v0-a", "E": "v0-b"})
    if decision == "ticket":
        link_ticket(project, "b/1", signature=small)
    else:
        snooze(project, [small], 0, None)
        Snooze.objects.update(night=FIRST_NIGHT + timedelta(20))

    rebuild(project)

    assert groups(project) == ["handled"]


def test_a_ticket_still_counts_a_part_that_came_back_in_another_suite(project):
    history = {"tpu/A": "C" * 10 + "." * 20, "sql/B": "." * 28 + "TT"}
    (old,) = store_history(project, history, {"C": "v0-a", "T": "v0-a"})
    ticket = link_ticket(project, "b/1", signature=old).ticket
    ticket.links.update(suites=["tpu"])
    set_state(ticket, State.DONE, at(FIRST_NIGHT + timedelta(10)))
    assert project.tickets.get().fix_state == "failed_again"

    rebuild(project)

    assert project.tickets.get().fix_state == "failed_again"
    assert all(ticketed(project))


def test_a_part_of_a_signature_that_was_filed_is_not_filed_again(project):
    history = {"tpu/A": "." * 22 + "C" * 8, "tpu/B": "." * 22 + "T" * 8}
    store_history(project, history, {"C": "v0-a", "T": "v0-a"})
    tracker = project.trackers.create(kind="github", url="https://github.example.com/a/b", nightly_cap=9)
    with mock.patch("triage.tickets.filing.wake"):
        file_newly_broken(tracker)
        rebuild(project)
        file_newly_broken(tracker)
    assert tracker.filings.count() == 1


def test_the_parts_of_a_merged_signature_stay_merged(project):
    divided, target = store_earlier(project, [CAPACITY, ELSEWHERE, TIMEOUT, ODD], ["v0-a"] * 3 + ["v0-b"])
    merge(divided, target)
    rebuild(project)
    assert column(project, "signature") == [target.pk] * 4


def test_the_parts_of_a_split_signature_stay_split_with_their_decisions(project, member):
    (old,) = store_earlier(project, [CAPACITY, ELSEWHERE, TIMEOUT], ["v0-a"] * 3)
    split(old, "suite")
    derive(project)
    part, user = old.parts.get(), member(Role.MAINTAINER)
    decide_everything(project, part)
    assign([part], user, None)
    add_note([part], "Ask the vendor.", None)

    rebuild(project)

    assert column(project, "signature__part_name") == ["tpu"] * 3
    assert (categories(project), ticketed(project), snoozed(project)) == (
        ["crash"] * 3,
        [True] * 3,
        [True] * 3,
    )
    found = decisions_of(project, column(project, "signature")).values()
    assert [(each.assignment.user, len(each.notes)) for each in found] == [(user, 1)] * 2


def test_an_old_key_still_filters_failures_and_takes_a_ticket(project):
    store_earlier(project, [CAPACITY, TIMEOUT], ["v0-a", "v0-b"])
    rebuild(project)

    call_command("link_ticket", "b/1", "--project", project.name, "--signature", "v0-a", stdout=StringIO())

    assert ticketed(project) == [True, False]
    assert project.failures.of_signature("v0-a").get().message.text == CAPACITY


@pytest.mark.parametrize("worker", [False, True])
def test_a_night_that_arrives_before_the_regrouping_shows_no_new_signature(project, worker):
    (old,) = store_earlier(project, [CAPACITY], ["v0-a"])
    record(
        project,
        [ReportedRun([failed("Test0", ELSEWHERE)], id="1", started_at=at(FIRST_NIGHT + timedelta(1)))],
    )

    derive_project(project.pk) if worker else upgrade_and_derive(project)

    assert list(project.signatures.exclude(failure_count=0)) == [old]
    assert project.failures.count() == (1 if worker else 2)


def test_an_error_whose_logs_were_all_dropped_keeps_its_signature_when_it_returns(project):
    (old,) = store_earlier(project, [CAPACITY], ["v0-a"])
    project.messages.update(log_dropped=True)
    rebuild(project)
    store_night(project, 1, failed("TestLater", ELSEWHERE))
    assert column(project, "signature") == [old.pk] * 2


def test_a_change_to_the_classifiers_code_alone_changes_the_rules_version(tmp_path):
    folder = shutil.copytree(Path(rulebook.__file__).parent, tmp_path / "classify")
    assert runpy.run_path(folder / "rulebook.py")["RULES_VERSION"] == RULES_VERSION
    with (folder / "secrets" / "names.py").open("a") as source:
        source.write("MORE = 1\n")
    assert runpy.run_path(folder / "rulebook.py")["RULES_VERSION"] != RULES_VERSION
