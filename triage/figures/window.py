"""The latest nights of a project, counted for each suite in each variant."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date
from functools import cache, cached_property, partial
from statistics import median
from typing import Any

from django.db.models import F

from triage.figures.nights import latest_nights
from triage.models import Project, SignatureNight, SuiteNight
from triage.models.bulk import DAY
from triage.stats.rates import Rate

WINDOW_NIGHTS = 28

VariantSuite = tuple[int, str]  # a variant's id and a suite
Counts = dict[VariantSuite, dict[int, int]]  # then by the night's index in `Window.nights`


def no_counts() -> Counts:
    return defaultdict(dict)


@dataclass
class Window:
    nights: list[date]  # those with data, oldest first
    reported: Counts = field(default_factory=no_counts)  # results of any kind; 0 if only the run failed
    rates: dict[VariantSuite, dict[int, Rate]] = field(default_factory=partial(defaultdict, dict))
    in_outage: Counts = field(default_factory=no_counts)  # how many of the failures in `rates`
    run_failures: Counts = field(default_factory=no_counts)  # outside outages
    # Failures of tests and of runs, by signature, outside outages.
    by_signature: dict[int, Counts] = field(default_factory=partial(defaultdict, no_counts))

    @property
    def latest(self) -> int:
        return len(self.nights) - 1

    def rates_without_outages(self, suite: VariantSuite) -> dict[int, Rate]:
        rates = self.rates[suite]
        lost = self.in_outage[suite].items()
        return rates | {night: rates[night].without(count) for night, count in lost if night in rates}

    def nightly_totals(self, counts: Counts) -> list[int]:
        totals = [0] * len(self.nights)
        for nights in counts.values():
            for night, count in nights.items():
                totals[night] += count
        return totals

    @cached_property
    def exposure(self) -> dict[VariantSuite, list[float]]:
        """How much each suite ran on each night: 1 as usual, 2 if it ran twice, 0 if it hardly ran."""
        return {suite: self._exposure(suite) for suite in self.reported}

    def _exposure(self, suite: VariantSuite) -> list[float]:
        runs = {night: rate.runs for night, rate in self.rates_without_outages(suite).items()}
        usual = median([count for count in runs.values() if count] or [1])
        exposure = [0.0] * len(self.nights)
        for night, count in runs.items():
            # Part of a suite may hold all its bad tests or none. So an earlier night that is mostly missing
            # is ignored. The latest is treated as a whole one, which never makes it look worse than it is.
            enough = 2 * count >= usual or (night == self.latest and count)
            if enough and count >= self.in_outage[suite].get(night, 0):
                exposure[night] = max(1.0, count / usual)
        for night in self.run_failures[suite]:
            exposure[night] = exposure[night] or 1.0
        return exposure


def load_window(
    project: Project,
    until: date | None = None,
    length: int = WINDOW_NIGHTS,
    *,
    failures_too: bool = True,
    **only: Any,
) -> Window:
    """Ends at the night `until`, or else at the latest. `only` narrows it, as in `suite__in=…`.

    Without `failures_too`, only `reported` and `rates` are whole.
    """
    window = Window(latest_nights(project, length, until))
    index = {night.isoformat(): place for place, night in enumerate(window.nights)}
    scope = {"project": project, "night__in": window.nights, **only}
    results = F("runs") + F("skips") + F("interrupted")
    suites = SuiteNight.objects.filter(**scope).values_list(
        "variant", "suite", DAY, "failures", "runs", results
    )
    rate = cache(Rate)  # few differ, and a window is kept and restored faster if they are shared
    for variant, name, day, failures, runs, reported in suites:
        window.rates[variant, name][index[day]] = rate(failures, runs)
        window.reported[variant, name][index[day]] = reported
    scope |= {} if failures_too else {"run_failures__gt": 0}
    signatures = SignatureNight.objects.filter(**scope).values_list(
        "signature", "variant", "suite", DAY, "in_outage", "failures", "run_failures"
    )
    for signature, variant, name, day, in_outage, failures, run_failures in signatures:
        suite, night = (variant, name), index[day]
        if in_outage:
            _add(window.in_outage, suite, night, failures)
        else:
            _add(window.by_signature[signature], suite, night, failures + run_failures)
        if run_failures:
            _add(window.reported, suite, night, 0)
            if not in_outage:
                _add(window.run_failures, suite, night, run_failures)
    return window


def _add(counts: Counts, suite: VariantSuite, night: int, count: int) -> None:
    nights = counts[suite]
    nights[night] = nights.get(night, 0) + count
