"""Keeps the history as it stood after a few nights, so that a change replays only the nights after it."""

from collections.abc import Iterable
from datetime import date
from math import log2

from triage.models import Project
from triage.stats import snapshots
from triage.stats.history import History


class CheckpointPlan:
    def __init__(self, project: Project, changed: date) -> None:
        """It resumes from the latest history that a change to this night leaves true."""
        self._project = project
        still_true = project.checkpoints.filter(night__lt=changed, version=snapshots.VERSION)
        self._old = set(still_true.values_list("night", flat=True))
        self._new: dict[date, bytes] = {}
        self._wanted: set[date] = set()
        self.resumed_after = max(self._old, default=date.min)

    def resume(self, coming: Iterable[date]) -> History:
        self._wanted = worth_keeping([*self._old, *coming])
        if not self._old:
            return History()
        return snapshots.from_bytes(bytes(self._project.checkpoints.get(night=self.resumed_after).snapshot))

    def offer(self, night: date, history: History) -> None:
        if night in self._wanted:
            self._new[night] = snapshots.to_bytes(history)

    def save(self) -> None:
        self._project.checkpoints.exclude(night__in=self._old & self._wanted).delete()
        for night, snapshot in self._new.items():
            self._project.checkpoints.create(night=night, version=snapshots.VERSION, snapshot=snapshot)


def worth_keeping(nights: Iterable[date]) -> set[date]:
    """The last two nights, which late runs change most, and one each of up to 3, 15, 63… days before."""
    newest_first = sorted(nights, reverse=True)
    oldest_by_age = {int(log2((newest_first[0] - night).days)) // 2: night for night in newest_first[1:]}
    return {*newest_first[:2], *oldest_by_age.values()}
