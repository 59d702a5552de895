"""Lists a source's builds, and keeps a row for each one that counts."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Min
from django.utils import timezone

from ingest.models import Source, SourceBuild
from ingest.servers import Build, Server
from ingest.sources.connection import WORKER_PATIENCE, listing_of, server_of
from ingest.sources.errors import as_remote_errors, next_attempt, note_error
from ingest.sources.left_out import NOT_AT_THIS_URL, note_left_out, unlisted_builds, why_none_counts
from triage.lib.errors import FinalError, RemoteError
from triage.models.bulk import in_batches
from triage.record.text import storable, web_link

State = SourceBuild.State

BETWEEN_POLLS = timedelta(minutes=5)
BETWEEN_SWEEPS = timedelta(days=1)
SWEEP_LOOKS_BACK = timedelta(days=35)
LISTED_FIELDS = ["label", "url", "queued_at", "revision", "listing", "state", "next_attempt_at", "tries"]


def poll(source: Source, patience: float = WORKER_PATIENCE) -> None:
    """Lists the source's builds and saves them. An error is saved on the source, and then raised."""
    began = timezone.now()
    sweep = source.swept_at is None or source.swept_at < began - BETWEEN_SWEEPS
    try:
        with as_remote_errors(source):
            server = server_of(source, patience)
            start = _start_of_listing(source, server, sweep)
            builds = server.list_builds(start)
            unlisted = [] if source.listed_through else unlisted_builds(source, server, builds)
            _store(source, builds, unlisted, start, began if sweep else None)
    except RemoteError as error:
        tries = max(source.tries, 1)
        source.unless_edited().update(tries=tries, next_attempt_at=next_attempt(error, tries))
        note_error(source, error, str(error), stop=isinstance(error, FinalError))
        raise


def poll_afresh(source: Source, whole: bool = False) -> None:
    """Makes a poll due now that looks back SWEEP_LOOKS_BACK, or with `whole`, to the source's first day."""
    Source.objects.filter(pk=source.pk).update(
        next_attempt_at=timezone.now(), swept_at=None, tries=0, **({"listed_through": None} if whole else {})
    )
    source.refresh_from_db()


def retry_builds(source: Source) -> int:
    """Makes every build that failed to load due now."""
    return source.builds.failed().update(state=State.WAITING, next_attempt_at=timezone.now())


def _start_of_listing(source: Source, server: Server, sweep: bool) -> datetime:
    """Listings overlap, as a build can finish, or be re-run, long after later ones have."""
    if source.listed_through is None:
        return source.start
    start = source.listed_through - max(server.looks_back, SWEEP_LOOKS_BACK if sweep else timedelta())
    running = source.builds.filter(state=State.RUNNING).aggregate(oldest=Min("queued_at"))["oldest"]
    return max(source.start, min(start, running or start))


@transaction.atomic
def _store(
    source: Source, builds: list[Build], unlisted: list[Build], start: datetime, swept_at: datetime | None
) -> None:
    now = timezone.now()
    current = source.unless_edited().select_for_update(no_key=True).first()
    if current is None:
        return  # this listing is out of date
    wanted = {
        storable(build.id): build
        for build in builds
        if not build.left_out and build.started_at >= source.start
    }
    known = {
        row.ci_id: row
        for ids in in_batches(wanted)
        for row in source.builds.filter(ci_id__in=ids).defer("listing", "already_read")
    }
    for key in [key for key, row in known.items() if _is_another_build(row, wanted[key])]:
        known.pop(key).delete()
    rows = [_listed(known.get(key) or SourceBuild(source=source, ci_id=key), wanted[key]) for key in wanted]
    changed = [row for row in rows if row]
    SourceBuild.objects.bulk_update([row for row in changed if row.pk], LISTED_FIELDS, batch_size=200)
    SourceBuild.objects.bulk_create([row for row in changed if not row.pk])
    _drop_unwanted(source, {storable(build.id) for build in builds}, set(wanted), start)
    note_left_out(source, [*builds, *unlisted], wanted)
    if swept_at or current.stopped:
        retry_builds(source)
    if builds or not source.listed_through:
        current.why_no_builds = "" if wanted else why_none_counts(source, [*builds, *unlisted])

    newest = [min(build.queued_at, now) for build in builds[:1]]
    current.listed_through = max(filter(None, [source.listed_through, *newest]), default=source.start)
    current.swept_at = swept_at or current.swept_at
    current.polled_at = now
    if current.swept_at:  # or else somebody asked for a fresh poll during this one
        current.next_attempt_at = now + BETWEEN_POLLS
    current.tries, current.stopped = 0, False
    current.save()


def _is_another_build(row: SourceBuild, build: Build) -> bool:
    """The source's new URL may lead to another server, which uses the same ids."""
    return row.left_out == NOT_AT_THIS_URL and row.queued_at != build.queued_at


def _listed(row: SourceBuild, build: Build) -> SourceBuild | None:
    """The row as it should now be, or None if it already is."""
    if row.state == State.REMOVED:
        return None
    if row.pk and row.revision == build.revision and (row.state == State.RUNNING) == build.running:
        return None
    row.label, row.url, row.queued_at = storable(build.label), web_link(build.url), build.queued_at
    row.revision, row.listing = build.revision, listing_of(build)
    row.state = State.RUNNING if build.running else State.WAITING
    row.next_attempt_at, row.tries = timezone.now(), 0
    return row


def _drop_unwanted(source: Source, listed: set[str], wanted: set[str], start: datetime) -> None:
    """Forgets builds that turned out not to count, or that were deleted before they could be read.

    A waiting build that is merely absent stays, since a page can shift while it is being listed.
    """
    whole = source.listed_through is None
    rows = source.builds.unsettled()
    unwanted = [
        pk
        for pk, ci_id, state, queued_at in rows.values_list("pk", "ci_id", "state", "queued_at")
        if ci_id not in wanted
        and (whole or ci_id in listed or (state != State.WAITING and queued_at >= start))
    ]
    for batch in in_batches(unwanted):
        rows.filter(pk__in=batch, already_read={}).delete()
        rows.filter(pk__in=batch).update(state=State.LOADED, error="")
