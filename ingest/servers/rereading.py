"""What is new when a build is read again after a re-run."""

import hashlib
from dataclasses import replace
from typing import TypedDict

from triage.reported import ReportedRun


class AlreadyRead(TypedDict, total=False):
    ci_attempt: int
    digests: list[str]


def whats_new(runs: list[ReportedRun], before: AlreadyRead) -> tuple[list[ReportedRun], AlreadyRead]:
    """The runs to store, and what to remember for next time.

    An earlier attempt is not stored again, since it can read differently once its artifacts are gone.
    The latest one is stored where it changed, after all that came before: GitLab replaces results in place.
    """
    stored, known = before.get("ci_attempt", 0), set(before.get("digests", []))
    latest = max((run.ci_attempt for run in runs), default=0)
    new = []
    for run in runs:
        if run.ci_attempt == latest and _digest(run) not in known:
            new.append(replace(run, ci_attempt=max(latest, stored + 1)))
        elif stored < run.ci_attempt < latest:
            new.append(run)
    highest = max([stored, *(run.ci_attempt for run in new)])
    return new, {"ci_attempt": highest, "digests": sorted({_digest(run) for run in runs})}


def _digest(run: ReportedRun) -> str:
    return hashlib.sha256(ascii((run.id, run.variant, run.attempts, run.failures)).encode()).hexdigest()[:20]
