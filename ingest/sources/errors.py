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
# Even a final error is tried again, as the token or the server may have been fixed.
AFTER_FINAL_ERROR = timedelta(minutes=10)
LONGEST_AFTER_FINAL_ERROR = timedelta(hours=6)

logger = logging.getLogger(__name__)


def next_attempt(error: RemoteError, tries: int) -> datetime:
    if isinstance(error, TemporaryError):
        wait = max(backoff(tries, FIRST_WAIT), timedelta(seconds=wait_asked_for(error)))
    elif error.status:  # being refused again costs one request
        wait = AFTER_FINAL_ERROR
    else:
        wait = backoff(tries, AFTER_FINAL_ERROR, LONGEST_AFTER_FINAL_ERROR)
    return timezone.now() + wait


def wait_asked_for(error: RemoteError) -> float:
    return min(error.retry_after or 0, LONGEST_RETRY_AFTER) if isinstance(error, TemporaryError) else 0


def note_error(source: Source, error: RemoteError, message: str, stop: bool) -> None:
    row = source.unless_edited()
    row.update(error=storable(message), error_at=timezone.now())
    if stop:
        row.update(stopped=True, next_attempt_at=next_attempt(error, source.tries))
    keep_quiet(source, wait_asked_for(error))


def keep_quiet(source: Source, seconds: float) -> None:
    until = timezone.now() + timedelta(seconds=seconds)
    Source.objects.filter(pk=source.pk, quiet_until__lt=until).update(quiet_until=until)


@contextmanager
def as_remote_errors(source: Source) -> Iterator[None]:
    """Turns any exception into a RemoteError, which is saved on its build or source and stops no other."""
    try:
        yield
    except RemoteError as error:
        if isinstance(error, FinalError) and error.status in (401, 403):
            raise FinalError(f"{error} {_where_the_token_is(source)}", error.status) from error
        raise
    except BadInput as error:
        raise FinalError(str(error)) from error
    except OperationalError as error:
        raise TemporaryError(f"The database could not be used: {error}") from error
    except Exception as error:
        logger.exception("Scraping failed unexpectedly")
        raise FinalError(f"Unexpected {type(error).__name__}. The site's log has the details.") from error


def _where_the_token_is(source: Source) -> str:
    if not source.token_env:
        return "No token was sent, as the source names no token variable."
    return f"The token comes from the variable {source.token_env}. After changing it, restart Flake Triage."
