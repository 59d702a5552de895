"""What an error means for a source: when to try again, and whether to leave its server alone until then."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db import OperationalError
from django.utils import timezone

from ingest.models import Source
from triage.lib.errors import BadInput, FinalError, RemoteError, TemporaryError
from triage.models.jobs import backoff
from triage.record.text import storable

FIRST_WAIT = timedelta(seconds=5)
LONGEST_RETRY_AFTER = 24 * 3600
# Even a permanent error is retried now and then, as the server may have been fixed.
AFTER_FINAL_ERROR = timedelta(hours=6)

logger = logging.getLogger(__name__)


def next_attempt(error: RemoteError, tries: int) -> datetime:
    if not isinstance(error, TemporaryError):
        return timezone.now() + AFTER_FINAL_ERROR
    return timezone.now() + max(backoff(tries, FIRST_WAIT), timedelta(seconds=wait_asked_for(error)))


def wait_asked_for(error: RemoteError) -> float:
    return min(error.retry_after or 0, LONGEST_RETRY_AFTER) if isinstance(error, TemporaryError) else 0


def note_error(source: Source, error: RemoteError, message: str, stop: bool) -> None:
    now, row = timezone.now(), Source.objects.filter(pk=source.pk)
    row.update(error=storable(message), error_at=now)
    if stop:
        row.update(stopped=True, next_attempt_at=now + AFTER_FINAL_ERROR)
    keep_quiet(source, wait_asked_for(error))


def keep_quiet(source: Source, seconds: float) -> None:
    until = timezone.now() + timedelta(seconds=seconds)
    Source.objects.filter(pk=source.pk, quiet_until__lt=until).update(quiet_until=until)


@contextmanager
def as_remote_errors() -> Iterator[None]:
    """Turns any exception into a RemoteError, which is saved on its build or source and stops no other."""
    try:
        yield
    except RemoteError:
        raise
    except BadInput as error:
        raise FinalError(str(error)) from error
    except OperationalError as error:
        raise TemporaryError(f"The database could not be used: {error}") from error
    except Exception as error:
        logger.exception("Scraping failed unexpectedly")
        raise FinalError(f"Unexpected {type(error).__name__}. The site's log has the details.") from error
