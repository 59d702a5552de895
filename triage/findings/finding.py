"""One thing to say about a group of failures."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import TypeVar

from triage.findings.failures import FailureFacts
from triage.lib.wording import clipped, counted, day
from triage.models import Signature

LONGEST_QUOTE = 140


@dataclass(frozen=True)
class Stop:
    """It has been quiet for long enough."""

    last_night: date
    passed_since: bool  # if not, its tests are skipped, gone or failing in another way
    same_commit: bool = False
    fails_otherwise: bool = False
    followed_by: Signature | None = None

    def __str__(self) -> str:
        if self.fails_otherwise:
            said = f"Not fixed: after {day(self.last_night)} its tests failed another way"
            if not self.followed_by:
                return f"{said}."
            return (
                f"{said}, with {quoted(self.followed_by.title)}. If that is the same problem, merge the two."
            )
        if not self.passed_since:
            return f"Not seen after {day(self.last_night)}, but no pass since shows that it is fixed."
        how = " with no new commit, which points to the cloud" if self.same_commit else ""
        return f"It stopped after {day(self.last_night)}{how}."


@dataclass(eq=False)
class Finding:
    label: str  # what kind of thing it is, such as "Quota"
    subject: str  # what it is about, such as "N2_CPUS in us-central1"
    statement: str  # what happened
    strikes: list[FailureFacts]  # the released name of `failures`
    advice: str = ""
    has_facts: bool = True  # if not, the subject is its signature's title
    stop: Stop | None = None

    @property
    def failures(self) -> list[FailureFacts]:
        """Oldest first."""
        return self.strikes

    @property
    def sentence(self) -> str:
        """All of it in one line of plain text."""
        return " ".join(f"{self.statement} {self.conclusion}".split())

    @property
    def conclusion(self) -> str:
        return str(self.stop or self.advice)

    @property
    def count(self) -> int:
        return len(self.failures)

    @property
    def latest(self) -> FailureFacts:
        return self.failures[-1]

    @property
    def last_night(self) -> date:
        return self.latest.night

    @cached_property
    def signature_key(self) -> str:
        """That of most of its failures."""
        return Counter(failure.signature_key for failure in self.failures).most_common(1)[0][0]


AnyFinding = TypeVar("AnyFinding", bound=Finding)


def ranked(findings: Iterable[AnyFinding]) -> list[AnyFinding]:
    return sorted(findings, key=lambda finding: (finding.stop is not None, -finding.count, finding.subject))


def extent(failures: list[FailureFacts]) -> str:
    """Such as "12 failures in 3 tests"."""
    tests = {failure.test_id for failure in failures} - {None}
    where = f"in {counted(len(tests), 'test')}" if tests else "of the run"
    return f"{counted(len(failures), 'failure')} {where}"


def quoted(text: str) -> str:
    return f"“{clipped(text, LONGEST_QUOTE)}”"


def by_facts(findings: Sequence[Finding]) -> tuple[list[FailureFacts], list[FailureFacts]]:
    """Their failures with facts, and those without. One failure can be in several findings of drift."""
    named = {each.failure_id: each for one in findings if one.has_facts for each in one.failures}
    return list(named.values()), [each for one in findings if not one.has_facts for each in one.failures]
