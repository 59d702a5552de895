"""The cells of the grid: one test's results in one night."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from django.utils.safestring import SafeString, mark_safe

from triage.figures.result_changes import WORST_FIRST
from triage.figures.tallies import OutcomeCounts
from triage.models import Project, Result, Series
from triage.stats.rates import Rate
from triage.web.marks import Mark, MarkLinks, marks_of

NO_RESULT = '<td class="mark missing"><span class="visually-hidden">No result</span></td>'


class GridRow(NamedTuple):
    series: Series
    rate: Rate
    cells: SafeString
    categories: set[str]


def grid_rows(project: Project, series: Sequence[Series], nights: list[date]) -> list[GridRow]:
    found: dict[int, dict[date, list[Mark]]] = defaultdict(lambda: defaultdict(list))
    for mark in marks_of(Result.objects.filter(series__in=series, night__range=(nights[0], nights[-1]))):
        found[mark.series_id][mark.night].append(mark)
    links = MarkLinks(project)
    rows = []
    for each in series:
        marks = [mark for of_night in found[each.pk].values() for mark in of_night]
        rate = OutcomeCounts(Counter(mark.outcome for mark in marks)).rate
        cells = "".join(_cell(links, found[each.pk][night]) for night in nights)
        rows.append(GridRow(each, rate, mark_safe(cells), {mark.category for mark in marks if mark.category}))
    return rows


def _cell(links: MarkLinks, marks: list[Mark]) -> str:
    if not marks:
        return NO_RESULT
    worst = min(marks, key=lambda mark: WORST_FIRST.index(mark.outcome))
    return f"<td>{links.link(worst, worst_of=len(marks))}</td>"
