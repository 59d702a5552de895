"""Tags and filters that every template has."""

import json
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from django import template
from django.core.serializers.json import DjangoJSONEncoder
from django.template.defaultfilters import stringfilter, truncatechars
from django.templatetags.static import static
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from triage.classify.categories import Category
from triage.classify.palette import CATEGORY_COLOURS
from triage.lib.wording import counted, duration, period, plural, short_commit, short_day, some_of
from triage.stats.rates import Rate, percent

register = template.Library()
for wording in (counted, duration, percent, period, plural, short_commit, short_day, some_of):
    register.filter(wording)

WORD_STARTS = re.compile(r"(?<=[_/.])(?=[A-Za-z])|(?<=[a-z])(?=[A-Z])")


@register.simple_tag(takes_context=True)
def page(context: template.Context, route: str, *args: Any) -> str:
    """The address of one of the present project's pages."""
    return context["project"].url(route, *args)


@register.filter
def markdown(text: str) -> SafeString:
    """Tags and images in it stay text."""
    from markdown_it import MarkdownIt  # few pages need it

    return mark_safe(MarkdownIt("commonmark", {"html": False}).disable("image").render(text))


@register.simple_tag
@cache
def icon(name: str) -> SafeString:
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("triage/icons.svg"), name
    )


@register.simple_tag
def chart(figure: dict[str, Any], label: str) -> SafeString:
    """Draws a Plotly figure, given as plain `data` and `layout`, in the page's theme."""
    return format_html(
        '<div class="chart" role="img" aria-label="{}" style="height:{}px" data-figure="{}"></div>',
        label,
        figure.get("layout", {}).get("height", 300),
        json.dumps(figure, cls=DjangoJSONEncoder, allow_nan=False),
    )


@register.filter
def category(name: str) -> SafeString:
    return format_html(
        '<span class="category" style="--colour:{}">{}</span>', colour(name), Category(name).label
    )


@register.filter
def colour(category: str) -> str:
    return CATEGORY_COLOURS[category]


@register.filter
def verdict(name: str) -> SafeString:
    return format_html('<span class="badge {}">{}</span>', name, name.capitalize())


@register.filter
def rate(value: Rate) -> SafeString:
    """The percentage with its count, and its interval on hover."""
    if not value.runs:
        return format_html('<span class="muted">{}</span>', value.percent)
    markup = '<span class="rate" title="95% interval: {}"><b>{}</b> <small>{}</small></span>'
    return format_html(markup, value.interval, value.percent, value.count)


@register.filter
@stringfilter
@lru_cache(maxsize=4096)
def breakable(name: str, longest: int = 0) -> SafeString:
    """Lets a long test name wrap between its words. It is cut to `longest`, if that is given."""
    words = WORD_STARTS.split(truncatechars(name, longest) if longest else name)
    return format_html_join(SafeString("<wbr>"), "{}", ((word,) for word in words))


@register.simple_tag
def sparkline(counts: Sequence[float | None], category: str, label: str) -> SafeString:
    """Small bars, oldest first. None is a night with no data, and is drawn as a gap."""
    tallest = max(filter(None, counts), default=1)
    bars = "".join(
        f'<i class="{"none" if count is None else "some" if count else "zero"}" '
        f'style="height:{round(100 * (count or 0) / tallest)}%"></i>'
        for count in counts
    )
    return format_html(
        '<span class="sparkline" role="img" aria-label="{}" title="{}" style="--colour:{}">{}</span>',
        label,
        label,
        colour(category),
        SafeString(bars),
    )
