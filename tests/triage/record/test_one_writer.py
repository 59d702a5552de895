"""Only `triage.record` writes to what CI reported, and it holds the project's lock while it does."""

from contextlib import suppress

import pytest
from django.db import transaction

from tests.triage.inbox.reading import store_suites
from triage.data.signature_upgrade import SignatureUpgrade
from triage.derive.labels.grouping import Grouping
from triage.models import Message, Project, Result, Role, Run, Staleness, Test
from triage.models.bulk import update_rows
from triage.models.locks import LockNotHeld, require_lock
from triage.record.catalogue import Catalogue
from triage.record.messages import drop_log
from triage.record.renames import merge_history, unmerge_history
from triage.teaching.merging import settle_merges
from triage.teaching.relabelling import relabel
from triage.tickets.catalogue import ticket_for
from triage.tickets.fixes import refresh_tickets
from triage.tickets.references import parse_reference

# Most tests run inside a transaction of their own, where every atomic block is only a savepoint.
in_both_kinds_of_block = pytest.mark.parametrize(
    "kind",
    [
        pytest.param("savepoint", marks=pytest.mark.django_db),
        pytest.param("transaction", marks=pytest.mark.django_db(transaction=True)),
    ],
)


def is_held(project):
    with suppress(LockNotHeld):
        require_lock(project.pk)
        return True
    return False


@in_both_kinds_of_block
def test_the_lock_is_held_in_its_block_for_that_project_alone(project, kind):
    other = Project.objects.create(name="other")
    assert not is_held(project)
    with project.locked():
        assert is_held(Project.objects.get(pk=project.pk))
        assert not is_held(other)
        with transaction.atomic():
            assert is_held(project)
    assert not is_held(project)
    with transaction.atomic():
        assert not is_held(project)
        project.lock()
        assert is_held(project)


@in_both_kinds_of_block
def test_a_rollback_releases_only_the_lock_that_was_taken_inside_it(project, kind):
    def fail_while_locked():
        with suppress(ZeroDivisionError), project.locked():
            Project.objects.update(public=True)
            raise ZeroDivisionError

    fail_while_locked()
    assert not is_held(project)
    with transaction.atomic():
        fail_while_locked()
        assert not is_held(project)
    with project.locked():
        fail_while_locked()
        assert is_held(project)
    assert not Project.objects.get().public


def test_taking_the_lock_reloads_the_project(project):
    Project.objects.update(cutover_hour=6)
    with project.locked():
        assert project.cutover_hour == 6


@pytest.mark.parametrize(
    "call",
    [
        Catalogue,
        Grouping,
        settle_merges,
        lambda project: project.nights.mark(Staleness.LABELS),
        lambda project: relabel(project, project.failures.all()),
        lambda project: SignatureUpgrade(project).rekey([]),
        lambda project: merge_history(*project.tests.all(), None),
        lambda project: unmerge_history(project.tests.first()),
        lambda project: drop_log(project.messages.first(), "short"),
        lambda project: refresh_tickets(project, []),
        lambda project: ticket_for(project, parse_reference("b/1", [])),
    ],
)
def test_a_function_that_needs_the_lock_refuses_to_run_without_it(project, call):
    store_suites(project, {"tpu": {"TestA": "C", "TestB": "."}})
    with pytest.raises(LockNotHeld), transaction.atomic():
        call(project)
    with project.locked():
        call(project)


def from_a_page(write):
    """Runs `write` below a frame that belongs to the product, but not to `triage.record`."""
    exec("write()", {"__name__": "triage.web.page", "write": write})


@pytest.mark.parametrize(
    "write",
    [
        lambda: Run.objects.update(label="edited"),
        lambda: Run.objects.get().delete(),
        lambda: Result.objects.all().delete(),
        lambda: Message.objects.update(text="edited"),
        lambda: Test.objects.create(project=Project.objects.get(), name="TestB"),
        lambda: update_rows(Run, ["log_url"], [("https://logs.example.com", 1)]),
    ],
)
def test_the_guard_stops_a_write_from_outside_record(project, write):
    store_suites(project, {"tpu": {"TestA": "C"}})
    with pytest.raises(pytest.fail.Exception, match="writes to what CI reported"):
        from_a_page(write)


def test_the_guard_allows_derived_columns_and_deleting_a_user_or_project(project, member):
    store_suites(project, {"tpu": {"TestA": "C"}})
    user = member(Role.MAINTAINER)
    Test.objects.update(merged_by=user)
    from_a_page(lambda: Message.objects.update(title="Reworded"))
    from_a_page(user.delete)
    assert (Message.objects.get().title, Test.objects.get().merged_by) == ("Reworded", None)
    from_a_page(project.delete)
    assert not Result.objects.exists()
