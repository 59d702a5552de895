"""The repeated parts of the chart pages, which a template would draw too slowly."""

from collections.abc import Sequence
from datetime import date

from django import template
from django.conf import settings
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from triage.classify.categories import Category
from triage.figures.monthly import Months
from triage.figures.months import MOST_MONTHS, MonthRange
from triage.figures.tallies import Tally
from triage.models.failures import CATEGORY_CHOICES
from triage.stats.rates import Rate
from triage.web.failures.selection import FailureSelection
from triage.web.forms import option_tags
from triage.web.marks import Mark, MarkLinks
from triage.web.templatetags.triage import colour

register = template.Library()


@register.simple_tag
def options(names: list[str], chosen: str | None) -> SafeString:
    """One that was asked for and is not on offer is added, so that the form shows what the page does."""
    offered = [*names, chosen] if chosen and chosen not in names else names
    return option_tags(((name, name) for name in offered if name), chosen)


@register.simple_tag
def category_options(chosen: str | None) -> SafeString:
    return option_tags(CATEGORY_CHOICES, chosen)


@register.simple_tag
def month_options(history: MonthRange, chosen: date | None) -> SafeString:
    months = reversed(history.latest(MOST_MONTHS).months)
    pairs = ((f"{month:%Y-%m}", f"{month:%b %Y}") for month in months)
    return option_tags(pairs, f"{chosen:%Y-%m}" if chosen else None)


@register.filter
def month_rows(months: Months, counted: FailureSelection) -> SafeString:
    rows = (_month_row(start, month, counted.in_month(start)) for start, month in reversed(months.items()))
    return SafeString("".join(rows))


@register.filter
def opens(text: object, url: str | None) -> SafeString:
    """A count, as a link to the failures that it counts."""
    return format_html('<a href="{}">{}</a>', url, text) if url else format_html("{}", text)


def _month_row(start: date, month: Tally, counted: FailureSelection) -> str:
    rate, url = month.rate, counted.url
    parts = (
        opens(f"{Category(name).label} {count:,}", counted.but(category=name).url)
        for name, count in month.categories
    )
    sentence = f"{rate.percent} in {start:%B %Y} ({rate.count}) {settings.TRIAGE_URL}{url}"
    button = '<button class="quiet small" data-copy-text="{}" aria-label="Copy {}">Copy</button>'
    return format_html(
        '<tr><th scope="row">{}</th><td class="number">{}</td><td class="number wide-only">{}</td>'
        '<td class="by-category">{}</td><td class="number">{}</td></tr>',
        f"{start:%b %Y}",
        opens(rate, url if rate.failures else None),
        rate.interval,
        SafeString(", ".join(parts)),
        format_html(button, sentence, f"{start:%B %Y}") if rate.runs else "",
    )


@register.simple_tag(takes_context=True)
def result_marks(context: template.Context, marks: Sequence[Mark]) -> SafeString:
    return SafeString("".join(map(MarkLinks(context["project"]).link, marks)))


@register.simple_tag
def timeline(months: list[tuple[date, Rate]], category: str) -> SafeString:
    """A bar a month, as high as the share of runs that failed."""
    bars = format_html_join(
        "",
        '<i class="{}" title="{}: {}" style="--share:{}"></i>',
        (
            (
                "some" if rate.failures else "zero" if rate.runs else "",
                f"{month:%b %Y}",
                rate,
                round(rate.value or 0, 2),
            )
            for month, rate in months
        ),
    )
    label = ", ".join(f"{month:%b %Y}: {rate.count}" for month, rate in months if rate.failures)
    return format_html(
        '<span class="timeline" role="img" aria-label="{}" style="--colour:{}">{}</span>',
        label,
        colour(category),
        bars,
    )
