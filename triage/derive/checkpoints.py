"""Keeps the history as it stood after a few nights, so that a change replays only the nights after it."""

from collections.abc import Iterable
from datetime import date
from math import log2

from triage.models import Project
from triage.stats import snapshots
from triage.stats.history import History


def resume_before(project: Project, night: date) -> tuple[History, date]:
    """The latest history that a change to this night leaves true, and its last night. Drops the others."""
    project.checkpoints.exclude(night__lt=night, version=snapshots.VERSION).delete()
    latest = project.checkpoints.order_by("night").last()
    if latest is None:
        return History(), date.min
    return snapshots.from_bytes(bytes(latest.snapshot)), latest.night


def thin_out(project: Project, coming: Iterable[date]) -> set[date]:
    """Drops the checkpoints that are no longer worth keeping, and returns the nights that should have one."""
    wanted = worth_keeping([*project.checkpoints.values_list("night", flat=True), *coming])
    project.checkpoints.exclude(night__in=wanted).delete()
    return wanted


def worth_keeping(nights: Iterable[date]) -> set[date]:
    """The last two nights, which late runs change most, and one each of up to 3, 15, 63… days before."""
    newest_first = sorted(nights, reverse=True)
    oldest_by_age = {int(log2((newest_first[0] - night).days)) // 2: night for night in newest_first[1:]}
    return {*newest_first[:2], *oldest_by_age.values()}


def save(project: Project, night: date, history: History) -> None:
    project.checkpoints.create(night=night, version=snapshots.VERSION, snapshot=snapshots.to_bytes(history))
