"""The latest nights of a project, as the plain counts that the inbox is judged from."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from statistics import median

Lane = tuple[int, str]  # a suite in a variant
Counts = dict[Lane, dict[int, int]]  # by the night's place in `Window.nights`


def no_counts() -> Counts:
    return defaultdict(dict)


@dataclass
class Window:
    """`runs`, `failures` and `strikes` leave out what belongs to an outage."""

    nights: list[date]  # those with data, oldest first
    reported: Counts = field(default_factory=no_counts)  # results of any kind; 0 if only the run failed
    runs: Counts = field(default_factory=no_counts)
    failures: Counts = field(default_factory=no_counts)
    run_failures: Counts = field(default_factory=no_counts)
    outage_failures: Counts = field(default_factory=no_counts)
    # By signature, with failures of the run.
    strikes: dict[int, Counts] = field(default_factory=lambda: defaultdict(no_counts))
    outage_strikes: dict[int, Counts] = field(default_factory=lambda: defaultdict(no_counts))

    @property
    def latest(self) -> int:
        return len(self.nights) - 1

    @cached_property
    def exposure(self) -> dict[Lane, list[float]]:
        """The chance that each lane had to fail on each night: 1 as usual, 2 if it ran twice, 0 for none."""
        return {lane: self._exposure(lane) for lane in self.reported}

    def _exposure(self, lane: Lane) -> list[float]:
        runs, lost = self.runs[lane], self.outage_failures[lane]
        usual = median([count for count in runs.values() if count] or [1])
        exposure = [0.0] * len(self.nights)
        for night, count in runs.items():
            # Part of a suite may hold all its bad tests or none. So an earlier night that is mostly missing
            # says nothing, and the latest is taken for a whole one, which never makes it look worse.
            enough = 2 * count >= usual or (night == self.latest and count)
            if enough and count >= lost.get(night, 0):
                exposure[night] = max(1.0, count / usual)
        for night in self.run_failures[lane]:
            exposure[night] = exposure[night] or 1.0
        return exposure
