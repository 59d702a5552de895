import sqlite3
from contextlib import closing

from celery import shared_task
from django.conf import settings

from triage.data import retention
from triage.models import Project


@shared_task(name="site.drop_old_logs")
def drop_old_logs() -> None:
    for project in Project.objects.exclude(keep_logs_days=None):
        retention.drop_old_logs(project)


@shared_task(name="site.clear_delivered_messages")
def clear_delivered_messages() -> None:
    """The SQLite broker only hides a message that it has delivered, so its file would grow for ever."""
    if settings.REDIS_URL:
        return
    path = settings.CELERY_BROKER_URL.removeprefix("sqla+sqlite:///")
    with closing(sqlite3.connect(path, timeout=30)) as broker, broker:
        broker.execute("DELETE FROM kombu_message WHERE NOT visible")
