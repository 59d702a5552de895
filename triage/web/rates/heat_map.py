"""The cells of a heat map. They are written here, as a template is too slow for thousands of them."""

from bisect import bisect_right
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from django.utils.html import escape
from django.utils.safestring import SafeString

from triage.figures.monthly import Months
from triage.figures.months import MonthRange
from triage.figures.tallies import total
from triage.models import Series
from triage.stats.rates import Rate


class Scale(NamedTuple):
    """The rates at which the second to fifth shades begin. The first is for any failure at all."""

    steps: tuple[float, ...]

    @property
    def labels(self) -> list[str]:
        return [f"under {self.steps[0]:.0%}", *(f"{step:.0%}+" for step in self.steps)]

    def shade(self, rate: Rate) -> int:
        return 1 + bisect_right(self.steps, rate.failures / rate.runs) if rate.failures else 0


TEST_SCALE = Scale((0.1, 0.25, 0.5, 0.9))
SUITE_SCALE = Scale((0.02, 0.05, 0.15, 0.4))


class HeatMapRow(NamedTuple):
    name: str
    series: Series | None  # None for a suite
    url: str
    cells: SafeString
    ranking_rate: Rate
    main_category: str | None


class HeatMap:
    def __init__(self, span: MonthRange, ranking_span: MonthRange, scale: Scale) -> None:
        self.months = span.months
        self.ranking_span = ranking_span
        self.scale = scale
        self.rows: list[HeatMapRow] = []
        self.month_names = [f"{month:%b}" for month in self.months]
        self._names = [(f"{month:%b %Y}", f"{month:%Y-%m}") for month in self.months]

    @property
    def years(self) -> list[tuple[int, int]]:
        """Each year, and how many of its months are shown."""
        return [(year, len(list(months))) for year, months in groupby(self.months, lambda month: month.year)]

    def add(self, name: str, url: str, months: Months, month_url: str, series: Series | None = None) -> None:
        """`month_url` is a cell's link, with "{month}" in place of its month."""
        pattern = str(escape(month_url))
        cells = []
        for month, (label, code) in zip(months.values(), self._names, strict=True):
            if month.runs:
                shade, text, description = _look(month.rate, self.scale)
            elif month.skips:
                shade, text, description = "skipped", "<small>skipped</small>", "only skipped"
            else:
                cells.append(f'<td class="none" title="{label}: no data"></td>')
                continue
            link, said = pattern.replace("{month}", code), f"{label}: {description}"
            cells.append(f'<td><a class="{shade}" href="{link}" aria-description="{said}">{text}</a></td>')
        ranking = total(month for start, month in months.items() if start >= self.ranking_span.first)
        categories = ranking.categories or total(months.values()).categories
        main_category = categories[0][0] if categories else None
        self.rows.append(
            HeatMapRow(name, series, url, SafeString("".join(cells)), ranking.rate, main_category)
        )


@lru_cache(maxsize=4096)
def _look(rate: Rate, scale: Scale) -> tuple[str, str, str]:
    # A cell that is too narrow for its count hides it, by these classes, and never shows a part of it.
    length = len(rate.short_count)
    wide = ' class="longest"' if length > 7 else ' class="long"' if length > 5 else ""
    text = f"<b>{escape(rate.percent)}</b><small{wide}>{rate.short_count}</small>"
    return f"shade-{scale.shade(rate)}", text, escape(f"{rate}, 95% interval {rate.interval}")
