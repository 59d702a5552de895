"""Each test's failure rate in its variant's latest nights."""

from collections.abc import Sequence
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from triage.figures.completeness import RECENT_NIGHTS
from triage.figures.nights import latest_nights
from triage.figures.recent_results import RecentResult, recent_results
from triage.figures.window import WINDOW_NIGHTS
from triage.models import Project, Series
from triage.stats.rates import Rate

WINDOWS = (RECENT_NIGHTS, WINDOW_NIGHTS)


class RecentRate(NamedTuple):
    series: Series
    rate: Rate  # without outages, as for a verdict
    flips: int  # changes from a pass to a failure or back, also within a retried result
    first: date  # the window's first night


def recent_rates(project: Project, series: Sequence[Series], nights: int) -> list[RecentRate]:
    """In the order given. Each variant has its own nights, so a weekly one is judged on as many runs."""
    found = {}
    for variant in {each.variant_id for each in series}:
        own = [each for each in series if each.variant_id == variant]
        window = latest_nights(project, nights, variant=variant) or [date.min]
        results = recent_results([each.pk for each in own], window[0], window[-1])
        for each in own:
            counted = [result for result in results[each.pk] if not result.in_outage]
            rate = Rate(sum(result.failed for result in counted), len(counted))
            found[each.pk] = RecentRate(each, rate, _flips(counted), window[0])
    return [found[each.pk] for each in series]


def _flips(results: Sequence[RecentResult]) -> int:
    failed = [
        each for result in results for each in ((True, False) if result.passed_on_retry else (result.failed,))
    ]
    return sum(before != after for before, after in pairwise(failed))
