"""Which verdicts a week changed.

A series' `since` cannot tell: a test is only called flaky some nights after its trouble began, and is then
dated back. So the history is replayed from a checkpoint, and the verdicts before and after are compared.
"""

from dataclasses import dataclass, field
from datetime import date

from django.core.cache import cache

from triage.derive.night_reader import NightReader
from triage.figures.weeks import Week
from triage.models import Project
from triage.stats import snapshots
from triage.stats.history import History
from triage.stats.verdicts import Assessment, Verdict, assessments

# Checkpoints thin out with age. One lies within so many nights of the latest weeks, whatever the history.
ALWAYS_REPLAYED_NIGHTS = 100
# Past that, only a short replay is made. Reading a night costs as much as reading so many results.
MOST_REPLAYED_RESULTS, NIGHT_OVERHEAD = 1_500_000, 1500
CACHE_SECONDS = 3600
TOLD = (Verdict.BROKEN, Verdict.FLAKY, Verdict.NEW, Verdict.RECOVERED)


@dataclass
class Verdicts:
    """By series, after the week's last night. Healthy and inactive ones are left out."""

    changed: dict[int, Assessment] = field(default_factory=dict)
    unchanged: dict[int, Verdict] = field(default_factory=dict)


def week_verdicts(project: Project, week: Week) -> Verdicts | None:
    """None if the week lies too far back. Every subscription of a project shares one replay."""
    key = f"week-verdicts:{project.pk}:{week.last}:{project.derived_at and project.derived_at.timestamp()}"
    return cache.get_or_set(key, lambda: _replay(project, week), CACHE_SECONDS)


def _replay(project: Project, week: Week) -> Verdicts | None:
    usable = project.checkpoints.filter(night__lt=week.first, version=snapshots.VERSION)
    checkpoint = usable.order_by("night").last()
    until = min(week.last, project.latest_night or date.min)
    to_replay = project.nights.filter(date__gt=checkpoint.night if checkpoint else date.min, date__lte=until)
    nights = sorted(set(to_replay.values_list("date", flat=True)))
    cost = len(nights) * (project.series.count() + NIGHT_OVERHEAD)
    if len(nights) > ALWAYS_REPLAYED_NIGHTS and cost > MOST_REPLAYED_RESULTS:
        return None

    history = snapshots.from_bytes(bytes(checkpoint.snapshot)) if checkpoint else History()
    reader = NightReader(project)

    def standings_after(these: list[date]) -> dict[int, Assessment]:
        for night in these:
            history.add_night(reader.read(night).results)
        return assessments(history)

    before = standings_after([night for night in nights if night < week.first])
    after = standings_after([night for night in nights if night in week])
    return _compare(before, after, week)


def _compare(before: dict[int, Assessment], after: dict[int, Assessment], week: Week) -> Verdicts:
    verdicts = Verdicts()
    for series, assessment in after.items():
        if assessment.verdict not in TOLD:
            continue
        was = before[series].verdict if series in before else None
        # It had another verdict in between. A flaky test's `since` also moves when only its rate does.
        began_anew = assessment.since in week and assessment.verdict != Verdict.FLAKY
        if was != assessment.verdict or began_anew:
            verdicts.changed[series] = assessment
        else:
            verdicts.unchanged[series] = assessment.verdict
    return verdicts
