"""The rows that the API gives, some of which the `failures` and `verdicts` commands print too."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from triage.decisions.signatures import Decisions
from triage.figures.nights import series_so_far
from triage.models import Failure, Project, Series
from triage.tickets.models import Link

VERDICT_COLUMNS = ("suite", "test", "variant", "verdict", "since", "reason")


def failures_of(project: Project) -> QuerySet[Failure]:
    return project.failures.listed().order_by("run__started_at", "run__ci_id", "suite", "test__name", "pk")


def series_of(project: Project) -> QuerySet[Series]:
    return (
        series_so_far(project)
        .filter(test__merged_into=None)
        .order_by("test__suite", "test__name", "variant__name")
    )


def verdict_rows(series: QuerySet[Series]) -> Iterator[dict[str, Any]]:
    rows = series.values_list("test__suite", "test__name", "variant__name", "verdict", "since", "reason")
    return (dict(zip(VERDICT_COLUMNS, row, strict=True)) for row in rows.iterator())


def link_row(link: Link) -> dict[str, Any]:
    return {
        "signature": link.signature and link.signature.key,
        "suite": link.test and link.test.suite,
        "test": link.test and link.test.name,
    }


def decided(decisions: Decisions) -> dict[str, Any]:
    snooze, assignment = decisions.snooze, decisions.assignment
    return {
        "snooze": snooze and signed(snooze),
        "assignment": assignment and signed(assignment) | {"user": assignment.user.get_username()},
        "notes": [signed(note) for note in decisions.notes],
    }


def signed(decision: Any) -> dict[str, Any]:
    """A snooze, assignment, note or correction. The route's schema picks from its fields."""
    by = decision.created_by and decision.created_by.get_username()
    return vars(decision) | {"by": by, "at": decision.created_at}
