"""What a check found."""

from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from typing import Any

from triage.lib.wording import counted, day, some_of
from triage.models import Message, Project, Series, Signature
from triage.stats.rates import Rate
from triage.tickets.models import Ticket

TABLE_COLUMNS = ("suite", "test", "status", "category", "signature", "reason", "tickets")
COLUMNS = (*TABLE_COLUMNS, "variant", "failures", "runs", "rate", "since", "name_only", "passed_on_retry")


class Standing(StrEnum):
    NEW = "new"
    KNOWN = "known"
    ENVIRONMENT = "environment"

    @property
    def heading(self) -> str:
        return {"new": "New", "known": "Known from the nightlies", "environment": "The environment's"}[self]


@dataclass(frozen=True, slots=True)
class Judgement:
    status: Standing
    reason: str
    rate: Rate = Rate()  # noqa: RUF009 - of a known failure: how often the test failed this way
    since: date | None = None  # the first of the compared nights that had it
    name_only: bool = False


@dataclass(frozen=True, slots=True)
class CheckedFailure:
    suite: str
    test: str | None  # None for a failure of the run
    test_id: int | None  # None too for a test that the project does not have
    variant: str  # empty if it was compared with all of them
    message: Message
    signature: Signature
    category: str
    evidence: str
    tickets: list[Ticket]
    passed_on_retry: bool
    judgement: Judgement

    @property
    def signature_is_stored(self) -> bool:
        return self.signature.pk > 0

    def as_row(self) -> dict[str, Any]:
        judged = self.judgement
        return {
            "suite": self.suite,
            "test": self.test,
            "status": judged.status.value,
            "category": str(self.category),
            "signature": self.signature.key,
            "reason": judged.reason,
            "tickets": [ticket.reference for ticket in self.tickets],
            "variant": self.variant or None,
            "failures": judged.rate.failures if judged.rate.runs else None,
            "runs": judged.rate.runs or None,
            "rate": judged.rate.value,
            "since": judged.since,
            "name_only": judged.name_only,
            "passed_on_retry": self.passed_on_retry,
        }


@dataclass
class Check:
    project: Project
    results: int = 0  # that passed or failed
    failures: list[CheckedFailure] = field(default_factory=list)  # the new ones first
    broken_but_passing: list[Series] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    as_of: date | None = None  # the latest night that it was compared with

    @property
    def by_standing(self) -> dict[Standing, list[CheckedFailure]]:
        return {each: [f for f in self.failures if f.judgement.status is each] for each in Standing}

    @property
    def passed(self) -> bool:
        return not self.by_standing[Standing.NEW]

    @property
    def headline(self) -> str:
        new = self.by_standing[Standing.NEW]
        return counted(len(new), "new failure") if new else "No new failures"

    @property
    def summary(self) -> str:
        """What was compared, and what was excused."""
        nightlies = f"the nightlies up to {day(self.as_of)}" if self.as_of else "no nightlies"
        sentences = [f"Compared {counted(self.results, 'result')} with {nightlies}."]
        _, known, environment = self.by_standing.values()
        counts = ((known, "known failure"), (environment, "environment failure"))
        if excused := [counted(len(failures), words) for failures, words in counts if failures]:
            by_name = sum(each.judgement.name_only for each in known)
            caveat = f"; {counted(by_name, 'match is|matches are')} by name only" if by_name else ""
            sentences.append(f"Excused {some_of(excused)}{caveat}.")
        return " ".join(sentences)
