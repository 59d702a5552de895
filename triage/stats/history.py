"""A project's whole history, boiled down to one record of fixed size for each test and variant.

Nights are added oldest first. Adding one costs the same however many came before.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from triage.reported.outcomes import COUNTED, Outcome
from triage.stats import category_shifts, stretches
from triage.stats.nights import Flags, Ints, NightResults, Records
from triage.stats.outages import FailedResult, NightOutages, OutageWatch

# A test had been passing if it passed this many runs in a row, or every run so far.
PASSING_STREAK = 2
# A spell is a group of failures with fewer passes than this between them.
SPELL_GAP = 7
# So many records fit the processor's cache.
BATCH = 2500

SERIES = np.dtype(
    [
        ("id", np.int64),
        ("variant", np.int64),
        ("idle", np.int32),  # the variant's nights since it last passed or failed
        ("idle_since", np.int32),
        ("last_active", np.int32),
        ("passes", np.int32),  # in a row, up to now
        ("outright", np.int32),  # failures in a row, up to now, that no retry saved
        ("spell", stretches.START),  # of the latest spell
        ("set_aside", np.int32),  # failures in outages since its last counted result
        ("set_aside_night", np.int32),  # of the first of them
        ("set_aside_run", np.int32),
        ("set_aside_category", np.int32),
    ]
)


@dataclass(slots=True)
class History:
    """The three arrays have a record for each series, in the order of their ids. Nights are ordinals."""

    series: Records = field(default_factory=lambda: np.zeros(0, SERIES))
    stretches: Records = field(default_factory=lambda: np.zeros(0, stretches.RECORD))
    shifts: Records = field(default_factory=lambda: np.zeros(0, category_shifts.RECORD))
    watch: OutageWatch = field(default_factory=OutageWatch)

    def add_night(self, results: NightResults) -> NightOutages:
        """Returns the outage, if any, of each of the night's failures, and those that began or ended."""
        night = results.night.toordinal()
        rows = self._rows_of(results)
        counted = np.isin(results.outcomes, COUNTED)
        outages = self._find_outages(results, rows, counted)
        self._note_activity(night, np.append(results.variants, results.variants_with_runs), rows[counted])

        categories = np.zeros(len(rows), np.int32)
        in_outage = np.zeros(len(rows), bool)
        for failure, owner in zip(results.failures, outages.owners, strict=True):
            categories[failure.result] = category_shifts.CATEGORIES.index(failure.category)
            in_outage[failure.result] = owner is not None
        if lapsed := outages.lapsed_series:
            self._count_after_all(lapsed)

        nights = np.full(len(rows), night)
        for turn in _turns(rows, counted):
            aside, kept = turn[in_outage[turn]], turn[~in_outage[turn]]
            self._set_aside(rows[aside], night, results.runs[aside], categories[aside])
            self._count(
                rows[kept], results.outcomes[kept], nights[kept], results.runs[kept], categories[kept]
            )
            self.series["set_aside"][rows[kept]] = 0
        return outages

    def _rows_of(self, results: NightResults) -> Ints:
        unseen = ~np.isin(results.series, self.series["id"])
        if unseen.any():
            ids, first = np.unique(results.series[unseen], return_index=True)
            added = np.zeros(len(ids), SERIES)
            added["id"], added["variant"] = ids, results.variants[unseen][first]
            places = np.searchsorted(self.series["id"], ids)
            self.series = np.insert(self.series, places, added)
            self.stretches = np.insert(self.stretches, places, np.zeros(1, stretches.RECORD))
            self.shifts = np.insert(self.shifts, places, np.zeros(1, category_shifts.RECORD))
        return np.searchsorted(self.series["id"], results.series)

    def _find_outages(self, results: NightResults, rows: Ints, counted: Flags) -> NightOutages:
        runs = self.stretches["runs"][rows]
        was_passing = (runs > 0) & (self.series["passes"][rows] >= np.minimum(runs, PASSING_STREAK))
        failed = [failure.result for failure in results.failures]
        columns = (
            column[failed].tolist() for column in (results.series, results.tests, was_passing, runs == 0)
        )
        failures = [
            FailedResult(failure.signature, failure.silent, *rest)
            for failure, *rest in zip(results.failures, *columns, strict=True)
        ]
        passing = len(set(results.tests[counted & was_passing].tolist()))
        return self.watch.add_night(
            results.night.toordinal(), failures, results.series[counted].tolist(), passing
        )

    def _note_activity(self, night: int, variants: Ints, active: Ints) -> None:
        series = self.series
        due = np.isin(series["variant"], variants)
        series["idle_since"][due & (series["idle"] == 0)] = night
        series["idle"] += due
        series["idle"][active] = 0
        series["last_active"][active] = night

    def _set_aside(self, rows: Ints, night: int, runs: Ints, categories: Ints) -> None:
        first = self.series["set_aside"][rows] == 0
        self.series["set_aside_night"][rows[first]] = night
        self.series["set_aside_run"][rows[first]] = runs[first]
        self.series["set_aside_category"][rows] = categories
        self.series["set_aside"][rows] += 1

    def _count_after_all(self, ids: list[int]) -> None:
        """Counts the failures that these series had in an outage, all dated to the first of them."""
        rows = np.flatnonzero(np.isin(self.series["id"], ids))
        while len(rows := rows[self.series["set_aside"][rows] > 0]):
            held = self.series[rows]
            failed = np.full(len(rows), Outcome.FAILED)
            self._count(
                rows, failed, held["set_aside_night"], held["set_aside_run"], held["set_aside_category"]
            )
            self.series["set_aside"][rows] -= 1

    def _count(self, rows: Ints, outcomes: Ints, nights: Ints, runs: Ints, categories: Ints) -> None:
        """Adds one result to each of these series."""
        series, records = self.series, self.stretches.take(rows)
        failed = outcomes != Outcome.PASSED
        opens = failed & ((series["passes"][rows] >= SPELL_GAP) | (records["failures"] == 0))
        spells = stretches.start_here(records[opens], nights[opens], runs[opens])
        spells["earlier_runs"] = series["passes"][rows[opens]]
        series["spell"][rows[opens]] = spells
        series["outright"][rows] = np.where(outcomes == Outcome.FAILED, series["outright"][rows] + 1, 0)
        series["passes"][rows] = np.where(failed, 0, series["passes"][rows] + 1)

        stretches.advance(records, outcomes, nights, runs)
        self.stretches.put(rows, records)

        failing = self.shifts[rows[failed]]
        category_shifts.advance(failing, categories[failed], nights[failed])
        self.shifts[rows[failed]] = failing


def _turns(rows: Ints, counted: Flags) -> Iterator[Ints]:
    """The places of each series' first counted result of the night, then of its second, and so on."""
    places = np.flatnonzero(counted)
    places = places[np.argsort(rows[places], kind="stable")]
    rank = np.arange(len(places)) - np.searchsorted(rows[places], rows[places])
    for turn in np.split(places[np.argsort(rank, kind="stable")], np.cumsum(np.bincount(rank))[:-1]):
        yield from (turn[start : start + BATCH] for start in range(0, len(turn), BATCH))
