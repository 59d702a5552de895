"""The API's read-only routes. Their rows are those that the commands print."""

from functools import partial
from typing import Any

from django.db.models import Prefetch
from django.http import HttpRequest
from ninja import Query, Router

from triage.api import listings, schemas
from triage.api.access import TOKEN_OR_VISITOR, project_to_read
from triage.api.paging import given, page_of
from triage.api.schemas import DatedFilter, Page, Paging, SeriesFilter, TestFilter, Text
from triage.classify.categories import Category
from triage.figures import rate_table
from triage.lib.dates import month_of
from triage.tickets.failure_rows import failure_rows
from triage.tickets.models import Link, Ticket

router = Router(tags=["Read"], auth=TOKEN_OR_VISITOR)


@router.get("/projects/{project}/tests", response=Page[schemas.TestRow])
def tests(request: HttpRequest, project: str, query: Query[TestFilter]) -> dict[str, Any]:
    found = project_to_read(request, project).tests.filter(merged_into=None).order_by("suite", "name")
    found = found.filter(**given(suite=query.suite, name=query.test))
    return page_of(
        request, query, found, lambda page: ({"id": t.pk, "suite": t.suite, "test": t.name} for t in page)
    )


@router.get("/projects/{project}/rates", response=Page[schemas.RateRow])
def rates(request: HttpRequest, project: str, query: Query[DatedFilter]) -> dict[str, Any]:
    """A row per test, variant and month. `since` and `until` choose whole months."""
    found = rate_table.months_of(project_to_read(request, project)).filter(
        **given(
            series__test__suite=query.suite,
            series__test__name=query.test,
            series__variant__name=query.variant,
            month__gte=query.since and month_of(query.since),
            month__lte=query.until,
        )
    )
    return page_of(request, query, found, rate_table.rate_rows)


@router.get("/projects/{project}/failures", response=Page[schemas.FailureRow])
def failures(
    request: HttpRequest,
    project: str,
    query: Query[DatedFilter],
    category: Category | None = None,
    signature: Text = "",
) -> dict[str, Any]:
    """A row per result with a failed attempt and per failure of a run, oldest first."""
    readable = project_to_read(request, project)
    found = listings.failures_of(readable).filter(
        **given(
            suite=query.suite,
            test__name=query.test,
            variant__name=query.variant,
            night__gte=query.since,
            night__lte=query.until,
            category=category,
        )
    )
    if signature:
        found = found.filter(pk__in=readable.failures.of_signature(signature))
    return page_of(request, query, found, partial(failure_rows, readable))


@router.get("/projects/{project}/verdicts", response=Page[schemas.VerdictRow])
def verdicts(
    request: HttpRequest, project: str, query: Query[SeriesFilter], verdict: Text = ""
) -> dict[str, Any]:
    """A row per test and variant, as of the latest night with data."""
    found = listings.series_of(project_to_read(request, project)).filter(
        **given(test__suite=query.suite, test__name=query.test, variant__name=query.variant, verdict=verdict)
    )
    return page_of(request, query, found, listings.verdict_rows)


@router.get("/projects/{project}/tickets", response=Page[schemas.TicketRow])
def tickets(request: HttpRequest, project: str, query: Query[Paging]) -> dict[str, Any]:
    """Linked tickets, with what each covers and whether its fix held."""
    links = Prefetch("links", Link.objects.live().select_related("signature", "test").order_by("pk"))
    linked = Ticket.objects.linked().filter(project=project_to_read(request, project))
    return page_of(request, query, linked.prefetch_related(links).order_by("pk"), partial(map, _ticket_row))


def _ticket_row(ticket: Ticket) -> dict[str, Any]:
    return vars(ticket) | {"links": [listings.link_row(link) for link in ticket.links.all()]}
