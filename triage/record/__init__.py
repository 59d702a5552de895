"""Every write to what CI reported. Scraped builds, uploads and imported files all go through `record`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from triage.lib.progress import Progress, no_progress
from triage.models import Project, Run
from triage.record import duplicate_builds
from triage.record.attributes import AttributeWriter
from triage.record.catalogue import Catalogue
from triage.record.identity import identify_runs
from triage.record.messages import MessageBatch
from triage.record.results import store_results
from triage.record.runs import store_runs
from triage.reported import ReportedRun
from triage.reported.attributes import Attributes

__all__ = ["Receipt", "record"]


@dataclass
class Receipt:
    runs: list[Run] = field(default_factory=list)  # every run in the delivery, changed or not
    changed_runs: int = 0
    results: int = 0  # results that are new or gained attempts
    run_failures: int = 0
    warnings: list[str] = field(default_factory=list)
    described_runs: int = 0  # runs that gained attributes and nothing else

    def add(self, run: Run, results: int, run_failures: int) -> None:
        self.changed_runs += bool(results or run_failures)
        self.results += results
        self.run_failures += run_failures
        if run.start_assumed:
            self.warnings.append(f"No date was given, so the run is dated now ({run.night}).")
        elif run.night > run.project.tonight:
            self.warnings.append(
                f"Run {run} is dated in the future ({run.night}), so it is in no verdict until then. "
                "If that is a mistake, delete the run in the Django admin."
            )


def record(
    project: Project,
    parts: Sequence[ReportedRun],
    *,
    variant: str = "",
    origin: str = "",
    run_id: str = "",
    started_at: datetime | None = None,
    attributes: Attributes | None = None,
    progress: Progress = no_progress,
) -> Receipt:
    """Stores the parts whole or not at all, and marks their nights for `derive`. Raises BadInput.

    `variant`, `run_id` and `started_at` are for parts that do not name their own run. `origin` is the CI
    server under which the ids are unique, and is empty for imports. `attributes` are for every run.
    """
    writer = AttributeWriter()
    incoming, warnings = identify_runs(
        parts, project.zone, variant, run_id, started_at, attributes or {}, writer
    )
    messages = MessageBatch(project, parts, progress)  # classifies, so it stays outside the transaction
    receipt = Receipt(warnings=warnings)
    with project.locked():
        messages.store()
        if not origin:
            incoming, receipt.runs = duplicate_builds.leave_out_scraped(project, incoming, writer)
        catalogue = Catalogue(project)
        for done, stored in enumerate(store_runs(project, origin, incoming, catalogue, writer), start=1):
            receipt.runs.append(stored.run)
            receipt.described_runs += stored.gained_attributes
            if stored.new_parts:
                receipt.add(stored.run, *store_results(stored, catalogue, messages))
                duplicate_builds.replace_imported(stored.run, writer)
            progress("Storing runs", done, len(incoming))
    receipt.warnings += writer.warnings()
    return receipt
