"""The cells of the grid: one test's results in one night. A template would draw so many too slowly."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from triage.classify.categories import Category
from triage.models import Project, Result, Series
from triage.outcomes import COUNTED, FAILING, Outcome
from triage.palette import CATEGORY_COLOURS
from triage.stats.rates import Rate
from triage.web.nights.changes import WORST_FIRST
from triage.wording import day

NO_RESULT = '<td class="mark missing"><span class="visually-hidden">No result</span></td>'


class Cell(NamedTuple):
    outcome: Outcome
    run_id: int
    failure_id: int | None
    category: str | None
    outage_id: int | None


class Row(NamedTuple):
    series: Series
    rate: Rate
    cells: SafeString
    categories: set[str]


def grid_rows(project: Project, series: Sequence[Series], nights: list[date]) -> list[Row]:
    results = Result.objects.filter(series__in=series, night__range=(nights[0], nights[-1])).values_list(
        "series", "night", "outcome", "run", "failure", "failure__category", "failure__outage"
    )
    found: dict[int, dict[date, list[Cell]]] = defaultdict(lambda: defaultdict(list))
    for series_id, night, outcome, run, failure, category, outage in results:
        found[series_id][night].append(Cell(Outcome(outcome), run, failure, category, outage))

    drawing = _Drawing(project, nights)
    rows = []
    for each in series:
        cells = [cell for of_night in found[each.pk].values() for cell in of_night]
        rate = Rate(
            sum(cell.outcome in FAILING for cell in cells), sum(cell.outcome in COUNTED for cell in cells)
        )
        categories = {cell.category for cell in cells if cell.category}
        rows.append(Row(each, rate, drawing.row(found[each.pk]), categories))
    return rows


class _Drawing:
    def __init__(self, project: Project, nights: list[date]) -> None:
        self.days = {night: day(night) for night in nights}
        # Reversing a route for each cell would take longer than all the rest.
        self.addresses = {
            route: "{}".join(reverse(route, args=[project.slug, 0]).rsplit("0", 1))
            for route in ("run", "failure")
        }

    def row(self, by_night: dict[date, list[Cell]]) -> SafeString:
        cells = (
            self._cell(night, by_night[night]) if night in by_night else NO_RESULT for night in self.days
        )
        return mark_safe("".join(cells))

    def _cell(self, night: date, results: list[Cell]) -> SafeString:
        worst = min(results, key=lambda cell: WORST_FIRST.index(cell.outcome))
        words = [f"{self.days[night]}: {worst.outcome.label}"]
        address, style = self.addresses["run"].format(worst.run_id), ""
        if worst.category:
            words.append(Category(worst.category).label.lower())
            address = self.addresses["failure"].format(worst.failure_id)
            style = f"--colour:{CATEGORY_COLOURS[worst.category]}"
        if worst.outage_id:
            words.append("in an outage")
        if len(results) > 1:
            words.append(f"the worst of {len(results)} results")
        return format_html(
            '<td><a class="mark {}" href="{}" style="{}" aria-label="{}"></a></td>',
            worst.outcome.name.lower() + (" in-outage" if worst.outage_id else ""),
            address,
            style,
            ", ".join(words),
        )
