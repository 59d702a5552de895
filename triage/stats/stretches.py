"""Splits each test's history into stretches of healthy, flaky and broken, one result at a time.

This is a hidden Markov model. A test fails at one of a few rates, and before any run it may move to another.
The forward algorithm gives the chance of each kind of stretch now, summed over every possible split of the
past. The Viterbi algorithm gives the likeliest split. Neither looks back, so a record has a fixed size.
"""

from enum import IntEnum
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from triage.reported.outcomes import Outcome
from triage.stats.nights import Ints, Records

Chances = NDArray[np.float32]


class Kind(IntEnum):
    HEALTHY = 0
    FLAKY = 1
    BROKEN = 2


# Each kind's failure rates, with the share of its stretches expected at each.
LEVELS = {
    Kind.HEALTHY: {0.0005: 0.84, 0.014: 0.16},
    Kind.FLAKY: {0.1: 0.25, 0.2: 0.23, 0.35: 0.22, 0.52: 0.18, 0.7: 0.12},
    Kind.BROKEN: {0.96: 0.15, 0.9995: 0.85},
}
# The chance that a history opens with each kind, and that a run moves it from one (a row) to another.
OPENING = np.array([0.52, 0.38, 0.1], np.float32)
CHANGE = np.array([[0.0005, 0.0025, 0.007], [0.002, 0.001, 0.002], [0.015, 0.004, 0.0005]], np.float32)
# A flake could have begun at any of several runs before its first failure. That run stands for them all.
DATED_CHANGE = CHANGE.copy()
DATED_CHANGE[Kind.HEALTHY, Kind.FLAKY] *= 6

RATES = np.array([rate for levels in LEVELS.values() for rate in levels], np.float32)
SHARES = np.array([[share] for levels in LEVELS.values() for share in levels.values()], np.float32)
KINDS = np.array([kind for kind, levels in LEVELS.items() for _ in levels])
ROWS = [np.flatnonzero(kind == KINDS) for kind in Kind]
STAY = (1 - CHANGE.sum(axis=1))[KINDS, None]

LIKELIHOOD = np.ones((len(RATES), max(Outcome) + 1), np.float32)
LIKELIHOOD[:, Outcome.PASSED] = 1 - RATES
LIKELIHOOD[:, Outcome.FAILED] = RATES
# A pass on retry is a failure, except that it is as unlike a broken test as any other pass.
LIKELIHOOD[:, Outcome.PASSED_ON_RETRY] = np.where(KINDS == Kind.BROKEN, 1 - RATES, RATES)

# Where a stretch began, with the test's totals until then and the stretch that it followed.
START = np.dtype(
    [
        (name, np.int32)
        for name in (
            *("night", "run", "run_before", "runs", "failures"),
            *("earlier_kind", "earlier_runs", "earlier_failures"),
        )
    ]
)
# Copying starts as opaque bytes is several times faster than copying them field by field.
OPAQUE_START = np.dtype((np.void, START.itemsize))

RECORD = np.dtype(
    [
        ("runs", np.int32),
        ("failures", np.int32),
        ("last_run", np.int32),
        ("belief", np.float32, len(RATES)),  # the chance of each rate
        ("score", np.float32, len(RATES)),  # the chance of the likeliest split that ends at each rate
        ("starts", OPAQUE_START, len(RATES)),  # the start of that split's last stretch
    ]
)


