"""Scraping with no worker, for somebody who is waiting."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from django.utils import timezone

from ingest.models import Source, SourceBuild
from ingest.sources.connection import server_of
from ingest.sources.health import Health, quiet_end
from ingest.sources.loading import load
from ingest.sources.polling import poll, poll_afresh
from triage.lib.errors import RemoteError, TemporaryError
from triage.lib.progress import Progress
from triage.lib.wording import counted

PATIENCE = 45  # seconds, for one request
ROUNDS = 3
BETWEEN_ROUNDS = 2
LONGEST_WAIT = 100  # for one build or listing; what takes longer is left for the next scrape
FAILURES_IN_A_ROW = 8  # after this many, assume that the server is down

T = TypeVar("T")


@dataclass
class Scraped:
    builds: int = 0
    results: int = 0
    running: int = 0
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def scrape(source: Source, progress: Progress) -> Scraped:
    """Takes no lease, so that nobody waits for a worker's. Storing a build twice is harmless."""
    scraped = Scraped()
    try:
        _wait_out_rate_limit(source)
        poll_afresh(source)
        in_rounds(partial(poll, source, PATIENCE))
        _load_waiting(source, scraped, progress)
    except RemoteError as error:
        scraped.errors.append(str(error))
    if not scraped.errors:
        scraped.warnings += _doubts_about(source)
    scraped.running = source.builds.filter(state=SourceBuild.State.RUNNING).count()
    return scraped


def in_rounds(work: Callable[[], T]) -> T:
    """Calls `work`, and retries it a few times after a temporary error."""
    limit = time.monotonic() + LONGEST_WAIT
    for _ in range(ROUNDS - 1):
        try:
            return work()
        except TemporaryError as error:
            wait = max(BETWEEN_ROUNDS, error.retry_after or 0)
            if time.monotonic() + wait > limit:
                raise
            time.sleep(wait)
    return work()


def _load_waiting(source: Source, scraped: Scraped, progress: Progress) -> None:
    server = server_of(source, PATIENCE)
    # Builds that have failed before go last, so that they never keep others from their turn.
    rows = list(source.builds.filter(state=SourceBuild.State.WAITING).order_by("error", "-queued_at"))
    in_a_row = 0
    for done, row in enumerate(rows, start=1):
        try:
            receipt = in_rounds(partial(load, row, server))
        except RemoteError as error:
            scraped.errors.append(f"{row.label}: {error}")
            in_a_row += isinstance(error, TemporaryError)
            if in_a_row >= FAILURES_IN_A_ROW or error.status == 401:
                return
            _wait_out_rate_limit(source)
        else:
            in_a_row = 0
            scraped.builds += bool(receipt.runs)
            scraped.results += receipt.results
            scraped.warnings += [f"{row.label}: {warning}" for warning in receipt.warnings]
        progress("Loading builds", done, len(rows))


def _doubts_about(source: Source) -> list[str]:
    """What the sources page would say about a source that was scraped without an error."""
    source.refresh_from_db()
    health = Health(source)
    return [
        *([health.trouble.detail] if health.trouble else []),
        *(
            f"The results of {counted(count, 'build')} that it now leaves out ({reason}) are still stored. "
            "The sources page can remove them."
            for reason, count in health.left_out
        ),
    ]


def _wait_out_rate_limit(source: Source) -> None:
    source.refresh_from_db(fields=["quiet_until"])
    wait = (source.quiet_until - timezone.now()).total_seconds()
    if wait > LONGEST_WAIT:
        raise TemporaryError(f"The server's rate limit lasts until {quiet_end(source)}.")
    if wait > 0:
        time.sleep(wait)
