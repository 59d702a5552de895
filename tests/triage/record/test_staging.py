"""On SQLite a large history is stored in steps. It is still seen whole or not at all."""

import re
import signal
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import count
from random import Random
from types import SimpleNamespace

import pytest
import time_machine
from django.apps import apps
from django.db import connection, transaction
from django.utils import timezone

from tests.histories import FIRST_NIGHT, at, attempts, store, store_history
from tests.installation import Installation
from tests.programs import wait_for
from tests.triage.accounts.routes import addresses_of
from tests.triage.record.snapshots import everything
from triage.classify import classify
from triage.derive import derive
from triage.lib.errors import BadInput
from triage.models import Project, StagedRows, staged
from triage.record import record, staging
from triage.reported import ReportedAttempt, ReportedRun, ReportedRunFailure, Status

pytestmark = pytest.mark.django_db(transaction=True)

RUNS = 12


def history(seed=0):
    """It has old and new nights, tests, variants and messages, with retries and failed builds."""
    dice = Random(seed)
    for number in range(RUNS):
        tests = ("TestAccNode", "TestAccDisk", f"TestNew{number % 5}")
        results = [each for test in tests for each in attempts(test, dice.choice("..CDTrsi"))]
        yield ReportedRun(
            [*results, ReportedAttempt("emr", "TestGroup", Status.FAILED, 1, f"no node {number % 7}")],
            failures=[ReportedRunFailure("ecs", "undefined: x")] * (number % 3 == 0),
            id=f"staged-{number}",
            variant=dice.choice(["", "beta"]),
            started_at=at(FIRST_NIGHT + timedelta(number // 2 - 1), hour=3 + number % 2),
        )


def with_secret(secret):
    return ReportedRun(
        attempts(f"TestLogIn[password=s3cr3t{secret}]", "T"), id=secret, started_at=at(FIRST_NIGHT)
    )


@pytest.fixture
def between_steps(monkeypatch):
    """Makes each run a step. Call it with what should happen after a certain number of them."""
    actions, done = {}, []

    def gap(idle_seconds):
        assert not connection.in_atomic_block
        done.append(True)
        actions.get(len(done), lambda: None)()

    monkeypatch.setattr(staging, "RESULTS_IN_A_STEP", 1)
    monkeypatch.setattr(staging, "give_way", gap)
    yield actions.__setitem__
    assert bool(done) == (connection.vendor == "sqlite")
    assert not StagedRows.objects.exists()


def in_one_transaction(name, *imports):
    with transaction.atomic():
        project = Project.objects.create(name=name)
        for parts in imports:
            store(project, *parts)
    return everything(project)


def every_row():
    models = (model for model in apps.get_models() if model is not Project)
    return {model: list(model._base_manager.order_by("pk").values()) for model in models}


def on_another_connection(work):
    def run():
        try:
            return work()
        finally:
            connection.close()

    return run


@pytest.mark.parametrize("seed", range(3))
def test_steps_store_what_one_transaction_does(project, between_steps, seed):
    known, *new = history(seed)
    shard = ReportedRun(attempts("TestLate", "C"), id=known.id, variant=known.variant)
    masked = with_secret("first")
    store(project, known)
    receipt = store(project, shard, masked, *new)
    assert (len(receipt.runs), receipt.changed_runs) == (RUNS + 1, RUNS + 1)
    assert everything(project) == in_one_transaction("whole", [known], [shard, masked, *new])


def test_no_page_shows_any_of_it_before_the_end(project, admin_user, admin_client, between_steps):
    addresses = [address for _, address, _ in addresses_of(project, admin_user)]
    addresses += [project.url("search", q=text) for text in ("node", "TestNew")]
    addresses += [f"/admin/triage/{model}/" for model in ("run", "test", "result", "series")]

    def pages():
        answers = {address: admin_client.get(address).getvalue().decode() for address in addresses}
        return {address: re.sub(r"\b[\w-]{40,}", "", text) for address, text in answers.items()}  # tokens

    def compare():
        assert pages() == before

    with time_machine.travel(timezone.now(), tick=False):
        pages()  # the first reading shows notices, and notes the visit
        before = pages()
        between_steps(RUNS, compare)
        store(project, *history())
        assert pages() != before


def test_a_step_commits_only_rows_that_are_hidden(project, between_steps):
    def published():
        models = (model for model in apps.get_models() if model not in (Project, StagedRows))
        return {model: list(model._default_manager.order_by("pk").values()) for model in models}

    def compare():
        assert published() == before
        assert set(project.staged_rows.values_list("table", flat=True)) == set(staged.TABLES)

    store_history(project, {"TestAccNode": ".CC"})
    store(project, with_secret("first"))
    before = published()
    between_steps(RUNS, compare)
    record(project, [with_secret("second"), *history()])
    assert published() != before


def test_another_project_is_written_and_read_between_steps(project, between_steps):
    other, runs = Project.objects.create(name="other"), list(history(seed=1))
    with ThreadPoolExecutor(1) as pool:
        between_steps(3, lambda: pool.submit(on_another_connection(lambda: store(other, *runs))).result(60))
        store(project, *history())
    assert everything(project) == in_one_transaction("whole", history())
    if connection.vendor == "sqlite":
        assert everything(other) == in_one_transaction("alone", runs)


def test_the_projects_other_writers_wait_for_the_end(project, between_steps):
    def count_runs():
        with Project.objects.get().locked():
            return project.runs.count()

    def start_writer():
        writers.append(pool.submit(on_another_connection(count_runs)))
        with pytest.raises(TimeoutError):
            writers[0].result(0.2)

    writers = []
    with ThreadPoolExecutor(1) as pool:
        between_steps(3, start_writer)
        record(project, list(history()))
    assert [each.result() for each in writers] == [RUNS] * (connection.vendor == "sqlite")


@pytest.mark.parametrize("steps", [1, RUNS])
def test_it_starts_again_after_a_writer_that_could_not_wait(project, between_steps, steps):
    first = next(history())
    between_steps(steps, transaction.atomic(lambda: record(Project.objects.get(), [first])))
    store(project, *history())
    assert everything(project) == in_one_transaction("whole", history())


def test_it_starts_again_if_some_of_its_rows_were_discarded(project, between_steps, monkeypatch):
    def discard_one_result():
        with monkeypatch.context() as patch:
            patch.setattr(staged, "ROWS_DELETED_AT_ONCE", 1)
            patch.setattr(staged, "time", SimpleNamespace(monotonic=count().__next__))
            assert not project.staged_rows.get(table="triage_result").delete_until(0)

    between_steps(3, discard_one_result)
    store(project, *history())
    assert everything(project) == in_one_transaction("whole", history())


def test_each_message_is_classified_once(project, between_steps, monkeypatch):
    texts = []
    monkeypatch.setattr("triage.record.messages.classify", lambda text: texts.append(text) or classify(text))
    record(project, list(history()))
    assert len(texts) == project.messages.count()


def test_it_starts_again_if_one_of_its_runs_has_just_arrived(project, between_steps, monkeypatch):
    def split_and_be_overtaken(project, arrivals):
        found = staging.split_into_steps(project, arrivals)
        if len(arrivals) > 1:
            store(project, shard)
        return found

    last = list(history())[-1]
    shard = ReportedRun(
        attempts("TestLate", "C"), id=last.id, variant=last.variant, started_at=last.started_at
    )
    monkeypatch.setattr("triage.record.split_into_steps", split_and_be_overtaken)
    store(project, *history())
    assert everything(project) == in_one_transaction("whole", [shard], history())


def test_an_error_at_the_end_leaves_no_row(project, between_steps, monkeypatch):
    monkeypatch.setattr(staged, "ROWS_DELETED_AT_ONCE", 5)
    monkeypatch.setattr(staged, "STEP_SECONDS", 0.001)
    monkeypatch.setattr(staged, "give_way", lambda: None)
    store_history(project, {"TestAccNode": ".CC"})
    before = every_row()
    with pytest.raises(BadInput, match="variant's name"):
        record(project, [*history(), ReportedRun(attempts("TestA", "."), id="bad", variant="\a")])
    assert every_row() == before
    derive(project)


HALTING = """
import pathlib, time
from django.core.management import call_command
from triage.record import staging

def halt(idle_seconds):
    pathlib.Path("halted").touch()
    time.sleep(600)

staging.RESULTS_IN_A_STEP, staging.give_way = 30, halt
call_command("import_results", "history.csv", project="provider")
"""
COUNT_ROWS = "print(Result._base_manager.count(), StagedRows.objects.count())"


def test_a_killed_import_shows_nowhere_and_can_be_repeated(site, tmp_path_factory):
    site.env["DATABASE_URL"] = ""
    site.run("migrate")
    rows = [f"{night},2023-03-0{night},Test{test},failed" for night in range(1, 10) for test in range(5)]
    (site.folder / "history.csv").write_text("\n".join(["run,started_at,test,status", *rows]))
    importing = site.start("shell", "-c", HALTING)
    wait_for((site.folder / "halted").exists, "the first step")
    site.run("backup", backup := site.folder / "meanwhile.gz")
    importing.send_signal(signal.SIGKILL)
    importing.wait()

    assert site.run("shell", "-v0", "-c", COUNT_ROWS).stdout.split()[0] == "5"
    assert [site.rows(listing, "provider") for listing in ("rates", "verdicts", "failures")] == [[], [], []]
    with Installation(tmp_path_factory.mktemp("restored")) as restored:
        restored.run("restore", backup)
        assert restored.run("shell", "-v0", "-c", COUNT_ROWS).stdout.split() == ["0", "0"]

    site.run("import_results", "history.csv", "--project", "provider")
    assert [row["failures"] for row in site.rows("rates", "provider")] == [9] * 5
    assert site.run("shell", "-v0", "-c", COUNT_ROWS).stdout.split() == ["45", "0"]
