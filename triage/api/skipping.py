"""The tests to skip, and those that are switched off."""

from datetime import date
from enum import IntEnum, StrEnum
from functools import partial
from typing import Any, Literal

from django.http import HttpRequest, HttpResponse
from ninja import Field, Query, Router, Schema

from triage.api.access import TOKEN_OR_VISITOR, project_to_read
from triage.api.paging import page_of
from triage.api.schemas import Page, Paging, Text
from triage.figures.recent_rates import WINDOWS, RecentRate
from triage.figures.window import WINDOW_NIGHTS
from triage.inbox import skipping
from triage.inbox.skip_forms import SKIP_FORMS
from triage.inbox.switched_off import SwitchedOff
from triage.inbox.switched_off import switched_off as switched_off_tests
from triage.models import Project, Series
from triage.models.naming import named_scope
from triage.tickets.trackers import State

Nights: Any = IntEnum("Nights", {f"last_{count}": count for count in WINDOWS})  # type: ignore[misc]
FormName: Any = StrEnum("FormName", list(SKIP_FORMS))  # type: ignore[misc]

router = Router(tags=["Read"], auth=TOKEN_OR_VISITOR)


class Scope(Schema):
    variant: Text = ""
    suite: Text = ""


class SkipFilter(Scope):
    verdict: Literal["", "broken", "flaky"] = ""
    min_rate: Text = Field("0", description="Only flaky tests that fail this often, such as 0.2.")
    nights: Nights = Field(Nights(WINDOW_NIGHTS), description="How many the rate covers.")


class SeriesRow(Schema):
    suite: str
    test: str
    variant: str


class SkipRow(SeriesRow):
    verdict: str
    failures: int = Field(description="In the chosen nights, without outages.")
    runs: int
    rate: float | None
    low: float | None = Field(description="The ends of the 95% Wilson interval.")
    high: float | None
    flips: int = Field(description="How often it went from a pass to a failure, or back.")


class NamedTicketRow(Schema):
    reference: str
    url: str
    state: State | None = Field(description="Null if it is not known.")


class SwitchedOffRow(SeriesRow):
    reason: str
    since: date
    last_night: date
    skips: int
    tickets: list[NamedTicketRow] = Field(description="Those that the reason names.")
    can_switch_on: bool = Field(description="Whether it names a ticket, and all were closed as done.")


@router.get("/projects/{project}/skip-list", response=Page[SkipRow])
def skip_list(
    request: HttpRequest, project: str, query: Query[SkipFilter], paging: Query[Paging]
) -> dict[str, Any]:
    """The broken and flaky tests, each with its rate."""
    return page_of(
        request, paging, _to_skip(project_to_read(request, project), query), partial(map, _skip_row)
    )


@router.get("/projects/{project}/skip-list/{form}", summary="Skip list, for a test runner")
def skip_list_text(
    request: HttpRequest, project: str, form: FormName, query: Query[SkipFilter]
) -> HttpResponse:
    """The whole list as plain text, as the `skip_list` command prints it."""
    readable = project_to_read(request, project)
    written = skipping.written_as(SKIP_FORMS[form], readable, _to_skip(readable, query), bool(query.suite))
    return HttpResponse(written.text, content_type="text/plain; charset=utf-8")


@router.get("/projects/{project}/switched-off", response=Page[SwitchedOffRow])
def switched_off(
    request: HttpRequest, project: str, query: Query[Scope], paging: Query[Paging]
) -> dict[str, Any]:
    """Tests that have only been skipped since they last ran. Those with a closed ticket come first."""
    readable = project_to_read(request, project)
    rows = switched_off_tests(readable, *named_scope(readable, query.variant, query.suite))
    return page_of(request, paging, rows, partial(map, _switched_off_row))


def _to_skip(project: Project, query: SkipFilter) -> list[RecentRate]:
    variant, suite = named_scope(project, query.variant, query.suite)
    least_rate = skipping.parse_least_rate(query.min_rate)
    return skipping.skip_list(project, query.verdict, variant, suite, least_rate, int(query.nights))


def _series_row(series: Series) -> dict[str, Any]:
    return {"suite": series.test.suite, "test": series.test.name, "variant": series.variant.name}


def _skip_row(row: RecentRate) -> dict[str, Any]:
    rate = row.rate
    counts = {
        "failures": rate.failures,
        "runs": rate.runs,
        "rate": rate.value,
        "low": rate.low,
        "high": rate.high,
    }
    return _series_row(row.series) | {"verdict": row.series.verdict, "flips": row.flips} | counts


def _switched_off_row(row: SwitchedOff) -> dict[str, Any]:
    return _series_row(row.series) | {
        "reason": row.reason,
        "since": row.streak.since,
        "last_night": row.streak.last,
        "skips": row.streak.skips,
        "tickets": row.tickets,
        "can_switch_on": row.can_switch_on,
    }
