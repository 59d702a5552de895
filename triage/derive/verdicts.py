"""Replays the nights from the earliest change on, to find their outages, their events and each verdict."""

from collections.abc import Iterable, Mapping
from datetime import date, timedelta

from triage.derive.changes import PendingChanges
from triage.derive.checkpoints import CheckpointPlan
from triage.derive.events import EventPlan
from triage.derive.night_reader import NightReader
from triage.derive.outages import assign_failures, recount_outages
from triage.derive.series_results import results_by_series
from triage.models import Failure, Project, Series
from triage.models.bulk import in_batches, update_rows
from triage.reported.outcomes import FAILING
from triage.stats.outages import OpenOutage
from triage.stats.reasons import reason_for
from triage.stats.stopping import Commits, Trial, commits_at_stop
from triage.stats.verdicts import Assessment, Verdict, assessments

COLUMNS = ("verdict", "since", "reason", "last_good_run_id", "first_bad_run_id")
WITHOUT_RESULTS = (Verdict.INACTIVE.value, None, "Inactive: it has no results so far.", None, None)

AROUND_RECOVERY = timedelta(weeks=8)  # enough for seven passes of a weekly suite

StoredVerdict = tuple[str, date | None, str, int | None, int | None]


class Replay:
    """One step, because finding an outage needs the tests' history, and that history leaves outages out."""

    def __init__(self, project: Project, changes: PendingChanges, categories: Mapping[int, str]) -> None:
        """`categories` are those of the failures that are not saved yet, by result id."""
        self._project, self._changes = project, changes
        self._checkpoints = CheckpointPlan(project, min(changes.nights))
        self._after = self._checkpoints.resumed_after
        runs = project.runs.filter(night__gt=self._after, night__lte=project.counted_until)
        nights = list(runs.order_by("night").values_list("night", flat=True).distinct())
        history, reader = self._checkpoints.resume(nights), NightReader(project, categories)
        self._events = EventPlan(project, history, self._after)
        self._owners: dict[date, dict[int, OpenOutage]] = {}  # of the results that are in outages
        for night in nights:
            stored = reader.read(night)
            outages = history.add_night(stored.results)
            if owners := {
                pk: each for pk, each in zip(stored.failed_ids, outages.owners, strict=True) if each
            }:
                self._owners[night] = owners
            self._events.add(night, outages)
            self._checkpoints.offer(night, history)
        self._found = assessments(history)

    def save(self) -> None:
        """Call it once the failures are saved."""
        project = self._project
        project.failures.filter(night__gt=project.counted_until).exclude(outage=None).update(outage=None)
        in_outages = Failure.objects.filter(outage__in=project.outages.filter(last_night__gt=self._after))
        former = in_outages.filter(night__gt=self._after).values_list("night", flat=True).distinct()
        for night in sorted({*self._owners, *former}):
            if assign_failures(project, night, self._owners.get(night, {})):
                self._changes.nights.add(night)
                self._changes.added_runs = None  # an outage reaches other runs too
        self._events.save()
        self._checkpoints.save()
        recount_outages(project, self._after)
        _store_verdicts(project, self._found)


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
