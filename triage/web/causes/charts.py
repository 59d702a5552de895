"""Plotly figures of nights, and the tables that go with them."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from html import escape
from statistics import median
from typing import NamedTuple

from triage.classify.categories import Category
from triage.classify.palette import CATEGORY_COLOURS
from triage.findings.failures import FailureFacts, grouped
from triage.findings.timeouts import TimeoutFinding
from triage.lib.wording import day, duration, exact_duration
from triage.models import Project
from triage.web.causes.parts import WITH_DETAILS, WITHOUT_DETAILS
from triage.web.charts import Figure, clear_dots, date_axis, dots, opening, shade
from triage.web.failures.selection import FailureSelection


class NightCount(NamedTuple):
    night: date
    with_facts: int
    without_facts: int
    with_url: str | None
    without_url: str | None


class Timing(NamedTuple):
    """Of one test. Times are in seconds."""

    test_id: int
    name: str | None
    time_outs: int
    url: str  # of those
    usual_time_out: float | None
    passes: int
    usual_pass: float | None
    slowest_pass: float | None


def night_counts(
    nights: Sequence[date],
    named: Sequence[FailureFacts],
    unnamed: Sequence[FailureFacts],
    counted: FailureSelection,
) -> list[NightCount]:
    with_facts, without = (Counter(failure.night for failure in failures) for failures in (named, unnamed))

    def url(night: date, counts: Counter[date], part: str) -> str | None:
        return counted.on(night).but(part=part).url if counts[night] else None

    return [
        NightCount(
            night,
            with_facts[night],
            without[night],
            url(night, with_facts, WITH_DETAILS),
            url(night, without, WITHOUT_DETAILS),
        )
        for night in nights
    ]


def nights_chart(counts: Sequence[NightCount], category: str) -> Figure:
    nights = [each.night for each in counts]
    clear = [each.night for each in counts if not each.with_facts + each.without_facts]
    mixed = any(each.without_facts for each in counts)
    stacks = [
        (WITH_DETAILS if mixed else "Failures", 1, [(each.with_facts, each.with_url) for each in counts]),
        (WITHOUT_DETAILS, 0.4, [(each.without_facts, each.without_url) for each in counts]),
    ]
    bars = [
        {
            "type": "bar",
            "name": name,
            "x": nights,
            "y": [count or None for count, _ in cells],
            "marker": {"color": shade(category, opacity)},
            **opening(url for _, url in cells),
        }
        for name, opacity, cells in stacks
        if any(count for count, _ in cells)
    ]
    tallest = max(each.with_facts + each.without_facts for each in counts)
    layout = {
        "height": 220,
        "barmode": "stack",
        "hovermode": "x unified",
        "showlegend": True,
        "xaxis": date_axis(nights),
        "yaxis": {"range": [-0.04 * tallest, 1.05 * tallest], "dtick": 1 if tallest < 5 else None},
    }
    return {"data": [*bars, clear_dots("None that night", clear)], "layout": layout}


def durations_chart(project: Project, finding: TimeoutFinding, nights: Sequence[date]) -> Figure:
    names = {failure.test_id: escape(failure.test_name or "") for failure in finding.failures}
    timed = [failure for failure in finding.failures if failure.duration]
    longest = max([each.seconds for each in finding.passes] + [failure.duration or 0 for failure in timed])
    unit, suffix = (60, " min") if longest >= 180 else (1, " s")

    def trace(name: str, points: list[tuple[date, int | None, float]], marker: Figure) -> Figure:
        drawn = dots(name, [night for night, *_ in points], [time / unit for *_, time in points], marker)
        texts = [f"{names[test]}<br>{day(night)}: {duration(time)}" for night, test, time in points]
        return drawn | {"hovertext": texts, "hoverinfo": "text"}

    data = [
        trace(
            "Passed",
            [(each.night, each.test_id, each.seconds) for each in finding.passes],
            {"color": "var(--good)", "size": 6 if len(finding.passes) < 400 else 3, "opacity": 0.65},
        ),
        trace(
            "Timed out",
            [(failure.night, failure.test_id, failure.duration or 0) for failure in timed],
            {"color": CATEGORY_COLOURS[Category.TIMEOUT], "size": 10, "symbol": "x"},
        )
        | opening(project.url("failure", failure.failure_id) for failure in timed),
    ]
    layout = {
        "height": 250,
        "showlegend": True,
        "xaxis": date_axis(nights),
        "yaxis": {"ticksuffix": suffix, "range": [0, 1.12 * max(longest, finding.limit or 0) / unit]},
        "shapes": [_limit_line(finding.limit, unit)] if finding.limit else [],
    }
    return {"data": data, "layout": layout}


def timings(finding: TimeoutFinding, counted: FailureSelection) -> list[Timing]:
    """For the tests whose passes were read."""
    failures = grouped(finding.failures, lambda failure: failure.test_id)
    rows = []
    for test in dict.fromkeys(each.test_id for each in finding.passes):
        passes = [each.seconds for each in finding.passes if each.test_id == test]
        timed_out = [failure.duration for failure in failures[test] if failure.duration]
        usual = median(timed_out) if timed_out else None
        name = failures[test][0].test_name
        count, url = len(failures[test]), counted.of_test(test).url
        rows.append(Timing(test, name, count, url, usual, len(passes), median(passes), max(passes)))
    return sorted(rows, key=lambda row: -row.time_outs)


def _limit_line(limit: float, unit: int) -> Figure:
    return {
        "type": "line",
        "name": f"Limit, {exact_duration(limit)}",
        "showlegend": True,
        "xref": "paper",
        "x0": 0,
        "x1": 1,
        "y0": limit / unit,
        "y1": limit / unit,
        "line": {"color": "var(--text)", "width": 1, "dash": "dash"},
    }
