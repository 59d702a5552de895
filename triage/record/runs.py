"""Stores runs' own rows, and keeps each in the right night."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from django.utils import timezone

from triage.models import Delivery, Night, Project, Run, Staleness
from triage.models.bulk import in_batches, update_rows
from triage.models.locks import require_lock
from triage.record.attributes import AttributeWriter
from triage.record.catalogue import Catalogue
from triage.record.identity import IncomingRun
from triage.record.text import web_link
from triage.reported import ReportedRun
from triage.reported.attributes import Attributes


@dataclass
class StoredRun:
    run: Run
    earlier_deliveries: list[Delivery]
    new_parts: list[tuple[Delivery, ReportedRun]]
    gained_attributes: bool = False  # only for a run with no new part


def store_runs(
    project: Project,
    origin: str,
    arrivals: Sequence[IncomingRun],
    catalogue: Catalogue,
    writer: AttributeWriter,
) -> list[StoredRun]:
    """Works in bulk, as a history may have a hundred runs for every night."""
    known = {
        (run.variant_id, run.ci_id): run
        for ids in in_batches({arrival.ci_id for arrival in arrivals})
        for run in project.runs.filter(origin=origin, ci_id__in=ids).prefetch_related("deliveries")
    }
    stored = []
    for arrival in arrivals:
        variant = catalogue.variant(arrival.variant)
        run = known.get((variant.pk, arrival.ci_id)) or Run(
            project=project,
            variant=variant,
            origin=origin,
            ci_id=arrival.ci_id,
            started_at=timezone.now(),
            start_assumed=True,
        )
        stored.append(_add_parts(project, run, arrival, writer))

    new_runs = Run.objects.bulk_create(each.run for each in stored if not each.run.pk)
    Delivery.objects.bulk_create(delivery for each in stored for delivery, _ in each.new_parts)
    for run in {(run.variant_id, run.night): run for run in new_runs}.values():
        mark_changed(run, run.night)
    return stored


def _add_parts(project: Project, run: Run, arrival: IncomingRun, writer: AttributeWriter) -> StoredRun:
    earlier = list(run.deliveries.all()) if run.pk else []
    seen = {delivery.digest for delivery in earlier}
    parts = {digest: part for digest, part in arrival.parts.items() if digest not in seen}
    commit = arrival.first("commit") or arrival.given_commit
    if not parts:
        return StoredRun(run, earlier, [], describe(run, arrival.attributes, commit, writer))

    # The earliest start wins, so a re-run is dated by its first attempt, in any order of arrival.
    start = arrival.given_start or _earliest(*(part.started_at or part.queued_at for part in parts.values()))
    if start and (run.start_assumed or start < run.started_at):
        run.started_at, run.start_assumed = start, False
    run.queued_at = _earliest(run.queued_at, *(part.queued_at for part in parts.values()))
    run.label = run.label or arrival.first("label")
    run.commit = run.commit or commit
    writer.add(run, arrival.attributes)
    run.build_key = run.build_key or arrival.first("build_key")
    run.url = run.url or web_link(arrival.first("url"))
    run.log_url = run.log_url or web_link(arrival.first("log_url"))
    if run.pk:
        _save_in_its_night(project, run)
    else:
        run.night = _night_of(project, run)

    new_parts = [
        (Delivery(run=run, digest=digest, ci_attempt=part.ci_attempt, started_at=part.started_at), part)
        for digest, part in parts.items()
    ]
    return StoredRun(run, earlier, new_parts)


def describe(run: Run, attributes: Attributes, commit: str, writer: AttributeWriter) -> bool:
    """Adds attributes and a missing commit to a stored run. Returns whether it changed."""
    changed = writer.add(run, attributes)
    if commit and not run.commit:
        run.commit, changed = commit, True
        mark_changed(run, run.night)  # verdicts' reasons name commits
    if changed:
        run.save(update_fields=["attributes", "commit"])
    return changed


def recut_nights(project: Project) -> None:
    """Puts each run in the night that the project's time zone and cut-over hour now give it."""
    with project.locked():
        for run in project.runs.all():
            if run.night != _night_of(project, run):
                _save_in_its_night(project, run)
        project.nights.mark(Staleness.RESULTS)


def set_log_links(project: Project, urls_by_run: Mapping[int, str]) -> None:
    with project.locked():
        update_rows(Run, ["log_url"], [(url, run_id) for run_id, url in urls_by_run.items()])


def _night_of(project: Project, run: Run) -> date:
    return project.night_of(min(run.queued_at or run.started_at, run.started_at))


def _save_in_its_night(project: Project, run: Run) -> None:
    night = _night_of(project, run)
    if run.night != night:
        mark_changed(run, run.night)
        run.results.update(night=night)
        run.failures.update(night=night)
    run.night = night
    run.save()
    mark_changed(run, night)


def mark_changed(run: Run, night: date) -> None:
    require_lock(run.project_id)
    if not Night.objects.filter(variant=run.variant_id, date=night).update(staleness=Staleness.RESULTS):
        Night.objects.create(project_id=run.project_id, variant_id=run.variant_id, date=night)


def _earliest(*moments: datetime | None) -> datetime | None:
    return min(filter(None, moments), default=None)
