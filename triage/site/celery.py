"""The Celery app and its schedule. Beat only looks for rows that are due, so a lost message costs nothing."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "triage.site.settings")

SECONDS_BETWEEN = {
    "triage.derive_stale_projects": 5,
    "triage.reclassify_outdated_projects": 15,
    "tickets.wake_due": 30,
    "tickets.discover_without_trackers": 3600,
    "reports.wake_due": 30,
    "alerts.wake_due": 15,
    "ingest.wake_sources": 5,
    "ingest.wake_due_uploads": 5,
    "site.drop_old_logs": 3600,
    "site.clear_delivered_messages": 3600,
}

app = Celery("flake_triage")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.beat_schedule = {
    task: {"task": task, "schedule": seconds, "options": {"expires": max(seconds, 300)}}
    for task, seconds in SECONDS_BETWEEN.items()
}
app.conf.imports = ["ingest.sources.background", "ingest.uploads.tasks"]
app.autodiscover_tasks()
