"""How often verdicts are right on simulated histories, and how their cost grows with history."""

from collections import Counter
from functools import partial
from time import process_time
from timeit import timeit

import numpy as np

from tests.benchmarks.simulated_histories import WORLDS, simulate
from tests.triage.stats.projects import FIRST_NIGHT, assessments_of, night
from triage.reported.outcomes import Outcome
from triage.stats.history import History
from triage.stats.nights import NightFailure, NightResults
from triage.stats.verdicts import assessments

# The model's settings were chosen on seeds below 1,000.
SEEDS = range(1000, 1020)
# `new` and `inactive` count as wrong.
STATES = {"healthy": "fine", "recovered": "fine", "flaky": "flaky", "broken": "broken"}


def usual_rule(letters):
    """Broken if the last three runs failed, and flaky if any of the last seven did."""
    failed = [letter != "." for letter in letters if letter not in " s"]
    return "broken" if all(failed[-3:]) else "flaky" if any(failed[-7:]) else "fine"


def runs_off(test, since):
    """How many of the test's runs, outages aside, lie between the true change and the date given."""
    first, last = sorted((test.changed, (since - FIRST_NIGHT).days))
    return sum(letter not in " sO" for letter in test.letters[first:last])


def score(world, seeds):
    tally = Counter()
    for seed in seeds:
        project = simulate(world, seed)
        found = assessments_of([test.letters for test in project])
        for row, test in enumerate(project):
            right = STATES.get(found[row].verdict) == test.story[-1]
            tally.update(tests=1, right=right, usual=usual_rule(test.letters) == test.story[-1])
            if test.is_clean_break:
                tally.update(breaks=1, dated=right and runs_off(test, found[row].since) <= 1)
    return tally


def print_accuracy():
    tallies = {name: score(world, SEEDS) for name, world in WORLDS.items()}
    tallies["all"] = sum(tallies.values(), Counter())
    print(f"{'':42}{'tests':>7}{'right':>8}{'usual rule':>12}{'breaks dated':>14}")
    for name, tally in tallies.items():
        right, usual = (tally[rule] / tally["tests"] for rule in ("right", "usual"))
        dated = tally["dated"] / tally["breaks"]
        print(f"{name:42}{tally['tests']:7,}{right:8.1%}{usual:12.1%}{dated:14.1%}")


def busy_night(number, tests=10_000):
    ids = np.arange(tests)
    failed = np.random.default_rng(number).random(tests) < 0.03
    outcomes = np.where(failed, Outcome.FAILED, Outcome.PASSED)
    failures = [NightFailure(place, str(place % 20)) for place in np.flatnonzero(failed).tolist()]
    return NightResults(night(number), ids, ids, ids * 0, np.full(tests, number + 1), outcomes, failures)


def seconds_to_add(history, numbers):
    """With the verdicts that follow."""
    seconds = 0
    for results in map(busy_night, numbers):
        seconds += timeit(partial(history.add_night, results), timer=process_time, number=1)
    return seconds + timeit(partial(assessments, history), timer=process_time, number=1)


def print_cost():
    short, long = History(), History()
    print(f"10,000 tests, 100 nights: {seconds_to_add(short, range(100)):.1f} s")
    seconds_to_add(long, range(1000))
    ratios = [seconds_to_add(long, [1000 + more]) / seconds_to_add(short, [100 + more]) for more in range(9)]
    print(f"One more night after 1,000, against after 100: {np.median(ratios):.2f} times")


if __name__ == "__main__":
    print_accuracy()
    print_cost()
