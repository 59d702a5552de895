"""How often "getting worse" is a false alarm, and how soon it sees a real rise, on simulated signatures."""

import random
from datetime import date, timedelta

from triage.stats.worsening import Point, find_rise

NIGHTS, TRIALS = 28, 2000


def flakes(tests, rate):
    return lambda chance, factor: sum(chance.random() < rate * factor for _ in range(tests))


def clumps(size, share):
    """As a stock-out does, it takes many tests on some nights and none on the others."""
    return lambda chance, factor: factor * chance.randint(1, size) * (chance.random() < share)


def broken(tests):
    return lambda chance, factor: factor * tests - (chance.random() < 0.1)


KINDS = {
    "1 test at 30%": flakes(1, 0.3),
    "10 tests at 10%": flakes(10, 0.1),
    "100 tests at 5%": flakes(100, 0.05),
    "up to 10 tests, 1 night in 3": clumps(10, 1 / 3),
    "5 broken tests": broken(5),
}


def simulate(kind, chance, tripled_nights=0):
    factors = [1] * (NIGHTS - tripled_nights) + [3] * tripled_nights
    first = date(2023, 3, 1)
    return [Point(first + timedelta(day), kind(chance, factor), 1) for day, factor in enumerate(factors)]


def doubled_on_the_week(points):
    """The usual rule."""
    return sum(each.failures for each in points[-7:]) >= 2 * sum(each.failures for each in points[-14:-7]) > 0


def share_flagged(rule, kind, tripled_nights=0, trials=TRIALS):
    chance = random.Random(1)
    return sum(bool(rule(simulate(kind, chance, tripled_nights))) for _ in range(trials)) / trials


if __name__ == "__main__":
    print(f"{'Signature':30} false alarms  (usual rule)  tripled: 2 nights  7 nights")
    for name, kind in KINDS.items():
        steady, soon, later = (share_flagged(find_rise, kind, nights) for nights in (0, 2, 7))
        usual = share_flagged(doubled_on_the_week, kind)
        print(f"{name:30} {steady:12.1%}  {usual:12.1%}  {soon:17.0%}  {later:8.0%}")
