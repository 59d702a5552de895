"""Finds the tests whose verdict a night changed."""

from functools import reduce

import numpy as np

from triage.stats.history import History
from triage.stats.nights import Records
from triage.stats.verdicts import decide

# Each run adds to `runs` and `failures`. A change in any of these fields is more than that.
WATCHED = (
    "verdict",
    "since",
    "runs_at_start",
    "earlier_failures",
    "earlier_runs",
    "last_good_run",
    "first_bad_run",
)
NO_VERDICT = -1


class VerdictWatch:
    """Follows a history from one night to the next. Verdicts are places in `verdicts.BY_CODE`."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._decisions = decide(history)

    def changes(self, recounted: list[int]) -> tuple[Records, list[int]]:
        """The decisions that differ from those at the last call, and the verdict that each replaces.

        `recounted` is the series whose earlier results now count differently. They are always included.
        """
        before, now = self._decisions, decide(self._history)
        self._decisions = now
        if len(before) < len(now):
            known, before = before, np.zeros_like(now)
            before["verdict"] = NO_VERDICT
            before[np.searchsorted(now["series"], known["series"])] = known
        changed = reduce(np.logical_or, (before[name] != now[name] for name in WATCHED))
        changed[np.searchsorted(now["series"], recounted)] = True
        return now[changed], before["verdict"][changed].tolist()
