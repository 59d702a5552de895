"""The failure rate by night, as heights in pixels. Mail programs draw table cells, and little else."""

from dataclasses import dataclass
from datetime import date

from triage.classify.palette import CATEGORY_COLOURS
from triage.reports.content.figures import WeekFigures
from triage.stats.rates import Rate

HEIGHT = 84
# Keeps one stray failure from filling the chart.
LOWEST_TOP = 0.02


@dataclass(frozen=True)
class Bar:
    night: date
    rate: Rate
    blocks: list[tuple[str, int]]  # colour and height, from the top down
    labelled: bool


def columns(weeks: list[WeekFigures]) -> list[list[Bar]]:
    """All on one scale. Each week's highest night is labelled with its rate."""
    top = max(LOWEST_TOP, *(night.rate.value or 0 for each in weeks for night in each.nights.values()))
    return [_of_week(figures, top) for figures in weeks]


def _of_week(figures: WeekFigures, top: float) -> list[Bar]:
    nights = figures.nights
    highest = max(nights, key=lambda night: nights[night].rate.value or 0)
    drawn = []
    for night, tally in nights.items():
        rate, failures = tally.rate, tally.by_category
        blocks = [
            (colour, max(1, round(HEIGHT * failures[category] / rate.runs / top)))
            for category, colour in reversed(CATEGORY_COLOURS.items())
            if category in failures
        ]
        drawn.append(Bar(night, rate, blocks, labelled=night == highest and bool(blocks)))
    return drawn
