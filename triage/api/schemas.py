"""What the API takes and gives."""

from datetime import date, datetime
from typing import Annotated, Any, Generic, TypeVar

from ninja import Field, Schema
from pydantic import StringConstraints, create_model

from triage.classify.categories import Category

Item = TypeVar("Item")
Text = Annotated[str, StringConstraints(pattern=r"^[^\x00]*$")]


class Paging(Schema):
    limit: int = Field(100, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=10**9)


class TestFilter(Paging):
    suite: Text = ""
    test: Text = Field("", description="The test's whole name.")


class SeriesFilter(TestFilter):
    variant: Text = ""


class DatedFilter(SeriesFilter):
    since: date | None = Field(None, description="The first night.")
    until: date | None = Field(None, description="The last night.")


class Page(Schema, Generic[Item]):
    count: int = Field(description="Rows in all pages.")
    next: str | None = Field(description="The next page's address.")
    items: list[Item]


class TestRow(Schema):
    id: int
    suite: str
    test: str


class _MonthlyRate(Schema):
    suite: str
    test: str
    variant: str
    month: str = Field(examples=["2023-03"])
    runs: int = Field(description="Results that passed, failed or passed on retry.")
    failures: int
    skips: int
    rate: float | None = Field(description="From 0 to 1; null with no runs.")
    low: float | None = Field(description="The ends of the 95% Wilson interval.")
    high: float | None


_category_counts: dict[str, Any] = {category.value: (int, ...) for category in Category}
RateRow: Any = create_model("RateRow", __base__=_MonthlyRate, **_category_counts)


class FailureRow(Schema):
    run: str
    started_at: datetime
    suite: str
    test: str | None = Field(description="Null for a failure of the run.")
    variant: str
    category: Category
    cause: str
    signature: str
    evidence: str
    facts: dict[str, Any]
    tickets: list[str]
    id: int = Field(description="For reading its full text, and for correcting it.")


class VerdictRow(Schema):
    suite: str
    test: str
    variant: str
    verdict: str
    since: date | None
    reason: str


class TicketLink(Schema):
    signature: str | None
    suite: str | None
    test: str | None


class TicketRow(Schema):
    reference: str
    url: str
    title: str
    state: str
    assignee: str
    closed_at: datetime | None
    fix_state: str
    fix_sentence: str
    links: list[TicketLink]
