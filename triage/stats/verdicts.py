"""Each test's verdict after the latest night of a history."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from triage.stats import category_shifts, stretches
from triage.stats.history import SPELL_GAP, History
from triage.stats.nights import Flags, Ints, Records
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
    got_worse: bool = False  # then those two are the last good run and the first bad one
    passes: int = 0  # in a row, up to now
    failures_in_a_row: int = 0  # up to now, that no retry saved
    last_active: date | None = None  # only if it is inactive
    set_aside: int = 0  # failures in outages since its last counted result
    shift: category_shifts.Shift | None = None


class _Decision(NamedTuple):
    """The fields of `DECISION`. Nights are ordinals, and a run of 0 is none."""

    series: int
    verdict: int  # its place in `BY_CODE`
    since: int
    runs_at_start: int  # how many runs it had had by then
    failures: int  # in the stretch that began then
    runs: int
    run_before: int
    first_run: int
    earlier_kind: int  # of the stretch before it
    earlier_failures: int
    earlier_runs: int
    last_good_run: int  # `run_before` and `first_run` again, if it got worse
    first_bad_run: int


DECISION = np.dtype([(name, np.int64 if name == "series" else np.int32) for name in _Decision._fields])
BY_CODE = list(Verdict)
BROKEN, NEW, FLAKY, RECOVERED, HEALTHY, INACTIVE = (
    BY_CODE.index(Verdict[name]) for name in ("BROKEN", "NEW", "FLAKY", "RECOVERED", "HEALTHY", "INACTIVE")
)


def decide(history: History) -> Records:
    """The one rule for verdicts. It takes all series at once, as it runs after every night."""
    series, records = history.series, history.stretches
    healthy, flaky, broken = stretches.likeliest_starts(records)
    verdicts = _by_results(history, healthy, flaky)
    start = healthy
    for verdict, its_start in ((FLAKY, flaky), (BROKEN, broken), (NEW, series["spell"])):
        rows = np.flatnonzero(verdicts == verdict)
        start[rows] = its_start[rows]

    found = np.zeros(len(series), DECISION)
    found["verdict"], found["since"], found["runs_at_start"] = verdicts, start["night"], start["runs"]
    found["failures"], found["runs"] = (
        records["failures"] - start["failures"],
        records["runs"] - start["runs"],
    )
    found["first_run"] = np.where(start["runs"] > 0, start["run"], 0)
    for name in ("run_before", "earlier_kind", "earlier_failures", "earlier_runs"):
        found[name] = start[name]
    in_trouble = (verdicts == NEW) | (verdicts == FLAKY) | (verdicts == BROKEN)
    worse = in_trouble & (
        _rate(found["failures"], found["runs"]) > _rate(start["earlier_failures"], start["earlier_runs"])
    )
    worse &= start["earlier_runs"] > 0
    found["last_good_run"], found["first_bad_run"] = found["run_before"] * worse, found["first_run"] * worse

    only_in_outages = records["runs"] == 0
    inactive = (series["idle"] >= INACTIVE_NIGHTS) | (series["last_active"] == 0)
    for applies, verdict, since in (
        (only_in_outages, NEW, "set_aside_night"),
        (inactive, INACTIVE, "idle_since"),
    ):
        rows = np.flatnonzero(applies)
        found[rows] = 0
        found["verdict"][rows], found["since"][rows] = verdict, series[since][rows]
    found["series"] = series["id"]
    return found


def _by_results(history: History, healthy: Records, flaky: Records) -> Ints:
    """The model's answer, except where a handful of results say something plainer.

    `healthy` and `flaky` are where the present stretch began, supposing it to be of that kind.
    """
    runs, failures = history.stretches["runs"], history.stretches["failures"]
    passes, outright = history.series["passes"], history.series["outright"]
    kinds = stretches.present_kinds(history.stretches)
    looks_flaky, looks_broken = kinds == Kind.FLAKY.value, kinds == Kind.BROKEN.value
    in_spell = failures - history.series["spell"]["failures"]
    while_flaky = failures - flaky["failures"]
    few = in_spell <= NEW_FAILURES
    # One failure is forgiven as soon as the test passes again, and two when the spell is over.
    forgiven = (in_spell == 0) | (passes >= np.where(in_spell == 1, 1, SPELL_GAP))
    stray_after_fix = (while_flaky <= 1) & (runs - flaky["runs"] > SPELL_GAP)
    only_passed_since_broken = (healthy["earlier_kind"] == Kind.BROKEN.value) & (
        failures == healthy["failures"]
    )
    passing = np.where(_is_recovered(runs, healthy), RECOVERED, HEALTHY)
    # The first that applies decides.
    rules: list[tuple[Flags, Ints | int]] = [
        (looks_flaky & (while_flaky > in_spell), FLAKY),
        (few & ~forgiven, NEW),
        (few, passing),
        (looks_broken | (outright == failures), BROKEN),
        (looks_flaky & ~stray_after_fix, FLAKY),
        (passes >= FEWEST_CLEAN_RUNS, passing),
        (only_passed_since_broken, BROKEN),
    ]
    return np.select([applies for applies, _ in rules], [verdict for _, verdict in rules], FLAKY)


def _is_recovered(runs: Ints, healthy: Records) -> Flags:
    """A passing test is recovered until its passes cannot be luck, and for `RECOVERED_RUNS` more."""
    recovered = healthy["earlier_failures"] > NEW_FAILURES
    start = healthy[recovered]
    old_rate = start["earlier_failures"] / (start["earlier_runs"] + 1)
    clean_runs = np.maximum(runs[recovered] - start["runs"] - RECOVERED_RUNS, 0)
    # Rounded, so that a chance of exactly 1% is not above it on any machine.
    recovered[recovered] = ((1 - old_rate) ** clean_runs).round(12) > LUCK
    return recovered


def _rate(failures: Ints, runs: Ints) -> NDArray[np.floating]:
    return failures / np.maximum(runs, 1)


def assessments(history: History) -> dict[int, Assessment]:
    """By the id of each series."""
    decisions = map(_Decision._make, decide(history).tolist())
    latest = history.series[["passes", "outright", "last_active", "set_aside"]].tolist()
    found = {}
    for row, (each, (passes, outright, last_active, set_aside)) in enumerate(
        zip(decisions, latest, strict=True)
    ):
        assessment = found[each.series] = Assessment(BY_CODE[each.verdict], date.fromordinal(each.since))
        if each.verdict == INACTIVE:
            assessment.last_active = date.fromordinal(last_active) if last_active else None
            continue
        assessment.present = Rate(each.failures, each.runs)
        assessment.before = Rate(each.earlier_failures, each.earlier_runs)
        assessment.run_before, assessment.first_run = each.run_before, each.first_run
        assessment.got_worse = bool(each.first_bad_run)
        assessment.passes, assessment.failures_in_a_row, assessment.set_aside = passes, outright, set_aside
        if each.verdict in (FLAKY, BROKEN):
            # The stretch before is part of the same trouble, unless it was healthy.
            earlier = each.earlier_failures if each.earlier_kind != Kind.HEALTHY else 0
            assessment.shift = category_shifts.shift_within(history.shifts[row], each.failures + earlier)
    return found
