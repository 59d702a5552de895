"""Sets up the SQLite broker, which Celery cannot do safely from two processes at once."""

import fcntl

from django.conf import settings

from triage.site.celery import app


def create_queue() -> None:
    """Otherwise a worker and a scheduler that start together both create the tables, and one fails."""
    if settings.REDIS_URL:
        return
    with (settings.TRIAGE_HOME / "broker.lock").open("w") as lock, app.connection_for_write() as broker:
        fcntl.flock(lock, fcntl.LOCK_EX)
        channel = broker.default_channel
        channel.queue_declare(app.conf.task_default_queue)
        channel.session.close()
        channel.session.bind.dispose()  # a worker's forked children must not share a connection
