from celery import shared_task
from django.utils import timezone

from triage.lib.wakeups import wake
from triage.models import Project
from triage.tickets import filing, sync
from triage.tickets.discovery import discover
from triage.tickets.models import Tracker


@shared_task(name="tickets.sync_tracker")
def sync_tracker(tracker_id: int) -> None:
    for tracker in Tracker.objects.filter(pk=tracker_id, next_sync_at__lte=timezone.now()):
        if sync.sync_tracker(tracker) and tracker.next_sync_at <= timezone.now():
            wake("tickets.sync_tracker", tracker_id)  # somebody asked again meanwhile


@shared_task(name="tickets.send_filing")
def send_filing(filing_id: int) -> None:
    filing.send_filing(filing_id)


@shared_task(name="tickets.wake_due")
def wake_due() -> None:
    now = timezone.now()
    for pk in filing.due_filings().values_list("pk", flat=True):
        wake("tickets.send_filing", pk)
    trackers = Tracker.objects.filter(next_sync_at__lte=now, leased_until__lte=now, paused_until__lte=now)
    for pk in trackers.values_list("pk", flat=True):
        wake("tickets.sync_tracker", pk)


@shared_task(name="tickets.discover_without_trackers")
def discover_without_trackers() -> None:
    """A project with no tracker is never synced, but its skip reasons can still name tickets."""
    for project in Project.objects.filter(trackers=None):
        discover(project)
