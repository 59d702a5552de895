"""Every write to what CI reported. Scraped builds, uploads and imported files all go through `record`."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from triage.lib.progress import Progress, no_progress
from triage.models import Delivery, Project, Run
from triage.record import date_notes, duplicate_builds
from triage.record.attributes import AttributeWriter
from triage.record.catalogue import Catalogue
from triage.record.copies import join_earlier_copies
from triage.record.identity import IncomingRun, identify_runs
from triage.record.messages import MessageBatch
from triage.record.results import store_results
from triage.record.runs import StoredRun, mark_new, store_runs
from triage.record.staging import Overtaken, Staging, reserved_for_steps, split_into_steps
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
    `on_stored` is called last in the transaction that makes them seen.
    """
    writer = AttributeWriter()
    incoming, warnings = identify_runs(
        parts, project.zone, variant, run_id, started_at, attributes or {}, writer
    )

    def store(steps: list[list[IncomingRun]], last: list[IncomingRun]) -> Receipt:
        recorder = _Recorder(project, origin, writer, Receipt(warnings=[*warnings]), progress, len(incoming))
        for arrivals in steps:
            recorder.stage(arrivals)
        return recorder.finish(last, on_stored)

    steps, last = split_into_steps(project, incoming)
    if steps:
        with suppress(Overtaken), reserved_for_steps(project):
            return store(steps, last)
    return store([], incoming)


@dataclass
class _Recorder:
    project: Project
    origin: str
    writer: AttributeWriter
    receipt: Receipt
    progress: Progress
    total: int  # of runs

    def __post_init__(self) -> None:
        self._staging = Staging(self.project)
        self._stored: list[StoredRun] = []

    def stage(self, arrivals: list[IncomingRun]) -> None:
        messages = self._classified(arrivals, no_progress)
        with self._staging.step():
            self._store(arrivals, messages)
            if not all(each.is_new for each in self._stored):
                raise Overtaken  # the same runs were being imported twice at once

    def finish(self, arrivals: list[IncomingRun], on_stored: Callable[[Receipt], None] | None) -> Receipt:
        project, receipt = self.project, self.receipt
        messages = self._classified(arrivals, self.progress)
        with self._staging.step(last=True):
            if not self.origin:
                for arrival in arrivals:
                    if not arrival.names_itself:
                        receipt.corrections += join_earlier_copies(project, arrival)
                arrivals, scraped = duplicate_builds.leave_out_scraped(project, arrivals, self.writer)
                receipt.runs += scraped
            self._store(arrivals, messages)
            mark_new(each.run for each in self._stored if each.is_new)
            changed = [each.run for each in self._stored if each.new_parts or each.former_night]
            receipt.warnings += [*date_notes.future(project, changed), *self.writer.warnings()]
            if on_stored:
                on_stored(receipt)
        return receipt

    def _classified(self, arrivals: list[IncomingRun], progress: Progress) -> MessageBatch:
        """It is slow, so it stays outside the transaction."""
        return MessageBatch(
            self.project, [part for each in arrivals for part in each.parts.values()], progress
        )

    @cached_property
    def _catalogue(self) -> Catalogue:
        return Catalogue(self.project)

    def _store(self, arrivals: list[IncomingRun], messages: MessageBatch) -> None:
        project, receipt = self.project, self.receipt
        messages.store()  # after a copy has gone, which may take its messages along
        stored_runs = store_runs(project, self.origin, arrivals, self._catalogue, self.writer)
        for arrival, stored in zip(arrivals, stored_runs, strict=True):
            receipt.runs.append(stored.run)
            receipt.described_runs += stored.gained_attributes
            receipt.new_deliveries += [delivery for delivery, _ in stored.new_parts]
            receipt.known_deliveries += [
                each for each in stored.earlier_deliveries if each.digest in arrival.parts
            ]
            if stored.former_night:
                receipt.corrections.append(date_notes.correction(project, stored.run, stored.former_night))
            if stored.new_parts:
                added = store_results(stored, self._catalogue, messages)
                receipt.add(stored.run, *added)
                if not self.origin:
                    receipt.warnings += date_notes.disagreement(project, stored, added_results=any(added))
                duplicate_builds.replace_imported(stored.run, self.writer)
            self._stored.append(stored)
            self.progress("Storing runs", len(self._stored), self.total)
