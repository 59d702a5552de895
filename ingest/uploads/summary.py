"""What an import did, and where to look at it."""

from collections.abc import Sequence
from typing import NamedTuple

from triage.figures.tallies import outcomes_of
from triage.lib.wording import counted, day, plural, some_of
from triage.models import Project, Run
from triage.models.projects import DEFAULT_VARIANT
from triage.record import Receipt
from triage.reported.outcomes import Outcome

MOST_CORRECTIONS = 3


class Destination(NamedTuple):
    address: str
    label: str


def summarise(project: Project, receipt: Receipt) -> str:
    corrections = receipt.corrections[:MOST_CORRECTIONS]
    if more := len(receipt.corrections) - len(corrections):
        corrections.append(f"Corrected {counted(more, 'more run')}.")
    sentences = [_what_changed(project, receipt), *corrections, _where(receipt.runs), _failures(receipt.runs)]
    return " ".join(filter(None, sentences))


def page_of(project: Project, runs: Sequence[Run]) -> Destination:
    """The runs' last night. A run in the future has its own page, on which it can be corrected."""
    last = max(runs, key=lambda run: run.night)
    if last.night > project.tonight:
        return Destination(project.url("run", last.pk), f"Open the run of {day(last.night)}")
    # Written out, because `reverse` would load every page, which adds a third to a command's import.
    return Destination(f"/p/{project.slug}/nights/{last.night}/", f"Open the night of {day(last.night)}")


def nights_of(runs: Sequence[Run]) -> str:
    """Such as "the night of 1 Mar 2023"."""
    first, *later = sorted({run.night for run in runs})
    if later:
        return f"{len(later) + 1:,} nights from {day(first)} to {day(later[-1])}"
    return f"the night of {day(first)}"


def variants_of(runs: Sequence[Run]) -> list[str]:
    return sorted(run.variant.name for run in {run.variant_id: run for run in runs}.values())


def _what_changed(project: Project, receipt: Receipt) -> str:
    described = counted(receipt.described_runs, "run")
    if not receipt.changed_runs:
        if receipt.described_runs:
            return f"Updated the attributes of {described}. {project} already has these results."
        return f"{'' if receipt.corrections else 'Nothing new: '}{project} already has these results."
    stored = counted(receipt.results, "result")
    if receipt.run_failures:
        stored += f" and {counted(receipt.run_failures, 'failure')} of a run"
    also = f" Updated the attributes of {described} that it already had." if receipt.described_runs else ""
    return f"Stored {stored} from {counted(receipt.changed_runs, 'run')} in {project}.{also}"


def _where(runs: Sequence[Run]) -> str:
    variants = variants_of(runs)
    under = "" if variants == [DEFAULT_VARIANT] else f", under {some_of(variants)}"
    return f"The {plural(len(runs), 'run is|runs are')} in {nights_of(runs)}{under}."


def _failures(runs: Sequence[Run]) -> str:
    """Of the whole runs, with any shards that came before."""
    tally = outcomes_of(runs)
    rate, retried = tally.rate, tally.outcomes[Outcome.PASSED_ON_RETRY]
    told = (
        f"{rate.failures:,} of {counted(rate.runs, 'result')} failed"
        if rate.runs
        else "No test passed or failed"
    )
    if retried:
        told += f" ({retried:,} passed on retry)"
    if uncounted := tally.outcomes.total() - rate.runs:
        told += f", not counting {uncounted:,} skipped or interrupted"
    if count := tally.run_failures:
        told += f". There {plural(count, 'is|are')} {counted(count, 'failure')} of a run"
    return f"{told}."
