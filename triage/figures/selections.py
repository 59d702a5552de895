"""How many failures of a selection each signature has, in which tests, and on which nights."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from django.db.models import Count, Max, Min

from triage.models.bulk import DAY
from triage.models.failures import FailureQuerySet


class TestShare(NamedTuple):
    test_id: int | None  # None for failures of the run
    suite: str
    name: str | None
    failures: int
    first: date
    last: date


@dataclass
class SignatureShare:
    by_test: list[TestShare]  # the latest and most frequent first

    @property
    def tests(self) -> list[TestShare]:
        return [each for each in self.by_test if each.test_id]

    @property
    def failures(self) -> int:
        return sum(each.failures for each in self.by_test)

    @property
    def first(self) -> date:
        return min(each.first for each in self.by_test)

    @property
    def last(self) -> date:
        return self.by_test[0].last


def shares_by_signature(failures: FailureQuerySet) -> dict[int, SignatureShare]:
    return shares_by("signature", failures)


def shares_by(field: str, failures: FailureQuerySet) -> dict[int, SignatureShare]:
    rows = (
        failures.listed()
        .values_list(field, "test", "suite", "test__name")
        .annotate(Count("pk"), first=Min(DAY), last=Max(DAY))
    )
    found = defaultdict(list)
    for pk, test_id, suite, name, count, first, last in rows:
        found[pk].append(TestShare(test_id, suite, name, count, *map(date.fromisoformat, (first, last))))
    return {pk: SignatureShare(sorted(shares, key=_rank)) for pk, shares in found.items()}


def _rank(share: TestShare) -> tuple[int, int, str, str]:
    return -share.last.toordinal(), -share.failures, share.suite, share.name or ""
