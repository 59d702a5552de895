"""What the sender of results is told about their dates."""

from collections.abc import Sequence
from datetime import date

from triage.lib.wording import day, moment, plural
from triage.models import Project, Run
from triage.record.runs import LONGEST_RUN, StoredRun

WHAT_TO_DO = "If that is a mistake, correct or remove it under Upload → Runs."


def correction(project: Project, run: Run, former_night: date) -> str:
    moved = f", so it left the night of {day(former_night)}" if former_night != run.night else ""
    return f"Corrected the start of run {run} to {moment(run.started_at, project.zone)}{moved}."


def disagreement(project: Project, stored: StoredRun, added_results: bool) -> list[str]:
    """For a run that has just got new parts."""
    run, new = stored.run, [delivery for delivery, _ in stored.new_parts]
    starts = sorted(each.started_at for each in (*stored.earlier_deliveries, *new) if each.started_at)
    if starts and starts[-1] - starts[0] > LONGEST_RUN:
        first, last = (day(each.astimezone(project.zone)) for each in (starts[0], starts[-1]))
        return [
            f"The files of run {run} are dated from {first} to {last}, but count as one run, in the night of "
            f"{day(run.night)}. If they are separate runs, remove it and send each on its own."
        ]
    if not added_results and any(
        each.run_start and project.night_of(each.run_start) > run.night for each in new
    ):
        return [f"Run {run} keeps its earlier start, in the night of {day(run.night)}. {WHAT_TO_DO}"]
    return []


def future(project: Project, runs: Sequence[Run]) -> list[str]:
    tonight = project.tonight
    ahead = [run for run in runs if run.night > tonight]
    if not ahead:
        return []
    others = len(ahead) - 1
    more = f", and so {plural(others, 'is|are')} {others:,} more" if others else ""
    return [
        f"Run {ahead[0]} is dated in the future ({ahead[0].night}){more}. Such a run is kept, but is left "
        f"out of the inbox and of verdicts until its night. {WHAT_TO_DO}"
    ]
