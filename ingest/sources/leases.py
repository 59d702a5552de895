"""A worker holds a row only for as long as it keeps saying so, so a killed one's work is soon taken up."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db import DatabaseError, connection
from django.db.models import F, QuerySet
from django.utils import timezone

LEASE = timedelta(seconds=30)

logger = logging.getLogger(__name__)


@contextmanager
def lease(due: QuerySet[Any], pk: int) -> Iterator[bool]:
    """Whether this worker got the row. The try is counted first, as the work may be what kills it."""
    now = timezone.now()
    if not due.filter(pk=pk, leased_until__lte=now).update(leased_until=now + LEASE, tries=F("tries") + 1):
        yield False
        return
    row, done = due.model.objects.filter(pk=pk), threading.Event()
    renewer = threading.Thread(target=_renew, args=(row, done), daemon=True)
    renewer.start()
    try:
        yield True
    finally:
        done.set()
        renewer.join()
        row.update(leased_until=timezone.now())


def _renew(row: QuerySet[Any], done: threading.Event) -> None:
    while not done.wait(LEASE.total_seconds() / 3):
        try:
            row.update(leased_until=timezone.now() + LEASE)
        except DatabaseError as error:
            logger.warning("A lease was not renewed, so the work may be repeated: %s", error)
        finally:
            connection.close()
