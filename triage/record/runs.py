"""Stores runs' own rows, and keeps each in the right night."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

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

# A nightly can take most of a day. Files that are further apart than this are hardly one run.
LONGEST_RUN = timedelta(hours=20)


@dataclass
class StoredRun:
    run: Run
    earlier_deliveries: list[Delivery]
    new_parts: list[tuple[Delivery, ReportedRun]]
    gained_attributes: bool = False  # only for a run with no new part
    former_night: date | None = None  # if its start was corrected
    is_new: bool = False


def store_runs(
    project: Project,
    origin: str,
    arrivals: Sequence[IncomingRun],
    catalogue: Catalogue,
    writer: AttributeWriter,
) -> list[StoredRun]:
    """Works in bulk, as a history may have a hundred runs for every night. Call `mark_new` afterwards."""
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
            id_assumed=arrival.id_assumed,
            started_at=timezone.now(),
            start_assumed=True,
        )
        stored.append(_add_parts(project, run, arrival, writer))

    Run.objects.bulk_create(each.run for each in stored if not each.run.pk)
    Delivery.objects.bulk_create(delivery for each in stored for delivery, _ in each.new_parts)
    return stored


def mark_new(runs: Iterable[Run]) -> None:
    by_night = defaultdict(list)
    for run in runs:
        by_night[run.variant_id, run.night].append(run)
    for of_a_night in by_night.values():
        _mark_added(of_a_night)


def _add_parts(project: Project, run: Run, arrival: IncomingRun, writer: AttributeWriter) -> StoredRun:
    earlier = list(run.deliveries.all()) if run.pk else []
    night = run.night if run.pk else None
    corrected = bool(earlier) and not run.origin and _take_corrected_dates(project, run, earlier, arrival)
    seen = {delivery.digest for delivery in earlier}
    parts = {digest: part for digest, part in arrival.parts.items() if digest not in seen}
    commit = arrival.first("commit") or arrival.given_commit
    if not parts:
        described = describe(run, arrival.attributes, commit, writer)
        return StoredRun(run, earlier, [], described, night if corrected else None)

    # The earliest start wins, so a re-run is dated by its first attempt, in any order of arrival.
    start = _earliest(*map(arrival.start_of, parts.values()))
    if start and (run.start_assumed or start < run.started_at):
        run.started_at, run.start_assumed = start, False
    run.queued_at = _earliest(run.queued_at, *(part.queued_at for part in parts.values()))
    run.label = run.label or arrival.first("label")
    run.commit = run.commit or commit
    writer.add(run, arrival.attributes)
    run.build_key = run.build_key or arrival.first("build_key")
    run.url = run.url or web_link(arrival.first("url"))
    run.log_url = run.log_url or web_link(arrival.first("log_url"))
    if run.pk and run.night == _night_of(project, run):
        run.save()
        _mark_added([run])
    elif run.pk:
        _save_in_its_night(project, run)
    else:
        run.night = _night_of(project, run)

    new_parts = [(_delivery(run, digest, arrival), part) for digest, part in parts.items()]
    return StoredRun(run, earlier, new_parts, is_new=not run.pk)


def _delivery(run: Run, digest: str, arrival: IncomingRun) -> Delivery:
    part = arrival.parts[digest]
    return Delivery(
        run=run,
        digest=digest,
        contents=arrival.contents[digest],
        ci_attempt=part.ci_attempt,
        started_at=part.started_at,
        run_start=arrival.start_of(part),
    )


def _take_corrected_dates(project: Project, run: Run, earlier: list[Delivery], arrival: IncomingRun) -> bool:
    """Results that the run already has, sent again with another date, move it. Returns whether they did."""
    others = {each.digest: each for each in earlier}
    matches = {digest: others.pop(digest) for digest in arrival.parts if digest in others}
    for digest, part in arrival.parts.items():
        if digest not in matches:
            same = next(
                (each for each in others.values() if _is_redated(each, part, arrival.contents[digest])), None
            )
            if same is None:
                return False  # a shard or a re-run, which keeps the run's start
            matches[digest] = others.pop(same.digest)
    redated = [
        (delivery, _delivery(run, digest, arrival))
        for digest, delivery in matches.items()
        if digest != delivery.digest or arrival.given_start not in (None, start_given_by(delivery))
    ]
    for delivery, now in redated:
        delivery.digest, delivery.started_at, delivery.run_start = now.digest, now.started_at, now.run_start
        delivery.save()
    start = _earliest(*(now.run_start for _, now in redated))
    if start is None:
        return False
    # A shard that began shortly before still gives the start. One that is far off has the same mistake.
    start = min(each for each in map(start_given_by, earlier) if each and each >= start - LONGEST_RUN)
    if start == run.started_at and not run.start_assumed:
        return False
    queued = None if arrival.given_start else _earliest(*(part.queued_at for part in arrival.parts.values()))
    set_start(project, run, start, queued)
    return True


def _is_redated(delivery: Delivery, part: ReportedRun, contents: str) -> bool:
    """The same results within a day are taken for a re-run that ended alike."""
    if (delivery.contents, delivery.ci_attempt) != (contents, part.ci_attempt) or not part.started_at:
        return False
    return delivery.started_at is None or abs(part.started_at - delivery.started_at) > LONGEST_RUN


def start_given_by(delivery: Delivery) -> datetime | None:
    return delivery.run_start or delivery.started_at  # the first release kept only the second


def set_start(project: Project, run: Run, start: datetime, queued_at: datetime | None = None) -> None:
    run.started_at, run.start_assumed, run.queued_at = start, False, queued_at
    _save_in_its_night(project, run)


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
    return project.night_of(run.dated_at)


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
    rows = Night.objects.filter(variant=run.variant_id, date=night)
    if not rows.update(staleness=Staleness.RESULTS, added_runs=None):
        Night.objects.create(project_id=run.project_id, variant_id=run.variant_id, date=night)


def _mark_added(runs: Sequence[Run]) -> None:
    """For runs of one variant and night that only bring results."""
    run = runs[0]
    night = Night.objects.filter(variant=run.variant_id, date=run.night).first()
    if night is None or (night.staleness and night.added_runs is None):
        mark_changed(run, run.night)
    else:
        night.staleness = Staleness.RESULTS
        night.added_runs = sorted({*(night.added_runs or ()), *(each.pk for each in runs)})
        night.save(update_fields=["staleness", "added_runs"])


def _earliest(*moments: datetime | None) -> datetime | None:
    return min(filter(None, moments), default=None)
