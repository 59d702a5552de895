"""Every write to what CI reported. Scraped builds, uploads and imported files all go through `record`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from triage.lib.progress import Progress, no_progress
from triage.models import Delivery, Project, Run
from triage.record import date_notes, duplicate_builds
from triage.record.attributes import AttributeWriter
from triage.record.catalogue import Catalogue
from triage.record.copies import join_earlier_copies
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
    corrections: list[str] = field(default_factory=list)  # a sentence for each run that was corrected
    new_deliveries: list[Delivery] = field(default_factory=list)
    known_deliveries: list[Delivery] = field(default_factory=list)  # that were sent again

    def add(self, run: Run, results: int, run_failures: int) -> None:
        self.changed_runs += bool(results or run_failures)
        self.results += results
        self.run_failures += run_failures
        if run.start_assumed:
            self.warnings.append(f"No date was given, so the run is dated now ({run.night}).")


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
    on_stored: Callable[[Receipt], None] | None = None,
) -> Receipt:
    """Stores the parts whole or not at all, and marks their nights for `derive`. Raises BadInput.

    `variant`, `run_id` and `started_at` are for parts that do not name their own run. `origin` is the CI
    server under which the ids are unique, and is empty for imports. `attributes` are for every run.
    `on_stored` is called last in the same transaction.
    """
    writer = AttributeWriter()
    incoming, warnings = identify_runs(
        parts, project.zone, variant, run_id, started_at, attributes or {}, writer
    )
    messages = MessageBatch(project, parts, progress)  # classifies, so it stays outside the transaction
    receipt = Receipt(warnings=warnings)
    with project.locked():
        if not origin:
            for arrival in incoming:
                if not arrival.names_itself:
                    receipt.corrections += join_earlier_copies(project, arrival)
            incoming, receipt.runs = duplicate_builds.leave_out_scraped(project, incoming, writer)
        messages.store()  # after a copy has gone, which may take its messages along
        catalogue = Catalogue(project)
        stored_runs = store_runs(project, origin, incoming, catalogue, writer)
        for done, (arrival, stored) in enumerate(zip(incoming, stored_runs, strict=True), start=1):
            receipt.runs.append(stored.run)
            receipt.described_runs += stored.gained_attributes
            receipt.new_deliveries += [delivery for delivery, _ in stored.new_parts]
            receipt.known_deliveries += [
                each for each in stored.earlier_deliveries if each.digest in arrival.parts
            ]
            if stored.former_night:
                receipt.corrections.append(date_notes.correction(project, stored.run, stored.former_night))
            if stored.new_parts:
                added = store_results(stored, catalogue, messages)
                receipt.add(stored.run, *added)
                if not origin:
                    receipt.warnings += date_notes.disagreement(project, stored, added_results=any(added))
                duplicate_builds.replace_imported(stored.run, writer)
            progress("Storing runs", done, len(incoming))
        changed = [each.run for each in stored_runs if each.new_parts or each.former_night]
        receipt.warnings += [*date_notes.future(project, changed), *writer.warnings()]
        if on_stored:
            on_stored(receipt)
    return receipt
