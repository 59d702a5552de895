"""Where each test stands after the latest night."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from math import ceil, log
from typing import NamedTuple

from triage.stats import category_shifts, stretches
from triage.stats.history import SPELL_GAP, History
from triage.stats.rates import Rate
from triage.stats.stretches import Kind
from triage.stats.verdict_names import Verdict

INACTIVE_NIGHTS = 7
NEW_FAILURES = 2  # up to so many are too few to tell flaky from broken
FEWEST_CLEAN_RUNS = 3  # before any test is recovered
RECOVERED_RUNS = 30  # how long a test stays recovered, once luck is ruled out
LUCK = 0.01
NO_RUNS = Rate()


@dataclass(slots=True)
class Assessment:
    """A verdict with its grounds. Results in outages are in none of the counts."""

    verdict: Verdict
    since: date
    present: Rate = NO_RUNS  # in the stretch that began then
    before: Rate = NO_RUNS  # in the stretch before it
    run_before: int = 0  # the runs on either side of the change; 0 if there was none
    first_run: int = 0
    passes: int = 0  # in a row, up to now
    failures_in_a_row: int = 0  # up to now, that no retry saved
    last_active: date | None = None  # only if it is inactive
    set_aside: int = 0  # failures in outages since its last counted result
    shift: category_shifts.Shift | None = None

    @property
    def got_worse(self) -> bool:
        """Whether `run_before` and `first_run` are the last good run and the first bad one."""
        in_trouble = self.verdict in (Verdict.NEW, Verdict.FLAKY, Verdict.BROKEN)
        return in_trouble and self.before.runs > 0 and (self.before.value or 0) < (self.present.value or 0)


class _Start(NamedTuple):
    """The fields of `stretches.START`."""

    night: int
    run: int
    run_before: int
    runs: int
    failures: int
    earlier_kind: int
    earlier_runs: int
    earlier_failures: int


class _Evidence(NamedTuple):
    runs: int
    failures: int
    passes: int  # in a row, up to now
    outright: int  # failures in a row, up to now
    kind: int  # the likeliest for the present stretch
    healthy: _Start  # where the present stretch began, supposing it to be of each kind
    flaky: _Start
    broken: _Start
    spell: _Start


def assessments(history: History) -> dict[int, Assessment]:
    """By the id of each series."""
    fields = ["id", "idle", "idle_since", "last_active", "set_aside", "set_aside_night"]
    found = {}
    for row, (evidence, record) in enumerate(
        zip(_evidence(history), history.series[fields].tolist(), strict=True)
    ):
        series, idle, idle_since, last_active, set_aside, set_aside_night = record
        if idle >= INACTIVE_NIGHTS or not last_active:
            assessment = Assessment(Verdict.INACTIVE, date.fromordinal(idle_since))
            assessment.last_active = date.fromordinal(last_active) if last_active else None
        elif not evidence.runs:
            assessment = Assessment(Verdict.NEW, date.fromordinal(set_aside_night), set_aside=set_aside)
        else:
            assessment = _assess(evidence)
            assessment.set_aside = set_aside
        if assessment.verdict in (Verdict.FLAKY, Verdict.BROKEN):
            assessment.shift = category_shifts.shift_within(
                history.shifts[row], _failures_in_trouble(assessment, evidence)
            )
        found[series] = assessment
    return found


def _clean_runs_needed(before: Rate) -> int:
    """How many passes in a row a test that still failed at this rate would rarely manage."""
    rate = before.failures / (before.runs + 1)
    return ceil(log(LUCK) / log(1 - rate))


def _decide(test: _Evidence) -> tuple[Verdict, _Start]:
    """The model's answer, except where a handful of results say something plainer."""
    in_spell = test.failures - test.spell.failures
    while_flaky = test.failures - test.flaky.failures
    if test.kind == Kind.FLAKY and while_flaky > in_spell:
        return Verdict.FLAKY, test.flaky
    if in_spell <= NEW_FAILURES:
        # One failure is forgiven as soon as the test passes again, and two when the spell is over.
        if in_spell and test.passes < (1 if in_spell == 1 else SPELL_GAP):
            return Verdict.NEW, test.spell
        return _passing(test), test.healthy
    if test.kind == Kind.BROKEN or test.outright == test.failures:
        return Verdict.BROKEN, test.broken
    stray_after_fix = while_flaky <= 1 and test.runs - test.flaky.runs > SPELL_GAP
    if test.kind == Kind.FLAKY and not stray_after_fix:
        return Verdict.FLAKY, test.flaky
    if test.passes >= FEWEST_CLEAN_RUNS:
        return _passing(test), test.healthy
    if test.healthy.earlier_kind == Kind.BROKEN and test.failures == test.healthy.failures:
        return Verdict.BROKEN, test.broken
    return Verdict.FLAKY, test.flaky


def _passing(test: _Evidence) -> Verdict:
    start = test.healthy
    if start.earlier_failures <= NEW_FAILURES:
        return Verdict.HEALTHY
    lasts = _clean_runs_needed(Rate(start.earlier_failures, start.earlier_runs)) + RECOVERED_RUNS
    return Verdict.RECOVERED if test.runs - start.runs < lasts else Verdict.HEALTHY


def _assess(test: _Evidence) -> Assessment:
    verdict, start = _decide(test)
    return Assessment(
        verdict,
        date.fromordinal(start.night),
        present=Rate(test.failures - start.failures, test.runs - start.runs),
        before=Rate(start.earlier_failures, start.earlier_runs),
        run_before=start.run_before,
        first_run=start.run if start.runs else 0,
        passes=test.passes,
        failures_in_a_row=test.outright,
    )


def _failures_in_trouble(assessment: Assessment, test: _Evidence) -> int:
    """In the present stretch, and in the one before unless that was healthy."""
    start = test.flaky if assessment.verdict == Verdict.FLAKY else test.broken
    return assessment.present.failures + (start.earlier_failures if start.earlier_kind != Kind.HEALTHY else 0)


def _evidence(history: History) -> Iterator[_Evidence]:
    records, series = history.stretches, history.series
    counts = (records["runs"], records["failures"], series["passes"], series["outright"])
    starts = (*stretches.likeliest_starts(records), series["spell"])
    return map(
        _Evidence,
        *(column.tolist() for column in (*counts, stretches.present_kinds(records))),
        *(map(_Start._make, column.tolist()) for column in starts),
    )
