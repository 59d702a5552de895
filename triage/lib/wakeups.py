"""Messages are only wake-ups: the work itself is a row, and beat finds any whose message was lost."""

import logging
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils.module_loading import import_string

logger = logging.getLogger(__name__)


def wake(task_name: str, *args: Any) -> None:
    """Queues a task once the present transaction commits. A broker that is down is no error."""

    def send() -> None:
        # Loaded only now: most commands queue nothing, and start sooner without Celery.
        app = import_string(settings.TASK_QUEUE)
        try:
            app.send_task(task_name, args, retry=False, ignore_result=True)
        except Exception as error:  # each broker raises its own kinds
            logger.warning("%s will wait for the scheduler: the broker is unreachable (%s)", task_name, error)

    transaction.on_commit(send)
