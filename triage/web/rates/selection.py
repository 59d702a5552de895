"""The rows of the tests page: which series match the filters, and in what order."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from triage.inbox.owners import owned_by
from triage.models import Project, Series, SeriesMonth, SeriesMonthCategory
from triage.models.projects import Visitor
from triage.web.rates.filters import TestsFilters
from triage.web.rates.monthly import Figures

MOST_SEARCH_WORDS = 12


def series_figures(project: Project, without_outages: bool, category: str | None = None) -> Figures:
    return Figures(
        SeriesMonth.objects.filter(project=project),
        SeriesMonthCategory.objects.filter(project=project),
        "series",
        without_outages,
        category,
    )


class Selection:
    def __init__(self, project: Project, filters: TestsFilters, user: Visitor) -> None:
        self.filters = filters
        self.figures = series_figures(project, filters.without_outages, filters.value("category"))
        conditions = self._conditions(project, user)
        self._any_verdict = project.series.filter(*conditions)
        if verdict := filters.value("verdict"):
            conditions.append(Q(verdict=verdict))
        self.series: QuerySet[Series] = project.series.filter(*conditions)
        self._ranked = self.figures.where(series__in=self.series) if conditions else self.figures

    def verdict_counts(self) -> dict[str, int]:
        return dict(self._any_verdict.values_list("verdict").annotate(Count("pk")))

    def worst_first(self) -> Iterator[int]:
        """Ids of those that failed in the ranking months, then earlier in the span, then the rest by name.

        Each group is only looked up if a page reaches it, so the first pages read three months of figures.
        """
        seen: set[int] = set()
        for span in dict.fromkeys([self.filters.ranking_span, self.filters.span]):
            ranked = self._ranked.worst_first(span)
            yield from (pk for pk in ranked if pk not in seen)
            seen.update(ranked)
        by_name = self.series.alias(idle=Q(verdict="inactive")).order_by(
            "idle", "test__suite", "test__name", "variant"
        )
        yield from (pk for pk in by_name.values_list("pk", flat=True) if pk not in seen)

    def _conditions(self, project: Project, user: Visitor) -> list[Any]:
        value, span = self.filters.value, self.filters.span
        words = (value("q") or "").split()[:MOST_SEARCH_WORDS]
        conditions: list[Any] = [
            Q(test__name__icontains=word) | Q(test__suite__icontains=word) for word in words
        ]
        if value("suite"):
            conditions.append(Q(test__suite=value("suite")))
        if value("variant"):
            conditions.append(Q(variant__name__iexact=value("variant")))
        if value("mine"):
            conditions.append(Q(test__in=owned_by(project, user)))
        if value("category"):
            conditions.append(Q(pk__in=self.figures.failing(span).values("series")))
        elif self.filters.has_dates:
            ran = SeriesMonth.objects.filter(series=OuterRef("pk"), month__range=span.bounds)
            conditions.append(Exists(ran))
        return conditions
