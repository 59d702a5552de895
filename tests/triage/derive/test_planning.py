"""`derive` reads the results before it takes the lock, so other writers may come between."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from tests.histories import FIRST_NIGHT, at, attempts, store_history
from tests.triage.record.snapshots import everything
from triage.data.rebuild import rebuild
from triage.derive import derive
from triage.derive.night_reader import NightReader
from triage.models import Project, planning
from triage.record import record
from triage.reported import ReportedRun
from triage.teaching.corrections import correct

pytestmark = pytest.mark.django_db(transaction=True)


def add_run(project, name, mark="C"):
    record(project, [ReportedRun(attempts("TestA", mark), id=name, started_at=at(FIRST_NIGHT))])


def elsewhere(work, *arguments):
    """Does it on another connection, which would wait if this one held the lock."""

    def run():
        try:
            work(Project.objects.get(), *arguments)
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        pool.submit(run).result(60)


@pytest.fixture
def plans(monkeypatch):
    """Notes, for each reading of a night, whether it was under the lock. Those before it run `meanwhile`."""

    class Plans(list):
        meanwhile = staticmethod(lambda: None)

    def read_and_note(reader, night):
        found.append(connection.in_atomic_block)
        if not connection.in_atomic_block:
            found.meanwhile()
        return read(reader, night)

    found, read = Plans(), NightReader.read
    monkeypatch.setattr(NightReader, "read", read_and_note)
    return found


def test_results_are_read_once_and_not_under_the_lock(project, plans):
    store_history(project, {"TestA": ".CC"})
    assert plans == [False] * 3


@pytest.mark.parametrize(("long_write", "expected"), [(60, [False, True]), (0, [False, False, False, True])])
def test_results_that_keep_arriving_are_all_counted(project, plans, monkeypatch, long_write, expected):
    monkeypatch.setattr(planning, "LONG_WRITE_SECONDS", long_write)
    add_run(project, "first")
    plans.meanwhile = lambda: elsewhere(add_run, f"run {len(plans)}", "T")
    derive(project)
    assert plans == expected
    assert project.nights.get().failures == project.failures.count() == len(expected)


def test_a_correction_made_meanwhile_reaches_the_new_failures(project, plans):
    def correct_all(project):
        correct(project, category="service_error", cause="network", signature=project.signatures.get())

    store_history(project, {"TestA": "C"})
    add_run(project, "second")
    plans.meanwhile = lambda: elsewhere(correct_all)
    derive(project)
    assert list(project.failures.values_list("category", flat=True)) == ["service_error"] * 2
    plans.meanwhile, before = lambda: None, everything(project)
    rebuild(project)
    assert everything(project) == before
