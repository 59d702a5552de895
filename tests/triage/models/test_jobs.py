import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone

from tests.programs import wait_for
from triage.models import Reclassification
from triage.models.jobs import backoff, claim, leased
from triage.site.celery import SECONDS_BETWEEN

MINUTE = timedelta(minutes=1)


@pytest.fixture
def job(project):
    return Reclassification.objects.create(project=project)


def jobs():
    return Reclassification.objects.all()


def second_worker_gets(job):
    with leased(jobs(), job.pk) as lease:
        taken = bool(lease)
    connection.close()
    return taken


def test_a_dead_workers_upload_is_queued_again_within_a_minute(settings):
    assert settings.LEASE + timedelta(seconds=SECONDS_BETWEEN["ingest.wake_due_uploads"]) < MINUTE


def test_each_wait_is_twice_the_last_up_to_the_longest():
    waits = [backoff(attempts, 2 * MINUTE) / MINUTE for attempts in (0, 1, 2, 3, 5, 6, 10**6)]
    assert waits == [2, 2, 4, 8, 32, 60, 60]


@pytest.mark.django_db(transaction=True)
def test_a_lease_is_renewed_while_the_work_runs(job, settings):
    settings.LEASE = timedelta(seconds=0.3)
    with leased(jobs(), job.pk) as lease:
        much_later = lease.row.next_attempt_at + 2 * settings.LEASE
        wait_for(jobs().filter(next_attempt_at__gt=much_later).exists, "renewals", seconds=30)
        assert lease.update(next_attempt_at=None)
    assert jobs().values_list("attempts", "next_attempt_at").get() == (1, None)


@pytest.mark.django_db(transaction=True)
def test_work_that_outlasts_its_lease_in_one_long_transaction_is_not_taken(job, settings):
    """On SQLite the transaction holds up the renewals, so the lease itself runs out."""
    settings.LEASE = timedelta(seconds=0.3 if connection.vendor == "sqlite" else 3)
    with ThreadPoolExecutor(1) as thread, leased(jobs(), job.pk) as lease:
        with transaction.atomic():
            job.project.lock()
            time.sleep(1.2 * settings.LEASE.total_seconds())
            assert not thread.submit(second_worker_gets, job).result(timeout=30)
        assert lease.update(next_attempt_at=None)
    assert jobs().get().attempts == 1


def test_a_worker_that_lost_its_lease_changes_nothing(job, settings, time_machine):
    slow = claim(jobs(), job.pk)
    assert claim(jobs(), job.pk) is None
    time_machine.move_to(timezone.now() + settings.LEASE)
    assert claim(jobs(), job.pk).update(version="second")
    assert (slow.renew(), slow.update(version="first", next_attempt_at=None)) == (False, False)
    assert jobs().exclude(next_attempt_at=None).get().version == "second"


def test_work_that_keeps_crashing_is_tried_less_and_less_often(job, time_machine):
    waits = []
    for _ in range(7):
        time_machine.move_to(jobs().get().next_attempt_at, tick=False)
        with pytest.raises(KeyError), leased(jobs(), job.pk):
            raise KeyError
        waits.append((jobs().get().next_attempt_at - timezone.now()) / MINUTE)
    assert waits == [0.5, 1, 2, 4, 8, 16, 20]
