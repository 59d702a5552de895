import os
import signal
import time

import pytest

from tests.programs import children_of, wait_for
from triage.lib.heartbeats import leave_heartbeat

HISTORY = "run,started_at,suite,test,status\n1,2023-03-01,tpu,TestAccNode,passed\n"
# Holds the project as a long import does, with a task queued that has to wait for it.
BACKFILL = """
import pathlib, time
from django.db import transaction
from triage.models import Project, Staleness
from triage.site.celery import app
project = Project.objects.get()
with project.locked():
    project.nights.mark(Staleness.RESULTS)
with transaction.atomic():
    project.lock()
    app.send_task("triage.derive_project", [project.pk])
    pathlib.Path("locked").touch()
    time.sleep(300)
"""
MARK_AS_STALE = """
from triage.models import Project, Staleness
project = Project.objects.get()
with project.locked():
    project.nights.mark(Staleness.RESULTS)
"""
STALE_NIGHTS = "from triage.models import Night; print(Night.objects.stale().count())"


@pytest.fixture
def home(settings, tmp_path):
    settings.TRIAGE_HOME = tmp_path
    return tmp_path


@pytest.mark.parametrize(("dead", "alive"), [("worker", "scheduler"), ("scheduler", "worker")])
def test_a_silent_process_is_named(client, db, home, dead, alive):
    leave_heartbeat(alive)
    assert client.get("/health/").json()[dead] == "never seen"
    leave_heartbeat(dead)
    assert client.get("/health/").status_code == 200

    os.utime(next(home.glob(f"heartbeats/{dead}*")), (0, time.time() - 90))
    answer = client.get("/health/")
    assert (answer.status_code, answer.json()[alive], answer.json()["database"]) == (503, "ok", "ok")
    assert answer.json()[dead].startswith("last seen")
    assert [client.get(f"/health/{part}/").status_code for part in (alive, dead, "x")] == [200, 503, 404]


def test_a_worker_and_the_scheduler_stay_alive_through_a_backfill(site):
    (site.folder / "history.csv").write_text(HISTORY)
    site.run("import_results", "history.csv", "--project", "provider")
    assert "never seen" in site.run("health", "worker", check=False).stderr

    backfill = site.start("shell", "-c", BACKFILL)
    wait_for((site.folder / "locked").exists, "the backfill")
    processes = [site.start("worker", "--concurrency", 1), site.start("beat")]
    for _ in range(2):  # the first beats may come before the task does
        wait_for(lambda: len(list(site.home.glob("heartbeats/*"))) == 2, "heartbeats")
        for heartbeat in site.home.glob("heartbeats/*"):
            heartbeat.unlink()
    wait_for(lambda: site.run("health", "worker", check=False).returncode == 0, "one more heartbeat")
    assert [process.poll() for process in processes] == [None, None]

    worker = processes[0]
    worker.terminate()
    wait_for(lambda: "Warm shutdown" in site.log.read_text(), "the worker to be told")
    backfill.kill()
    assert worker.wait(60) == 0
    assert site.run("shell", "-v", 0, "-c", STALE_NIGHTS).stdout == "0\n", "it finishes the task in hand"


def has_derived(site):
    return lambda: site.run("shell", "-v", 0, "-c", STALE_NIGHTS).stdout == "0\n"


def wait_for_a_heartbeat(site):
    for heartbeat in site.home.glob("heartbeats/worker*"):
        heartbeat.unlink()
    wait_for(lambda: list(site.home.glob("heartbeats/worker*")), "a heartbeat")


def test_a_worker_whose_idle_children_were_killed_runs_tasks_again(site):
    (site.folder / "history.csv").write_text(HISTORY)
    site.run("import_results", "history.csv", "--project", "provider")
    worker = site.start("worker")
    wait_for_a_heartbeat(site)
    for child in children_of(worker):  # one of them holds the pipe's lock
        os.kill(child, signal.SIGKILL)

    site.run("shell", "-c", MARK_AS_STALE)
    site.start("beat")
    wait_for_a_heartbeat(site)
    wait_for(has_derived(site), "the task")
    assert worker.poll() is None
    assert site.env["REDIS_URL"] or "so it is restarting" in site.log.read_text()


def test_a_child_that_has_grown_is_replaced(site):
    site.env["TRIAGE_WORKER_MEGABYTES"] = "1"
    worker = site.start("worker", "--concurrency", 1)
    seen = set()
    wait_for(lambda: seen.update(children_of(worker)) or len(seen) > 1, "a second child")
    wait_for_a_heartbeat(site)
    assert "restarting" not in site.log.read_text()
