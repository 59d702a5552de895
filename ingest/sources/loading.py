"""Reads one build and stores it. Doing that twice stores nothing twice."""

from ingest.models import Source, SourceBuild
from ingest.servers import Server
from ingest.servers.contract import ResultsGone, StillRunning
from ingest.servers.rereading import whats_new
from ingest.sources.connection import build_of, server_of
from ingest.sources.debug_logs import log_url_of
from ingest.sources.errors import as_remote_errors, next_attempt, note_error
from ingest.sources.stored_builds import origin_for
from ingest.sources.variants import move_runs, variant_name
from triage.lib.errors import FinalError, RemoteError
from triage.record import Receipt, record
from triage.record.text import storable

State = SourceBuild.State


def load(row: SourceBuild, server: Server | None = None) -> Receipt:
    """Stores the build's results. An error is saved on the build and its source, and then raised."""
    # If a poll has seen a re-run meanwhile, the row stays as that poll left it.
    unchanged = SourceBuild.objects.filter(pk=row.pk, revision=row.revision, state=State.WAITING)
    try:
        with as_remote_errors(row.source):
            server = server or server_of(row.source)
            receipt = _store(row, server)
    except StillRunning:
        unchanged.update(state=State.RUNNING, error="")  # the next poll makes it wait again
        return Receipt()
    except ResultsGone as gone:
        receipt = Receipt(warnings=[str(gone)])
    except RemoteError as error:
        signed_out = error.status == 401 or server is None  # a bad or missing token affects the whole source
        unchanged.update(
            state=State.FAILED if isinstance(error, FinalError) and not signed_out else State.WAITING,
            error=storable(str(error)),
            next_attempt_at=next_attempt(error, row.tries),
        )
        note_error(row.source, error, f"{row.label}: {error}", stop=signed_out)
        raise
    unchanged.update(state=State.LOADED, error="", warnings=storable("\n".join(receipt.warnings)))
    return receipt


def _store(row: SourceBuild, server: Server) -> Receipt:
    source, build = row.source, build_of(row)
    variant = source.variant.name
    runs, already_read = whats_new(server.read(build), row.already_read)
    for run in runs:
        run.variant = variant_name(variant, run.variant)
        run.log_url = log_url_of(source, build)
    receipt = record(source.project, runs, origin=origin_for(row, build, server)) if runs else Receipt()
    # Saved after the results, so that the build is read again if the worker dies in between.
    run_pks = sorted({*row.run_pks, *(run.pk for run in receipt.runs)})
    with source.project.locked():
        SourceBuild.objects.filter(pk=row.pk).update(already_read=already_read, run_pks=run_pks)
        if edited := Source.objects.filter(pk=source.pk).exclude(variant=source.variant_id).first():
            move_runs(edited, receipt.runs, variant)
    return receipt
