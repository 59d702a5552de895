"""Collects each night's events as the nights are replayed, and then writes them."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from triage.derive.outages import stored_outage
from triage.models import Event, EventKind, Project
from triage.models.bulk import insert_with_defaults
from triage.stats.events import NO_VERDICT, VerdictWatch
from triage.stats.history import History
from triage.stats.outages import NightOutages, OpenOutage
from triage.stats.verdicts import BY_CODE, Verdict

KIND_OF_VERDICT = {
    Verdict.NEW: EventKind.BEGAN_TO_FAIL,
    Verdict.BROKEN: EventKind.BROKE,
    Verdict.FLAKY: EventKind.TURNED_FLAKY,
    Verdict.RECOVERED: EventKind.RECOVERED,
    Verdict.HEALTHY: EventKind.BECAME_HEALTHY,
    Verdict.INACTIVE: EventKind.BECAME_INACTIVE,
}
COUNTS = ("failures", "runs", "earlier_failures", "earlier_runs")
TEST_COLUMNS = (
    *("project_id", "kind", "began_on", "known_on", "series_id", "verdict", "previous_verdict"),
    *("last_good_run_id", "first_bad_run_id", *COUNTS),
)


class EventPlan:
    def __init__(self, project: Project, history: History, after: date) -> None:
        """`history` is as it stood after that night. The events of later nights are replaced."""
        self._project, self._after = project, after
        self._watch = VerdictWatch(history)
        self._of_tests: list[tuple[Any, ...]] = []
        self._of_outages: list[tuple[OpenOutage, dict[str, Any]]] = []

    def add(self, night: date, outages: NightOutages) -> None:
        """Call it after each night is added to the history."""
        self._of_tests += self._test_rows(night, outages)
        for outage in outages.began:
            self._add_for(outage, kind=EventKind.OUTAGE_BEGAN, began_on=night, known_on=night)
        for outage, end in outages.ended:
            since = date.fromordinal(outage.quiet_since) if outage.waited else night
            self._add_for(
                outage, kind=EventKind.OUTAGE_ENDED, began_on=since, known_on=night, ending=end.value
            )

    def save(self) -> None:
        """Call it once the outages are stored."""
        self._project.events.filter(known_on__gt=self._after).delete()
        insert_with_defaults(Event, TEST_COLUMNS, self._of_tests)
        for outage, fields in self._of_outages:
            self._project.events.create(outage=stored_outage(self._project, outage), **fields)

    def _add_for(self, outage: OpenOutage, **fields: Any) -> None:
        self._of_outages.append((outage, fields))

    def _test_rows(self, night: date, outages: NightOutages) -> Iterator[tuple[Any, ...]]:
        decisions, replaced = self._watch.changes(outages.lapsed_series)
        rows = decisions[["series", "verdict", "since", "last_good_run", "first_bad_run", *COUNTS]].tolist()
        for (series, code, since, good, bad, *counts), previous_code in zip(rows, replaced, strict=True):
            verdict, began_on = BY_CODE[code], date.fromordinal(since)
            previous = "" if previous_code == NO_VERDICT else BY_CODE[previous_code].value
            is_change = verdict != previous or began_anew(verdict, began_on, night)
            kind = KIND_OF_VERDICT[verdict] if is_change else EventKind.REVISED
            yield (
                *(self._project.pk, kind.value, began_on, night, series, verdict.value, previous),
                *(good or None, bad or None, *counts),
            )


def began_anew(verdict: Verdict, since: date, first_night: date) -> bool:
    """Whether a test with the same verdict now as before `first_night` had another in between.

    A flaky test's date cannot tell, as it also moves when only its rate does.
    """
    return since >= first_night and verdict != Verdict.FLAKY
