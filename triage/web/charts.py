"""The parts that the pages' Plotly figures share."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from typing import Any

from triage.classify.palette import CATEGORY_COLOURS

Figure = dict[str, Any]


def shade(category: str, opacity: float) -> str:
    """A paler colour, since a legend ignores a bar's own opacity."""
    red, green, blue = bytes.fromhex(CATEGORY_COLOURS[category].removeprefix("#"))
    return f"rgba({red},{green},{blue},{opacity})"


def dots(name: str, dates: Sequence[date], heights: Sequence[float], marker: Figure) -> Figure:
    return {"type": "scatter", "mode": "markers", "name": name, "x": dates, "y": heights, "marker": marker}


def clear_dots(name: str, dates: Sequence[date], size: int = 4) -> Figure:
    """Sets results with no such failure apart from no results at all."""
    marker = {"color": "var(--good)", "size": size}
    return dots(name, dates, [0] * len(dates), marker) | {"cliponaxis": False, "hoverinfo": "x+name"}


def date_axis(nights: Sequence[date]) -> Figure:
    days = (nights[-1] - nights[0]).days
    axis: Figure = {
        "type": "date",
        "tickformat": "%-d %b" if days < 200 else "%b<br>%Y",
        "hoverformat": "%a %-d %b %Y",
        "tickangle": 0,
    }
    if days < 7:  # Plotly would put ticks between nights, and draw a first night as a wall
        room = timedelta(days=(8 - days) // 2)
        axis |= {"tickvals": list(nights), "range": [nights[0] - room, nights[-1] + room]}
    return axis


def opening(urls: Iterable[str | None]) -> Figure:
    """For a trace: what a click on each of its points opens. See charts.js."""
    return {"meta": {"urls": list(urls)}}
