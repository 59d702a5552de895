import sqlite3
from contextlib import closing

from tests.programs import wait_for
from triage.site.celery import SECONDS_BETWEEN

START_TOGETHER = """
import multiprocessing
import kombu.transport.sqlalchemy
from triage.site.broker import create_queue

together = multiprocessing.get_context("fork")
barrier = together.Barrier(4)
processes = [together.Process(target=lambda: (barrier.wait(), create_queue())) for _ in range(4)]
for process in processes:
    process.start()
print([process.join() or process.exitcode for process in processes])
"""


def test_processes_that_start_together_all_get_the_queue(site):
    done = site.run("shell", "--verbosity", 0, "--command", f"exec({START_TOGETHER!r}, {{}})")
    assert done.stdout == "[0, 0, 0, 0]\n", done.stderr


def test_the_scheduler_begins_by_queueing_every_task_even_the_hourly_ones(site, monkeypatch):
    monkeypatch.delenv("TEST_REDIS_URL", raising=False)
    site.start("beat")
    wait_for((site.home / "heartbeats").exists, "the scheduler")
    with closing(sqlite3.connect(site.home / "broker.sqlite3", timeout=30)) as broker:
        tasks = "SELECT json_extract(payload, '$.headers.task') FROM kombu_message"
        wait_for(lambda: {task for (task,) in broker.execute(tasks)} >= set(SECONDS_BETWEEN), "every task")
