"""Scraping in the background: finds the sources and builds that are due, and queues tasks for them."""

import time
from contextlib import suppress
from datetime import timedelta

from celery import shared_task
from celery.signals import worker_ready
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from ingest.models import Source, SourceBuild
from ingest.sources.errors import keep_quiet
from ingest.sources.loading import load
from ingest.sources.polling import poll
from triage.lib.errors import RemoteError
from triage.lib.wakeups import wake
from triage.models.jobs import leased

# A backfill can be 16,000 builds. With only a few in the queue at once, other work gets its turn.
MESSAGES_A_SOURCE = 8
MESSAGE_LIFE = timedelta(seconds=20)
SLOW_FAILURE = 10  # seconds


@shared_task(name="ingest.wake_sources")
def wake_due_work() -> None:
    for source_id in _due_sources().values_list("pk", flat=True):
        wake("ingest.poll_source", source_id)
    for source_id in _due_builds().values_list("source_id", flat=True).distinct():
        _wake_builds(source_id)


@worker_ready.connect
def _on_start(**_: object) -> None:
    wake("ingest.retry_stopped_sources")  # as a task, because the main process must not wait for a writer


@shared_task(name="ingest.retry_stopped_sources")
def retry_stopped_sources() -> None:
    """A corrected token can only reach a worker when it starts."""
    Source.objects.filter(stopped=True).update(next_attempt_at=timezone.now())


@shared_task(name="ingest.poll_source")
def poll_if_due(source_id: int) -> None:
    with leased(_due_sources(), source_id, tries=F("tries") + 1) as lease, suppress(RemoteError):
        if lease:
            poll(lease.row)
            _wake_builds(source_id)


@shared_task(name="ingest.load_build")
def load_if_due(build_id: int) -> None:
    with leased(_due_builds(), build_id, tries=F("tries") + 1) as lease:
        rows = SourceBuild.objects.select_related("source__project", "source__variant")
        if not (lease and (row := rows.filter(pk=build_id).first())):
            return
        began = time.monotonic()
        try:
            load(row)
        except RemoteError:
            # After a slow failure, rest this source for as long again, so that others get a turn.
            if (spent := time.monotonic() - began) > SLOW_FAILURE:
                keep_quiet(row.source, spent)
    rows.filter(pk=build_id).update(woken_until=timezone.now())
    if not _wake_builds(row.source_id):
        wake("triage.derive_project", row.source.project_id)


def _due_sources() -> QuerySet[Source]:
    now = timezone.now()
    return Source.objects.filter(
        paused=False, quiet_until__lte=now, next_attempt_at__lte=now, leased_until__lte=now
    )


def _due_builds() -> QuerySet[SourceBuild]:
    now = timezone.now()
    ready = Source.objects.filter(paused=False, stopped=False, quiet_until__lte=now)
    return SourceBuild.objects.filter(
        source__in=ready, state=SourceBuild.State.WAITING, next_attempt_at__lte=now, leased_until__lte=now
    )


@transaction.atomic
def _wake_builds(source_id: int) -> bool:
    """Queues the source's next few builds, latest first. False if none is due."""
    now = timezone.now()
    due = _due_builds().filter(source=source_id).order_by("-queued_at", "pk")
    front = list(due.values_list("pk", "woken_until")[:MESSAGES_A_SOURCE])
    asleep = [pk for pk, woken_until in front if woken_until <= now]
    SourceBuild.objects.filter(pk__in=asleep).update(woken_until=now + MESSAGE_LIFE)
    for pk in asleep:
        wake("ingest.load_build", pk)
    return bool(front)
