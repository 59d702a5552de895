"""The chart of a signature's history."""

from collections import defaultdict
from datetime import date
from html import escape
from itertools import cycle

from triage.figures.signature_history import SignatureHistory
from triage.models import Signature
from triage.web.charts import Figure, clear_dots, date_axis, opening, shade
from triage.web.failures.selection import FailureSelection

# Variants share the category's colour, and differ in shade and hatching.
LOOKS = [(1, ""), (0.5, ""), (0.85, "/"), (0.85, "."), (0.3, ""), (0.85, "x")]
HEIGHT = 230


def cell_urls(trend: SignatureHistory, signature: Signature) -> dict[tuple[date, str], str]:
    """The failures of each period and variant that has any."""
    counted = FailureSelection(signature.project, signature=signature, in_rates=bool(trend.runs))
    within = counted.in_month if trend.by_month else counted.on
    return {key: within(key[0]).but(variant=key[1]).url for key, count in trend.failures.items() if count}


def trend_chart(trend: SignatureHistory, category: str, urls: dict[tuple[date, str], str]) -> Figure:
    bars = [
        (_rate_bars(trend, variant) if trend.runs else _count_bars(trend, variant))
        | {
            "type": "bar",
            "name": escape(variant),
            "showlegend": len(trend.variants) > 1,
            "x": trend.periods,
            "marker": {"color": shade(category, opacity), "pattern": {"shape": hatch}},
            **opening(urls.get((period, variant)) for period in trend.periods),
        }
        for variant, (opacity, hatch) in zip(trend.variants, cycle(LOOKS))
    ]
    layout: Figure = {
        "height": HEIGHT,
        "barmode": "group" if trend.runs else "stack",
        "hovermode": "x unified",
        "showlegend": True,
        "xaxis": _month_axis(trend.periods) if trend.by_month else date_axis(trend.periods),
        "yaxis": {"tickformat": ".1~%"} if trend.runs else _whole_numbers(trend),
    }
    totals = _totals(trend)
    clear = [period for period in sorted(trend.tested) if not totals[period]]
    return {"data": [*bars, clear_dots("Not seen", clear, size=6 if trend.by_month else 4)], "layout": layout}


def _month_axis(months: list[date]) -> Figure:
    ticks = {"tick0": months[0], "dtick": f"M{1 + len(months) // 13}", "tickangle": 0}
    return {"type": "date", "tickformat": "%b<br>%Y", "hoverformat": "%B %Y", **ticks}


def _rate_bars(trend: SignatureHistory, variant: str) -> Figure:
    rates = [trend.rate(period, variant) for period in trend.periods]
    return {
        "y": [rate.value for rate in rates],
        "customdata": [escape(str(rate)) for rate in rates],
        "hovertemplate": "%{customdata}",
    }


def _count_bars(trend: SignatureHistory, variant: str) -> Figure:
    return {"y": [trend.failures[period, variant] or None for period in trend.periods]}


def _totals(trend: SignatureHistory) -> dict[date, int]:
    totals: dict[date, int] = defaultdict(int)
    for (period, _), count in trend.failures.items():
        totals[period] += count
    return totals


def _whole_numbers(trend: SignatureHistory) -> Figure:
    return {"dtick": 1} if max(_totals(trend).values(), default=0) < 6 else {"tickformat": ",d"}
