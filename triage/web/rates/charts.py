"""Plotly figures of months."""

from datetime import date
from typing import Any

from triage.classify.categories import Category
from triage.classify.palette import CATEGORY_COLOURS
from triage.figures.faults import Split
from triage.figures.monthly import Months, rates_of
from triage.figures.tallies import Tally, total
from triage.models.faults import Fault
from triage.web.charts import Figure, opening
from triage.web.failures.selection import FailureSelection

FEWEST_COLUMNS = 6  # so that a first month is a bar, not a wall
MOST_TICKS = 12
FAULT_COLOURS = {Fault.CODE: "var(--bad)", Fault.ENVIRONMENT: "var(--yellow)"}


def rate_chart(months: Months, counted: FailureSelection, top: float, height: int) -> Figure:
    """Bars stacked by category, each with its count and its interval. `top` is the highest rate to fit."""
    top = top or 1
    bars = [each | {"hoverinfo": "skip"} for each in _category_bars(months, counted)]
    return {
        "data": [*bars, _counts(months, counted), _intervals(months)],
        "layout": _layout(months, height)
        | {"yaxis": {"tickformat": ".1~%", "range": [-0.02 * top, 1.1 * top]}, "hovermode": "x"},
    }


def margin_chart(months: Months, counted: FailureSelection) -> Figure:
    """Bare bars, which line up with a heat map's columns and share their labels."""
    tallest = max(rate.value or 0 for rate in rates_of(months)) or 1
    hover = {"hoverinfo": "text", "hovertext": [_description(*month) for month in months.items()]}
    layout = _layout(months, height=76)
    return {
        "data": [bars | hover for bars in _category_bars(months, counted)],
        "layout": layout
        | {
            "margin": dict.fromkeys("lrtb", 0),
            "bargap": 0.12,
            "shapes": [],
            "xaxis": layout["xaxis"] | {"visible": False, "range": [-0.5, len(months) - 0.5]},
            "yaxis": {"visible": False, "range": [0, tallest]},
        },
    }


def highest_rate(months: Months) -> float:
    return max((rate.high or 0 for rate in rates_of(months)), default=0)


def hours_chart(
    months: Months, counted: FailureSelection, hours: dict[str, list[float]], height: int
) -> Figure:
    """`hours` has a figure a month for each category."""
    bars = [
        _bars(category, hours[category], months, counted) | {"hovertemplate": "%{y:,.1f} h"}
        for category in Category
        if category in hours
    ]
    layout = {"yaxis": {"ticksuffix": " h", "tickformat": ",~r"}, "hovermode": "x unified"}
    return {"data": bars, "layout": _layout(months, height) | layout}


def split_chart(months: Months, counted: FailureSelection, split: dict[date, Split], height: int) -> Figure:
    """The two rates side by side, so that each can be followed from month to month."""
    bars = [
        {
            "type": "bar",
            "name": fault.label.capitalize(),
            "x": _labels(months),
            "y": [each[fault].value for each in split.values()],
            "marker": {"color": colour},
            "hovertext": [str(each[fault]) for each in split.values()],
            "hovertemplate": "%{hovertext}",
            **_opening([each[fault].failures for each in split.values()], months, counted.but(fault=fault)),
        }
        for fault, colour in FAULT_COLOURS.items()
    ]
    top = max(rate.value or 0 for each in split.values() for rate in each.values()) or 1
    axis = {"tickformat": ".1~%", "range": [0, 1.05 * top]}
    layout = {"barmode": "group", "yaxis": axis, "hovermode": "x unified"}
    return {"data": bars, "layout": _layout(months, height) | layout}


def _category_bars(months: Months, counted: FailureSelection) -> list[Figure]:
    present = total(months.values()).by_category
    return [
        _bars(category, [_share(month, category) for month in months.values()], months, counted)
        for category in Category
        if category in present
    ]


