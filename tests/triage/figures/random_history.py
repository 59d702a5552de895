"""Seeded histories, and their figures, counted by the counting rules with none of the product's code."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, timedelta
from random import Random
from typing import NamedTuple

from tests import histories
from triage.reported import ReportedAttempt, ReportedRun, ReportedRunFailure, Status

NIGHTS = 38
OUTAGE, BUILD_ERROR = "O", "B"
# An attempt is a letter of these if it failed, and else `.` (passed), `s`kipped or `i`nterrupted.
MESSAGES = histories.MESSAGES | {
    OUTAGE: "Error: googleapi: Error 503: The service is currently unavailable., backendError",
    BUILD_ERROR: "tpu/node.go:12:2: undefined: Zone\nFAIL example.com/tpu [build failed]",
}
CATEGORIES = {
    "C": "capacity",
    "D": "plan_drift",
    "T": "timeout",
    "E": "service_error",
    OUTAGE: "service_error",
    "F": "unknown",
}
STATUSES = {".": Status.PASSED, "s": Status.SKIPPED, "i": Status.INTERRUPTED}


class Result(NamedTuple):
    run: str
    night: date
    variant: str
    suite: str
    test: str | None  # None for a failure of the run
    attempts: str
    inherited: bool = False

    @property
    def month(self):
        return self.night.replace(day=1)

    @property
    def failure(self):
        """The letter of its first failed attempt."""
        return next((mark for mark in self.attempts if mark in MESSAGES), None)


class Results(list):
    def where(self, **wanted):
        return Results(each for each in self if all(getattr(each, k) == v for k, v in wanted.items()))

    def between(self, first, last):
        return Results(each for each in self if first <= each.night <= last)

    def by(self, *names):
        groups = {}
        for each in self:
            key = tuple(getattr(each, name) for name in names)
            groups.setdefault(key if len(names) > 1 else key[0], Results()).append(each)
        return groups

    def outages(self, left_out):
        return Results(each for each in self if not (left_out and each.failure == OUTAGE))

    @property
    def of_tests(self):
        return Results(each for each in self if each.test)

    @property
    def listed_failures(self):
        return Results(each for each in self if each.failure and not each.inherited)

    @property
    def own_rate(self):
        """One test's failures and runs. None stands for no data."""
        runs = [each for each in self.of_tests if each.failure or "." in each.attempts]
        return (sum(bool(each.failure) for each in runs), len(runs)) if runs else None

    @property
    def rate(self):
        """Of several tests, and so without the parents that only their subtests failed."""
        return self.where(inherited=False).own_rate

    @property
    def skips(self):
        return sum(set(each.attempts) == {"s"} for each in self)

    @property
    def categories(self):
        return Counter(CATEGORIES[each.failure] for each in self.of_tests if each.failure)


@dataclass
class History:
    results: Results = field(default_factory=Results)
    commits: dict[date, str] = field(default_factory=dict)
    mishaps: dict[date, str] = field(default_factory=dict)  # what kept a night from arriving whole

    @property
    def nights(self):
        return sorted(self.results.by("night"))

    def reported_runs(self):
        for (run_id, night, variant), results in self.results.by("run", "night", "variant").items():
            hour = 14 if run_id.endswith("again") else 2
            run = ReportedRun(
                id=run_id, variant=variant, started_at=histories.at(night, hour), commit=self.commits[night]
            )
            for each in results:
                if each.test is None:
                    run.failures.append(ReportedRunFailure(each.suite, MESSAGES[each.failure]))
                else:
                    run.attempts += [_attempt(each, mark) for mark in each.attempts]
            yield run


def _attempt(result, mark):
    status, inherited = STATUSES.get(mark, Status.FAILED), result.inherited and mark in MESSAGES
    return ReportedAttempt(result.suite, result.test, status, 60.0, MESSAGES.get(mark, ""), inherited)


def random_history(seed):
    random = Random(seed)
    first = date(2023, 1, 1) + timedelta(days=random.randrange(300))
    nights = [first + timedelta(days=index) for index in range(NIGHTS)]
    variants = ["GA", "Beta"][: random.choice((1, 2, 2))]
    weekly_on = random.choice(nights).weekday()
    nights_a_commit = random.choice((1, 5, NIGHTS))
    # Each of these ways of failing may stop some nights before the end.
    last_nights = {mark: nights[-random.choice((1, 3, 6, 10))] for mark in "CDT"}
    outage = random.choice(nights[-12:])
    history = History(commits={night: f"c0ffee{i // nights_a_commit}" for i, night in enumerate(nights)})
    for night in nights[-14:]:
        if night != outage and random.random() < (0.5 if night == nights[-1] else 0.3):
            kinds = ("short", "short", "suite missing", "build failed", "nothing")
            history.mishaps[night] = random.choice(kinds[:-1] if night == nights[-1] else kinds)

    for night in nights:
        mishap = history.mishaps.get(night)
        marks = [mark for mark in "CDTEF" if night <= last_nights.get(mark, night)]
        for variant in variants if mishap != "nothing" else ():
            suites = {"tpu": "tpu", "emr": "emr"}
            if night.weekday() == weekly_on:
                suites["sql"] = "sql"
            if not mishap and random.random() < 0.15:
                suites["tpu-again"] = "tpu"
            for name, suite in suites.items():
                tests = _tests(random, suite, marks, in_outage=night == outage)
                if mishap == "short":  # more than half of them, and fewer than 85%
                    tests = tests[: round(len(tests) * 0.67)]
                elif (suite, variant) == ("tpu", variants[-1]) and mishap:
                    tests = [] if mishap == "suite missing" else [(None, random.choice([BUILD_ERROR, "T"]))]
                run = f"{night}-{variant}-{name}"
                history.results += [Result(run, night, variant, suite, *test) for test in tests]
    return history


def _tests(random, suite, marks, in_outage):
    """Each test's name, its attempts and, for a Go parent, whether it inherited them."""

    def attempts(chance, among=marks):
        if among and random.random() < chance:
            mark = random.choice(among)
            return random.choice([mark, mark, mark, f"{mark}.", f".{mark}", f"{mark}E", f"s{mark}"])
        return random.choice([*"." * 12, "s", "ss", "s.", "i"])

    if suite == "emr":
        # Some are spared, as an outage takes in other signatures too on a night when nearly all tests fail.
        return [(f"TestSteady{n}", OUTAGE if in_outage and n < 10 else ".") for n in range(16)]
    if suite == "sql":
        return [(f"TestWeekly{number}", attempts(0.3)) for number in range(3)]
    subtest = OUTAGE if in_outage else attempts(0.4)
    inherits = bool(set(subtest) & set(MESSAGES)) and (in_outage or random.random() < 0.85)
    return [
        ("TestParent", subtest if inherits else attempts(0.1), inherits),
        ("TestParent/flaky", subtest),
        ("TestParent/steady", "."),
        ("TestStockOut", attempts(0.9, [mark for mark in marks if mark == "C"])),
        ("TestFlaky", attempts(0.3)),
        ("TestRare", attempts(0.05)),
        ("TestBroken", "E"),
        ("TestSkipped", "s"),
    ]
