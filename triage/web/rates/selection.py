"""The rows of the tests page: which series match the filters, and in what order."""

from collections.abc import Iterable, Iterator
from datetime import date
from functools import reduce
from operator import or_

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Sum

from triage.decisions.owners import Ownership, owned_by
from triage.figures.clusters import clusters_begun
from triage.figures.events import verdict_news
from triage.figures.monthly import series_figures
from triage.figures.nights import series_so_far
from triage.figures.weeks import Week
from triage.figures.window import WINDOW_NIGHTS
from triage.inbox.skipping import flakiest
from triage.models import Project, Series
from triage.models.bulk import id_list
from triage.models.projects import Visitor
from triage.reports.content.changed_tests import failing_repeatedly
from triage.reports.scope import Scope
from triage.stats.verdict_names import Verdict
from triage.web.rates.filters import TestsFilters

MOST_SEARCH_WORDS = 12


class TestSelection:
    def __init__(self, project: Project, filters: TestsFilters, user: Visitor) -> None:
        self.project, self.filters = project, filters
        self.figures = series_figures(filters.without_outages, filters.value("category"))
        known = series_so_far(project)
        chosen = [*_about_the_test(project, filters, user), *_listed_in_the_mail(project, filters)]
        self._any_verdict = known.filter(*chosen, *self._about_its_months())
        self._news = _news(known.filter(*chosen), filters.value("news"))
        verdict = filters.value("verdict")
        of_verdict = [Q(verdict=verdict)] if verdict else []
        if self._news:
            of_verdict = [self._news[verdict] if verdict else reduce(or_, self._news.values())]
        self.series: QuerySet[Series] = self._any_verdict.filter(*of_verdict)
        matching = known.filter(*chosen, *of_verdict)
        self._among = Q(series__in=matching) if chosen or of_verdict else Q(project=project)

    def verdict_counts(self) -> dict[str, int]:
        if self._news:
            return {name: self._any_verdict.filter(told).count() for name, told in self._news.items()}
        return dict(self._any_verdict.values_list("verdict").annotate(Count("pk")))

    def in_order(self) -> Iterator[int]:
        """Ids of those that the chosen order ranks, and then the rest, worst first."""
        ranked = dict.fromkeys(self._ranked())
        yield from ranked
        yield from (pk for pk in self._worst_first() if pk not in ranked)

    def _ranked(self) -> Iterable[int]:
        match self.filters.chosen_order:
            case "changed":
                troubled = self.series.exclude(verdict__in=(Verdict.HEALTHY, Verdict.INACTIVE))
                lately = troubled.filter(since__gte=self.filters.span.first)
                return lately.order_by("-since", "test__suite", "test__name", "variant").values_list(
                    "pk", flat=True
                )
            case "flakiest":
                listed = set(self.series.filter(verdict=Verdict.FLAKY).values_list("pk", flat=True))
                ranked = flakiest(self.project, None, "", WINDOW_NIGHTS)
                return [each.series.pk for each in ranked if each.series.pk in listed]
            case "time":
                first, last = self.filters.ranking_span.nights
                counted = self.filters.counted(
                    self.project, first=first, last=last, category=self.figures.category or ""
                )
                lost = counted.failures.filter(series__in=self.series, duration__gt=0).values("series")
                return [
                    row["series"]
                    for row in lost.annotate(seconds=Sum("duration")).order_by("-seconds", "series")
                ]
        return ()

    def _worst_first(self) -> Iterator[int]:
        """Ids of those that failed in the ranking months, then earlier in the span, then the rest by name.

        Each group is only looked up if a page reaches it, so the first pages read three months of figures.
        """
        seen: set[int] = set()
        for span in dict.fromkeys([self.filters.ranking_span, self.filters.span]):
            ranked = self.figures.worst_first(span, self._among)
            yield from (pk for pk in ranked if pk not in seen)
            seen.update(ranked)
        by_name = self.series.alias(idle=Q(verdict=Verdict.INACTIVE)).order_by(
            "idle", "test__suite", "test__name", "variant"
        )
        yield from (pk for pk in by_name.values_list("pk", flat=True) if pk not in seen)

    def _about_its_months(self) -> list[Exists]:
        span, own = self.filters.span, self.figures.where(series=OuterRef("pk"))
        if self.figures.category:
            return [Exists(own.failing(span))]
        # With no dates, even a test that last ran years ago can be found.
        return [Exists(own.counts.filter(month__range=span.bounds))] if self.filters.has_dates else []


def _news(series: QuerySet[Series], last: date | None) -> dict[str, Q]:
    """By verdict, the series that were news in the week to that night, whatever they are now."""
    if last is None:
        return {}
    # Read first: nested in the page's queries, it takes PostgreSQL minutes until it has statistics.
    found = {
        each: verdict_news(series, Week(last), each).values_list("series", flat=True) for each in Verdict
    }
    return {verdict.value: Q(pk__in=id_list(ids)) for verdict, ids in found.items()}


def _listed_in_the_mail(project: Project, filters: TestsFilters) -> Iterator[Q]:
    if last := filters.value("repeating"):
        yield Q(pk__in=id_list(failing_repeatedly(Scope(project), Week(last))))
    if last := filters.value("together"):
        clusters = clusters_begun(project, *Week(last).bounds)
        chosen = [each for each in clusters if filters.value("began") in (None, each.night)]
        yield Q(pk__in=id_list(member.series_id for each in chosen for member in each.members))


def _about_the_test(project: Project, filters: TestsFilters, user: Visitor) -> list[Q]:
    words = (filters.value("q") or "").split()[:MOST_SEARCH_WORDS]
    conditions = [Q(test__name__icontains=word) | Q(test__suite__icontains=word) for word in words]
    if suite := filters.value("suite"):
        conditions.append(Q(test__suite=suite))
    if variant := filters.value("variant"):
        conditions.append(Q(variant__name__iexact=variant))
    if filters.value("mine"):
        conditions.append(Q(test__in=owned_by(project, user)))
    if team := filters.chosen_team:
        conditions.append(Q(test__in=Ownership(project, team=team).tests))
    return conditions
