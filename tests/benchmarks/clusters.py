"""How often "broke together" is a false alarm, and which real breaks it finds, on simulated projects."""

import random

from triage.stats.clusters import HISTORY_NIGHTS, SuiteHistory, find_clusters

SIZES = [5] * 20 + [15] * 15 + [40] * 8 + [150] * 2  # 945 tests in 45 suites
PROJECTS, JUDGED_NIGHTS = 40, 50
BROKEN_SUITE = 36  # it has 40 tests, and is not one of the flaky suites


def mixed(chance, suite):
    """Most tests hardly ever fail, and one in ten is flaky."""
    return chance.uniform(0.05, 0.4) if chance.random() < 0.1 else 0.002


def flaky_suites(chance, suite):
    return chance.uniform(0.05, 0.4) if suite % 5 == 0 else 0.002


def steady(chance):
    return 1


def bad_nights(chance):
    return 5 if chance.random() < 0.1 else 1


KINDS = {
    "every test at 1%": (lambda chance, suite: 0.01, steady),
    "every test at 10%": (lambda chance, suite: 0.1, steady),
    "one test in ten at 5-40%": (mixed, steady),
    "one suite in five at 5-40%": (flaky_suites, steady),
    "1%, but 5% on one night in ten": (lambda chance, suite: 0.01, bad_nights),
}


def simulate(kind, chance, nights):
    rate_of, badness_of = kind
    badness = [badness_of(chance) for _ in range(nights)]
    suites = {}
    for suite, size in enumerate(SIZES):
        rates = [rate_of(chance, suite) for _ in range(size)]
        failed = {
            night: {test for test, rate in enumerate(rates) if chance.random() < rate * factor}
            for night, factor in enumerate(badness)
        }
        suites[suite] = SuiteHistory(dict.fromkeys(range(nights), size), failed)
    return suites


def false_alarms(kind, projects=PROJECTS):
    """The share of nights on which a project has any cluster."""
    chance, alarms = random.Random(1), 0
    nights = range(HISTORY_NIGHTS, HISTORY_NIGHTS + JUDGED_NIGHTS)
    for _ in range(projects):
        alarms += len({each.night for each in find_clusters(simulate(kind, chance, nights.stop), nights)})
    return alarms / (projects * JUDGED_NIGHTS)


def share_found(kind, broken, trials=200):
    """When so many passing tests of a suite of 40 all fail."""
    chance, found = random.Random(2), 0
    for _ in range(trials):
        suites = simulate(kind, chance, HISTORY_NIGHTS + 1)
        failed = suites[BROKEN_SUITE].failed
        lately = set().union(*(failed[HISTORY_NIGHTS - back] for back in (1, 2, 3)))
        failed[HISTORY_NIGHTS] |= set(chance.sample(sorted(set(range(40)) - lately), broken))
        found += any(each.suite == BROKEN_SUITE for each in find_clusters(suites, [HISTORY_NIGHTS]))
    return found / trials


if __name__ == "__main__":
    print(f"{'Flakes':32} nights with a false alarm  found: 3 tests     5    10")
    for name, kind in KINDS.items():
        three, five, ten = (share_found(kind, broken) for broken in (3, 5, 10))
        print(f"{name:32} {false_alarms(kind):25.2%}  {three:14.0%}  {five:4.0%}  {ten:4.0%}")