def advance(records: Records, outcomes: Ints, nights: Ints, runs: Ints) -> None:
    """Adds one counted result to each record. Nights are ordinals."""
    opening = records["runs"] == 0
    likelihood = LIKELIHOOD[:, outcomes]
    # A broken stretch begins with a failure, never with the pass before it.
    entry = SHARES * likelihood
    entry[ROWS[Kind.BROKEN]] *= outcomes == Outcome.FAILED

    belief = np.ascontiguousarray(records["belief"].T)
    arriving = reduce(np.add, _moves(_sum_by_kind(belief), CHANGE))
    arriving[:, opening] = OPENING[:, None]
    belief = belief * STAY * likelihood + arriving[KINDS] * entry
    records["belief"] = (belief / reduce(np.add, belief)).T

    score = np.ascontiguousarray(records["score"].T)
    best, best_rows = _best_of_each_kind(score)
    arriving, sources = _best(_moves(best, DATED_CHANGE))
    arriving[:, opening] = OPENING[:, None]
    stayed, moved = score * STAY * likelihood, arriving[KINDS] * entry
    score = np.maximum(stayed, moved)
    records["score"] = (score / score.max(axis=0)).T

    here = start_here(records, nights, runs)
    starts = [_start_on_arrival(records, here, kind, sources[kind], best_rows) for kind in Kind]
    for row, taken in enumerate(moved > stayed):
        np.copyto(records["starts"][:, row], starts[KINDS[row]], where=taken)

    records["runs"] += 1
    records["failures"] += outcomes != Outcome.PASSED
    records["last_run"] = runs


def present_kinds(records: Records) -> Ints:
    """The kind of stretch that each test is most likely in."""
    return _sum_by_kind(records["belief"].T).argmax(axis=0)


def likeliest_starts(records: Records) -> list[Records]:
    """Where each test's present stretch began, supposing it to be of each kind in turn."""
    _, best_rows = _best_of_each_kind(records["score"].T)
    return [_starts_of(records, np.full(len(records), kind), best_rows) for kind in Kind]


def start_here(records: Records, nights: Ints, runs: Ints) -> Records:
    """The starts of stretches that would begin with the results about to be added."""
    starts = np.zeros(len(records), START)
    starts["night"], starts["run"], starts["run_before"] = nights, runs, records["last_run"]
    starts["runs"], starts["failures"] = records["runs"], records["failures"]
    return starts


def _start_on_arrival(records: Records, here: Records, kind: Kind, sources: Ints, best_rows: Ints) -> Records:
    earlier = _starts_of(records, sources, best_rows)
    starts = here.view(OPAQUE_START).copy().view(START)
    starts["earlier_kind"] = sources
    starts["earlier_runs"] = starts["runs"] - earlier["runs"]
    starts["earlier_failures"] = starts["failures"] - earlier["failures"]
    opaque = starts.view(OPAQUE_START)
    # A flaky test whose rate changes is still in the same stretch.
    np.copyto(opaque, earlier.view(OPAQUE_START), where=(sources == kind) & (starts["runs"] > 0))
    return opaque


def _starts_of(records: Records, kinds: Ints, best_rows: Ints) -> Records:
    each = np.arange(len(records))
    return records["starts"][each, best_rows[kinds, each]].view(START)


def _sum_by_kind(chances: Chances) -> Chances:
    # Row by row, so that rounding never depends on how many tests are handled together.
    return np.stack([reduce(np.add, chances[rows]) for rows in ROWS])


def _moves(chances: Chances, change: Chances) -> Chances:
    """Indexed by the kind left, the kind entered and the test."""
    return chances[:, None, :] * change[:, :, None]


def _best_of_each_kind(score: Chances) -> tuple[Chances, Ints]:
    found = [_best(score[rows]) for rows in ROWS]
    best_rows = [place + rows[0] for (_, place), rows in zip(found, ROWS, strict=True)]
    return np.stack([best for best, _ in found]), np.stack(best_rows)


def _best(options: Chances) -> tuple[Chances, Ints]:
    """`max` and `argmax` over the first axis. NumPy's own `argmax` is slow when that axis is short."""
    best, place = options[0].copy(), np.zeros(options.shape[1:], np.int8)
    for index, option in enumerate(options[1:], 1):
        np.maximum(place, (option > best) * np.int8(index), out=place)
        np.maximum(best, option, out=best)
    return best, place
