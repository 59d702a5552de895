"""The failure rate by night or week, as heights in pixels. Mail programs draw little but table cells."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta

from triage.classify.palette import CATEGORY_COLOURS
from triage.figures.tallies import Tally
from triage.figures.weeks import DAYS
from triage.lib.wording import short_day
from triage.reports.content.figures import WeekFigures
from triage.reports.content.news import News
from triage.stats.rates import Rate

HEIGHT = 84
# Keeps one stray failure from filling the chart.
LOWEST_TOP = 0.02


@dataclass(frozen=True)
class Bar:
    night: date
    name: str
    tick: str  # the name, short enough to stand under the bar
    rate: Rate
    blocks: list[tuple[str, int]]  # colour and height, from the top down
    labelled: bool
    in_outage: bool


def columns(news: News) -> list[list[Bar]]:
    """On one scale: the nights of both weeks or, for a suite that runs less often, its last weeks."""
    nightly = news.rhythm.is_nightly
    groups = _nights(news) if nightly else [_weeks(news.last_weeks)]
    top = max([LOWEST_TOP, *(tally.rate.value or 0 for group in groups for tally in group.values())])
    return [_bars(group, top, news.figures.week.last, nightly) for group in groups]


def _nights(news: News) -> list[dict[date, Tally]]:
    """Without the days of the week on which nothing ran, and nothing was expected."""
    weeks = [news.before.nights, news.figures.nights]
    ran = [night for nights in weeks for night, tally in nights.items() if tally.runs]
    weekdays = {night.weekday() for night in [*ran, *news.missing]}
    return [{night: tally for night, tally in each.items() if night.weekday() in weekdays} for each in weeks]


def _weeks(weeks: list[WeekFigures]) -> dict[date, Tally]:
    """Each goes by its last night with results. One with none goes by the same weekday as the week before."""
    found: dict[date, Tally] = {}
    for figures in weeks:
        if ran := [night for night, tally in figures.nights.items() if tally.runs]:
            found[ran[-1]] = figures.total
        elif found:
            found[max(found) + timedelta(DAYS)] = figures.total
    return found


def _bars(tallies: Mapping[date, Tally], top: float, last: date, nightly: bool) -> list[Bar]:
    """Among nights, only the highest has room for its rate."""
    highest = max(tallies, key=lambda night: tallies[night].rate.value or 0, default=None)
    drawn = []
    for night, tally in tallies.items():
        rate, failures, day = tally.rate, tally.by_category, short_day(night, last)
        blocks = [
            (colour, max(1, round(HEIGHT * failures[category] / rate.runs / top)))
            for category, colour in reversed(CATEGORY_COLOURS.items())
            if category in failures
        ]
        name, tick = (f"{night:%a} {day}", f"{night:%a}"[:2]) if nightly else (day, day)
        labelled = bool(blocks) and (night == highest or not nightly)
        drawn.append(Bar(night, name, tick, rate, blocks, labelled, bool(tally.in_outage)))
    return drawn
