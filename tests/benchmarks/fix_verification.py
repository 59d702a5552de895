"""How often a ticket that was closed with no real fix is called fixed, beside "three green nights"."""

from datetime import UTC, datetime, timedelta
from random import Random
from statistics import median

from triage.tickets.verification import FixState, Observation, Seen, verify_fix

CLOSE = datetime(2023, 4, 1, tzinfo=UTC)
RATES = (0.1, 0.2, 0.32, 0.5, 0.7, 0.9)
TRIALS = 2_000


def observation(day, failed):
    at = CLOSE + timedelta(days=day)
    return Observation("test", at, at.date(), Seen.FAILURE if failed else Seen.PASS)


def trial(random, rate):
    """Sixty nights, a close that changes nothing, and the passes until the next failure."""
    history = [observation(day, random.random() < rate) for day in range(-60, 0)]
    passes = 0
    while random.random() >= rate:
        passes += 1
    return verify_fix(history + [observation(day, False) for day in range(passes)], CLOSE), passes


def main():
    random = Random(0)
    print("true rate  wrongly fixed  three green nights  runs needed (median)")
    for rate in RATES:
        trials = [each for each in (trial(random, rate) for _ in range(TRIALS)) if each[0]]
        fixed = sum(finding.state == FixState.FIXED for finding, _ in trials) / len(trials)
        green = sum(passes >= 3 for _, passes in trials) / len(trials)
        print(f"{rate:9.0%}  {fixed:13.1%}  {green:18.1%}  {median(each.needed for each, _ in trials):20.0f}")


if __name__ == "__main__":
    main()
