"""Reads the prepared monthly figures into frames."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from typing import Any, NamedTuple

import pandas as pd
from django.db.models import Q, QuerySet, Sum

from triage.classify.categories import Category
from triage.figures.months import Span
from triage.stats.rates import Rate, wilson_interval


class Month(NamedTuple):
    start: date
    rate: Rate
    skips: int
    by_category: dict[str, int]

    @property
    def breakdown(self) -> str:
        """Such as "Capacity 7, Timeout 3"."""
        return ", ".join(f"{Category(name).label} {count:,}" for name, count in category_totals([self]))


@dataclass(frozen=True)
class Figures:
    """Counts and their split by category, for each value of the column `key`: a series, suite or project.

    With a `category`, only its failures count, out of all the runs.
    """

    counts: QuerySet[Any]
    categories: QuerySet[Any]
    key: str
    without_outages: bool = False
    category: str | None = None

    def where(self, **conditions: Any) -> "Figures":
        return replace(
            self, counts=self.counts.filter(**conditions), categories=self.categories.filter(**conditions)
        )

    def failing(self, span: Span) -> QuerySet[Any]:
        """The rows of `categories` that count as failures."""
        rows = self.categories.filter(month__range=span.bounds)
        rows = rows.filter(category=self.category) if self.category else rows
        return rows.filter(in_outage=False) if self.without_outages else rows

    def worst_first(self, span: Span) -> list[Any]:
        """The keys that failed, by the low end of their rate's interval, so 1 of 1 comes after 28 of 30."""
        failing = self.failing(span)
        among_them = Q(month__range=span.bounds, **{f"{self.key}__in": failing.values(self.key)})
        failures = self._totals(failing, "failures")
        runs = self._totals(self.counts.filter(among_them), "runs")
        set_aside = {}
        if self.without_outages:
            set_aside = self._totals(self.categories.filter(among_them, in_outage=True), "failures")

        @cache
        def badness(failed: int, ran: int) -> float:
            # A run may be counted between the queries above.
            return wilson_interval(failed, max(failed, ran))[0]

        return sorted(
            sorted(failures),
            key=lambda key: -badness(failures[key], runs.get(key, 0) - set_aside.get(key, 0)),
        )

    def months(self, keys: list[Any], span: Span) -> dict[Any, list[Month]]:
        """Every month of the span for each key. One with no results has no runs, and so no rate."""
        chosen = self.where(month__range=span.bounds, **{f"{self.key}__in": keys})
        index = [self.key, "month"]
        counts = _frame(chosen.counts, index, ["runs", "skips"])
        failures = _frame(chosen.categories, [*index, "category", "in_outage"], ["failures"]).reset_index()
        if self.without_outages:
            in_outage = failures["in_outage"].astype(bool)
            counts["runs"] -= (
                failures[in_outage].groupby(index)["failures"].sum().reindex(counts.index, fill_value=0)
            )
            failures = failures[~in_outage]
        if self.category:
            failures = failures[failures["category"] == self.category]

        by_category: dict[tuple[Any, date], dict[str, int]] = {}
        totals = failures.groupby([*index, "category"])[["failures"]].sum()
        for (key, month, category), count in totals.itertuples(name=None):
            by_category.setdefault((key, month), {})[category] = count
        starts = span.months
        table = {key: {start: Month(start, Rate(), 0, {}) for start in starts} for key in keys}
        for (key, month), runs, skips in counts.itertuples(name=None):
            split = by_category.get((key, month), {})
            failed = sum(split.values())
            table[key][month] = Month(month, Rate(failed, max(failed, runs)), skips, split)
        return {key: list(row.values()) for key, row in table.items()}

    def _totals(self, rows: QuerySet[Any], column: str) -> dict[Any, int]:
        return dict(rows.values_list(self.key).annotate(total=Sum(column)))


def total_rate(months: Sequence[Month]) -> Rate:
    return Rate(sum(month.rate.failures for month in months), sum(month.rate.runs for month in months))


def added_up(rows: Iterable[list[Month]]) -> list[Month]:
    """One row of months from several that cover the same span."""
    return [
        Month(same[0].start, total_rate(same), sum(each.skips for each in same), dict(category_totals(same)))
        for same in zip(*rows, strict=True)
    ]


def category_totals(months: Iterable[Month]) -> list[tuple[str, int]]:
    """The commonest first."""
    totals: Counter[str] = Counter()
    for month in months:
        if month.by_category:
            totals.update(month.by_category)
    return totals.most_common()


def _frame(rows: QuerySet[Any], index: list[str], columns: list[str]) -> pd.DataFrame:
    sums = rows.values_list(*index).annotate(*(Sum(column) for column in columns))
    return pd.DataFrame(list(sums), columns=[*index, *columns]).set_index(index)
