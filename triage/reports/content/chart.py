"""The failure rate by night, as heights in pixels. Mail programs draw table cells, and little else."""

from dataclasses import dataclass
from datetime import date

from triage.classify.palette import CATEGORY_COLOURS
from triage.reports.content.figures import Figures
from triage.stats.rates import Rate

HEIGHT = 84
# Keeps one stray failure from filling the chart.
LOWEST_TOP = 0.02


@dataclass(frozen=True)
class Column:
    night: date
    rate: Rate
    blocks: list[tuple[str, int]]  # colour and height, from the top down
    labelled: bool


def columns(weeks: list[Figures]) -> list[list[Column]]:
    """All on one scale. Each week's highest night is labelled with its rate."""
    top = max(LOWEST_TOP, *(each.rate_on(night).value or 0 for each in weeks for night in each.week.nights))
    return [_of_week(figures, top) for figures in weeks]


def _of_week(figures: Figures, top: float) -> list[Column]:
    nights = figures.week.nights
    highest = max(nights, key=lambda night: figures.rate_on(night).value or 0)
    drawn = []
    for night in nights:
        rate, failures = figures.rate_on(night), figures.failures[night]
        blocks = [
            (colour, max(1, round(HEIGHT * failures[category] / rate.runs / top)))
            for category, colour in reversed(CATEGORY_COLOURS.items())
            if failures[category] and rate.runs
        ]
        drawn.append(Column(night, rate, blocks, labelled=night == highest and bool(blocks)))
    return drawn
