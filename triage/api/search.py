"""The API's search. Its rows are those that the `search` command prints."""

from datetime import date
from typing import Any

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema

from triage.api.access import TOKEN_OR_VISITOR, project_to_read
from triage.api.paging import page_of
from triage.api.schemas import Page, Paging
from triage.search.facts import FactFilters
from triage.search.results import Search

router = Router(tags=["Read"], auth=TOKEN_OR_VISITOR)


class SearchQuery(Paging):
    q: str = Field("", description="Some words, part of a name, or a whole error. It has no syntax.")
    resource: str = ""
    zone: str = Field("", description="A zone or a region.")
    error_code: str = ""


class MatchingTest(Schema):
    suite: str
    test: str


class SearchRow(Schema):
    signature: str
    title: str
    failures: int = Field(description="Those that match. The tests, nights and tickets are theirs too.")
    tests: list[MatchingTest]
    first_seen: date
    last_seen: date
    tickets: list[str]


@router.get("/projects/{project}/search", response=Page[SearchRow])
def search(request: HttpRequest, project: str, query: Query[SearchQuery]) -> dict[str, Any]:
    """A row per signature with a failure whose text, test, suite or ticket matches. The latest come first."""
    filters = FactFilters(query.resource, query.zone, query.error_code)
    hits = Search(project_to_read(request, project), query.q, filters).hits
    return page_of(request, query, hits, lambda page: (hit.listed() for hit in page))