def _bars(category: Category, heights: list[Any], months: Months, counted: FailureSelection) -> Figure:
    return {
        "type": "bar",
        "name": category.label,
        "x": _labels(months),
        "y": [height or None for height in heights],
        "marker": {"color": CATEGORY_COLOURS[category], "line": {"color": "var(--surface)", "width": 0.5}},
        **_opening(heights, months, counted.but(category=category)),
    }


def _opening(heights: list[Any], months: Months, counted: FailureSelection) -> Figure:
    return opening(
        counted.in_month(start).url if height else None for start, height in zip(months, heights, strict=True)
    )


def _share(month: Tally, category: str) -> float | None:
    return month.by_category.get(category, 0) / month.rate.runs if month.rate.runs else None


def _intervals(months: Months) -> Figure:
    rates = rates_of(months)
    return {
        "type": "scatter",
        "mode": "markers",
        "name": "Failure rate",
        "opacity": 0.65,
        "x": _labels(months),
        "y": [rate.value for rate in rates],
        "marker": {"color": "var(--text)", "size": 5},
        "error_y": {
            "array": [(rate.high or 0) - (rate.value or 0) for rate in rates],
            "arrayminus": [(rate.value or 0) - (rate.low or 0) for rate in rates],
            "color": "var(--text)",
            "thickness": 1,
            "width": 2,
        },
        "hoverinfo": "skip",
    }


def _counts(months: Months, counted: FailureSelection) -> Figure:
    """Bars that cannot be seen. They answer the pointer, and Plotly hides a label that has no room."""
    rates = rates_of(months)
    return {
        "type": "bar",
        "x": _labels(months),
        "y": [None if rate.high is None else rate.high - (rate.value or 0) + 1e-9 for rate in rates],
        "text": [rate.short_count if rate.runs else "" for rate in rates],
        "textposition": "outside",
        "textfont": {"size": 11},
        "cliponaxis": False,
        "marker": {"color": "rgba(0,0,0,0)"},
        "hovertext": [_description(*month) for month in months.items()],
        "hoverinfo": "text",
        **_opening([rate.failures for rate in rates], months, counted),
    }


def _description(start: date, month: Tally) -> str:
    lines = [f"<b>{start:%B %Y}: {month.rate}</b>", f"95% interval {month.rate.interval}"]
    lines += [f"{Category(name).label}: {count:,}" for name, count in month.categories]
    return "<br>".join(lines)


def _layout(months: Months, height: int) -> Figure:
    spare = max(0, FEWEST_COLUMNS - len(months)) / 2
    return {
        "height": height,
        "barmode": "stack",
        "showlegend": False,
        "uniformtext": {"mode": "hide", "minsize": 8},
        "xaxis": {
            "type": "category",
            "categoryarray": _labels(months),
            "range": [-0.5 - spare, len(months) - 0.5 + spare],
            **_ticks(months),
        },
        "shapes": [_gap(index) for index, rate in enumerate(rates_of(months)) if not rate.runs],
    }


def _ticks(months: Months) -> Figure:
    """Few enough for a phone, and in step with the years."""
    step = next((step for step in (1, 2, 3, 6) if len(months) <= step * MOST_TICKS), 12)
    shown = [(index, start) for index, start in enumerate(months) if (start.month - 1) % step == 0]
    return {
        "tickangle": 0,
        "tickvals": [index for index, _ in shown],
        "ticktext": [
            f"{start:%b<br>%Y}" if start.month == 1 or index == shown[0][0] else f"{start:%b}"
            for index, start in shown
        ],
    }


def _gap(index: int) -> Figure:
    """A month with no data is shaded, so that it is not taken for 0%."""
    return {
        "type": "rect",
        "layer": "below",
        "x0": index - 0.5,
        "x1": index + 0.5,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "fillcolor": "var(--sunken)",
        "line": {"width": 0},
    }


def _labels(months: Months) -> list[str]:
    return [f"{month:%b %Y}" for month in months]
