"""A week's news as a subject, HTML and plain text."""

from hashlib import sha256
from typing import Any

from django.template.loader import render_to_string

from triage.figures.weeks import Week
from triage.reports.content import chart
from triage.reports.content.colour import latest_colour, week_split
from triage.reports.content.news import News, gather
from triage.reports.content.sections import LONGEST_DETAIL, MOST_ITEMS, link, one_line
from triage.reports.models import Report
from triage.reports.scope import Scope

# Gmail clips a mail at 102 KB. This leaves room for the footer and for the growth that encoding brings.
MOST_HTML_BYTES = 70_000
# The site's light theme, written out because mail programs have no variables.
TONES = {"plain": "#1a1f2e", "bad": "#bb2d22", "warn": "#8a5700", "good": "#0b7356"}


def build_report(scope: Scope, week: Week) -> Report:
    """It is not saved."""
    news = gather(scope, week)
    context = _context(news, week)
    for most in range(MOST_ITEMS, -1, -1):
        html = _without_indents(render_to_string("reports/mail/body.html", context))
        if len(html.encode()) <= MOST_HTML_BYTES:
            break
        for section in news.sections:
            del section.items[max(most - 1, 0) :]
    owner_id = scope.owner.pk if scope.owner else None
    return Report(
        project=scope.project,
        last_night=week.last,
        owner=scope.owner,
        subject=news.subject,
        html=html,
        text=render_to_string("reports/mail/body.txt", context).strip(),
        digest=sha256(f"{owner_id} {html}".encode()).hexdigest(),
    )


def _context(news: News, week: Week) -> dict[str, Any]:
    scope, project = news.scope, news.scope.project
    night = latest_colour(scope, week, news.coverage) if news.has_results else None
    return {
        "news": news,
        "night": night,
        "night_ink": night and TONES[night.colour.tone],
        "night_reason": night and one_line(night.reason, LONGEST_DETAIL),
        "split": {fault.value: rate for fault, rate in week_split(scope, week, news.figures.total).items()},
        "week": week,
        "project": project,
        "project_name": one_line(project.name, 200),
        "scope_label": one_line(scope.label, 200),
        "now": news.figures.rate,
        "before": news.before.rate,
        "chart": chart.columns(news),
        "sections": [(section, TONES[section.tone]) for section in news.sections],
        "is_past": bool(project.latest_night and project.latest_night >= week.after.last),
        "inbox_url": link(project, "inbox"),
        "trends_url": link(project, "trends"),
        "sources_url": link(project, "sources"),
    }


def _without_indents(html: str) -> str:
    return "\n".join(filter(None, map(str.strip, html.split("\n"))))
