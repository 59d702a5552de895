"""Failures as plain rows with their facts."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from datetime import date
from functools import cache
from typing import Any, NamedTuple

from django.db.models import Q, TextField
from django.db.models.functions import Cast

from triage.models import Project

COLUMNS = (
    *("pk", "variant", "suite", "series", "test", "test__name"),
    *("signature", "signature__key", "signature__title", "cause", "duration"),
)


class FailureFacts(NamedTuple):
    night: date
    facts: dict[str, Any]
    failure_id: int
    variant_id: int
    suite: str
    # None for a failure of the run.
    series_id: int | None
    test_id: int | None
    test_name: str | None
    signature_id: int
    signature_key: str
    title: str
    cause: str
    duration: float | None


def load_failures(project: Project, first: date, last: date, kind: Q, narrow: Q | None) -> list[FailureFacts]:
    """Oldest first."""
    found = project.failures.listed().filter(kind, narrow or Q(), night__range=(first, last))
    # Thousands of rows share a few nights and sets of facts, so each is read as text and parsed once.
    night_of, facts_of = cache(date.fromisoformat), cache(json.loads)
    rows = found.order_by("night", "pk").values_list(
        Cast("night", TextField()), Cast("message__facts", TextField()), *COLUMNS
    )
    return [FailureFacts(night_of(night), facts_of(facts), *rest) for night, facts, *rest in rows]


def grouped(
    failures: Iterable[FailureFacts], key: Callable[[FailureFacts], Hashable]
) -> dict[Any, list[FailureFacts]]:
    groups = defaultdict(list)
    for failure in failures:
        groups[key(failure)].append(failure)
    return groups
