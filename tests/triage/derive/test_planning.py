"""On SQLite, `derive` reads the results before its transaction, so other writers may come between."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from tests.histories import FIRST_NIGHT, at, attempts, store_history
from triage.derive import derive
from triage.derive.night_reader import NightReader
from triage.models import Project, Signature
from triage.record import record
from triage.reported import ReportedRun
from triage.teaching.corrections import correct

pytestmark = pytest.mark.django_db(transaction=True)


def add_run(project, name, mark="C"):
    record(project, [ReportedRun(attempts("TestA", mark), id=name, started_at=at(FIRST_NIGHT))])


def elsewhere(work):
    """Does it on another connection, which would wait if this one were in a transaction."""

    def run():
        try:
            work()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        pool.submit(run).result(60)


def derive_while(project, monkeypatch, work):
    """Does `work` during a reading that is not under the lock. Returns whether each reading was."""

    def read_and_note(reader, night):
        locked.append(connection.in_atomic_block)
        if not connection.in_atomic_block:
            elsewhere(work)
        return read(reader, night)

    locked, read = [], NightReader.read
    with monkeypatch.context() as patch:
        patch.setattr(NightReader, "read", read_and_note)
        derive(project)
    return locked


def test_another_project_is_written_while_results_are_read(project, monkeypatch):
    other = Project.objects.create(name="other")
    add_run(project, "first")
    locked = derive_while(project, monkeypatch, lambda: add_run(other, "first"))
    assert (locked, other.runs.count()) == (([False], 1) if connection.vendor == "sqlite" else ([True], 0))
    assert project.failures.count() == 1


def test_a_writer_that_cannot_wait_has_the_plan_made_again(project, monkeypatch):
    @transaction.atomic
    def correct_all():
        signature = Signature.objects.get()
        correct(signature.project, category="service_error", cause="network", signature=signature)

    store_history(project, {"TestA": "C"})
    add_run(project, "second")
    on_sqlite = connection.vendor == "sqlite"
    assert derive_while(project, monkeypatch, correct_all) == [False] * on_sqlite + [True]
    category = "service_error" if on_sqlite else "capacity"
    assert list(project.failures.values_list("category", flat=True)) == [category] * 2
