"""Failures as plain rows with their tickets, for the `failures` command, its download and the API."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from triage.models import Failure, Project
from triage.tickets.coverage import Coverage

FAILURE_COLUMNS = (
    *("run", "started_at", "suite", "test", "variant"),
    *("category", "cause", "signature", "evidence", "facts", "tickets"),
)


def failure_rows(project: Project, failures: QuerySet[Failure]) -> Iterator[dict[str, Any]]:
    coverage = Coverage(project)
    related = failures.select_related("run", "test", "variant", "signature", "message")
    for failure in related.defer("message__text", "message__excerpt").iterator():
        tickets = coverage.linked_tickets(
            failure.signature_id, failure.test_id, failure.suite, failure.outage_id
        )
        yield {
            "run": failure.run.ci_id,
            "started_at": failure.run.started_at,
            "suite": failure.suite,
            "test": failure.test.name if failure.test else None,
            "variant": failure.variant.name,
            "category": failure.category,
            "cause": failure.cause,
            "signature": failure.signature.key,
            "evidence": failure.evidence,
            "facts": failure.message.facts,
            "tickets": [ticket.reference for ticket in tickets],
            "id": failure.pk,
        }
