"""Replays the nights from the earliest change on, to find their outages, their events and each verdict."""

from collections.abc import Iterable, Mapping
from datetime import date, timedelta

from triage.derive import checkpoints
from triage.derive.changes import PendingChanges
from triage.derive.events import EventWriter
from triage.derive.night_reader import NightReader
from triage.derive.outages import assign_failures, recount_outages
from triage.derive.series_results import results_by_series
from triage.models import Project, Series
from triage.models.bulk import in_batches, update_rows
from triage.reported.outcomes import FAILING
from triage.stats.reasons import reason_for
from triage.stats.stopping import Commits, Trial, commits_at_stop
from triage.stats.verdicts import Assessment, Verdict, assessments

COLUMNS = ("verdict", "since", "reason", "last_good_run_id", "first_bad_run_id")
WITHOUT_RESULTS = (Verdict.INACTIVE.value, None, "Inactive: it has no results so far.", None, None)

AROUND_RECOVERY = timedelta(weeks=8)  # enough for seven passes of a weekly suite

StoredVerdict = tuple[str, date | None, str, int | None, int | None]


def refresh_outages_and_verdicts(project: Project, changes: PendingChanges) -> None:
    """One step, because finding an outage needs the tests' history, and that history leaves outages out."""
    history, resumed_after = checkpoints.resume_before(project, min(changes.nights))
    replayed = project.nights.filter(date__gt=resumed_after, date__lte=project.counted_until)
    nights = sorted(set(replayed.values_list("date", flat=True)))
    project.failures.filter(night__gt=project.counted_until).exclude(outage=None).update(outage=None)
    to_keep = checkpoints.thin_out(project, nights)
    reader = NightReader(project)
    events = EventWriter(project, history, after=resumed_after)
    for night in nights:
        stored = reader.read(night)
        outages = history.add_night(stored.results)
        if assign_failures(project, stored, outages.owners):
            changes.nights.add(night)
            changes.added_runs = None  # an outage reaches other runs too
        events.write(night, outages)
        if night in to_keep:
            checkpoints.save(project, night, history)
    recount_outages(project, after=resumed_after)
    _store_verdicts(project, assessments(history))


def _store_verdicts(project: Project, found: Mapping[int, Assessment]) -> None:
    commits = _commits_around_changes(project, found.values())
    stops = _commits_at_recovery(found, commits, project.counted_until)
    altered = []
    for pk, *stored in project.series.values_list("pk", *COLUMNS):
        row = _columns(found[pk], commits, stops.get(pk)) if pk in found else WITHOUT_RESULTS
        if row != tuple(stored):
            altered.append((*row, pk))
    update_rows(Series, COLUMNS, altered)


def _columns(assessment: Assessment, commits: Mapping[int, str], stop: Commits | None) -> StoredVerdict:
    good, bad = (assessment.run_before, assessment.first_run) if assessment.got_worse else (None, None)
    return assessment.verdict.value, assessment.since, reason_for(assessment, commits, stop), good, bad


def _commits_around_changes(project: Project, found: Iterable[Assessment]) -> dict[int, str]:
    changed = (assessment for assessment in found if assessment.verdict != Verdict.HEALTHY)
    run_ids = {run for assessment in changed for run in (assessment.run_before, assessment.first_run)}
    return {
        pk: commit
        for ids in in_batches(run_ids)
        for pk, commit in project.runs.filter(pk__in=ids).values_list("pk", "commit")
    }


def _commits_at_recovery(
    found: Mapping[int, Assessment], commits: Mapping[int, str], until: date
) -> dict[int, Commits]:
    """Only tests whose last failure and first pass share a commit need a closer look."""
    spans = {
        pk: (each.since - AROUND_RECOVERY, min(each.since + AROUND_RECOVERY, until))
        for pk, each in found.items()
        if each.verdict == Verdict.RECOVERED
        and Commits(commits.get(each.run_before, ""), commits.get(each.first_run, "")).are_same
    }
    stops = {}
    for pk, results in results_by_series(spans).items():
        trials = [
            Trial(night, pk, outcome in FAILING, outcome not in FAILING, commit)
            for night, outcome, commit, _, outage in results
            if not outage
        ]
        failed_on = [trial.night for trial in trials if trial.failed and trial.night <= found[pk].since]
        stops[pk] = commits_at_stop(trials, max(failed_on, default=date.min))
    return stops
