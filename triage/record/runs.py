"""Stores a run's own row, and keeps it in the right night."""

from datetime import date, datetime

from django.utils import timezone

from triage.models import Delivery, Night, Project, Run, Staleness, Variant
from triage.record.identity import IncomingRun
from triage.record.text import web_link
from triage.reported import ReportedRun


def store_run(
    project: Project, variant: Variant, origin: str, arrival: IncomingRun
) -> tuple[Run, dict[Delivery, ReportedRun]]:
    """The run, and those of the arrival's parts that it did not have yet."""
    identity = {"project": project, "variant": variant, "origin": origin, "ci_id": arrival.ci_id}
    run = Run.objects.filter(**identity).first()
    seen = set(run.deliveries.values_list("digest", flat=True)) if run else set()
    parts = {digest: part for digest, part in arrival.parts.items() if digest not in seen}
    if run and not parts:
        return run, {}

    run = run or Run(**identity, started_at=timezone.now(), start_assumed=True)
    # The earliest start wins, so a re-run keeps the first attempt's whichever arrives first.
    start = arrival.given_start or _earliest(*(part.started_at or part.queued_at for part in parts.values()))
    if start and (run.start_assumed or start < run.started_at):
        run.started_at, run.start_assumed = start, False
    run.queued_at = _earliest(run.queued_at, *(part.queued_at for part in parts.values()))
    run.label = run.label or arrival.first("label")
    run.commit = run.commit or arrival.first("commit")
    run.build_key = run.build_key or arrival.first("build_key")
    run.url = run.url or web_link(arrival.first("url"))
    run.log_url = run.log_url or web_link(arrival.first("log_url"))
    save_in_its_night(project, run)

    return run, {
        run.deliveries.create(digest=digest, ci_attempt=part.ci_attempt, started_at=part.started_at): part
        for digest, part in parts.items()
    }


def night_of_run(project: Project, run: Run) -> date:
    return project.night_of(min(run.queued_at or run.started_at, run.started_at))


def save_in_its_night(project: Project, run: Run) -> None:
    night = night_of_run(project, run)
    if run.pk and run.night != night:
        mark_changed(run, run.night)
        run.results.update(night=night)
        run.failures.update(night=night)
    run.night = night
    run.save()
    mark_changed(run, night)


def mark_changed(run: Run, night: date) -> None:
    if not Night.objects.filter(variant=run.variant_id, date=night).update(staleness=Staleness.RESULTS):
        Night.objects.create(project_id=run.project_id, variant_id=run.variant_id, date=night)


def _earliest(*moments: datetime | None) -> datetime | None:
    return min(filter(None, moments), default=None)
