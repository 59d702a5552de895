"""Fills a project's template with what is known about a failure."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from string import Template

from triage.lib.wording import clipped
from triage.tickets.drafts.markup import Markup, one_line
from triage.tickets.drafts.rates import RunHistory, rate_band, rate_phrases
from triage.tickets.drafts.template import (
    BadTemplate,
    TicketTemplate,
    check_body,
    check_line,
    with_room_for_messages,
)

MAX_TITLE = 250
MAX_LABEL = 50
MAX_NAME = 300
# Left free for the footer, and for what a person adds in the preview.
SPARE = 2_000
# Lines in a list and characters in a message, tried in turn until the body fits.
SIZES = ((100, 4_000), (30, 2_000), (10, 500), (3, 200))


@dataclass(frozen=True, slots=True)
class Evidence:
    """`tests` is sorted by most failures, and empty for a failure of the run. A build is (label, URL)."""

    project: str
    suite: str
    summary: str
    category: str
    tests: Sequence[str]
    resources: Sequence[str]
    histories: Sequence[RunHistory]
    messages: Sequence[str]
    builds: Sequence[tuple[str, str]]
    team_label: str = ""


@dataclass(frozen=True, slots=True)
class Draft:
    title: str
    body: str
    labels: tuple[str, ...]


def compose(evidence: Evidence, template: TicketTemplate, markup: Markup) -> Draft:
    check_line(template.title)
    check_line(template.labels)
    check_body(template.body)
    fields = _line_fields(evidence)
    title = Template(template.title).substitute({name: one_line(text) for name, text in fields.items()})
    # A comma in a suite's name must not make a second label.
    words = {name: re.sub(r"[^\w./-]+", "-", text) for name, text in fields.items()}
    labels = split_labels(f"{Template(template.labels).substitute(words)},{evidence.team_label}")
    return Draft(clipped(" ".join(title.split()), MAX_TITLE), _body(evidence, template.body, markup), labels)


def split_labels(text: str) -> tuple[str, ...]:
    labels = (label.strip()[:MAX_LABEL] for label in re.split(r"[,\n]", text))
    return tuple(dict.fromkeys(filter(None, labels)))


def _line_fields(evidence: Evidence) -> dict[str, str]:
    first, *others = evidence.tests or [evidence.suite or evidence.summary]
    return {
        "test": clipped(first, 200) + (f" and {len(others)} more" if others else ""),
        "summary": clipped(evidence.summary, MAX_NAME),
        "category": evidence.category,
        "suite": clipped(evidence.suite, MAX_NAME),
        "project": evidence.project,
        "rate_band": str(rate_band(evidence.histories)),
    }


def _body(evidence: Evidence, template: str, markup: Markup) -> str:
    layout = Template(markup.from_markdown(with_room_for_messages(template)))
    fields = {name: markup.text(text) for name, text in _line_fields(evidence).items()}
    lists = {
        "tests": (
            [markup.text(clipped(name, MAX_NAME)) for name in evidence.tests],
            "None: the run itself failed.",
        ),
        "resources": ([markup.text(clipped(name, MAX_NAME)) for name in evidence.resources], "None named."),
        "rates": (_rate_lines(evidence, markup), "No counted runs."),
        "builds": ([_build(label, url, markup) for label, url in evidence.builds], "None."),
    }
    for lines, characters in SIZES:
        blocks = [markup.block(_excerpt(message, characters)) for message in evidence.messages]
        fields["messages"] = "\n\n".join(blocks) or "No message was recorded."
        fields |= {name: _bullets(items, lines) or empty for name, (items, empty) in lists.items()}
        body = layout.substitute(fields).strip()
        if len(body) <= markup.max_body - SPARE:
            return body
    raise BadTemplate(f"The template gives more than the {markup.max_body:,} characters that a ticket holds.")


def _rate_lines(evidence: Evidence, markup: Markup) -> list[str]:
    lines = []
    for history in evidence.histories:
        name = (
            f"{clipped(history.test, MAX_NAME)}, {history.variant}" if evidence.tests[1:] else history.variant
        )
        if history.runs:
            lines.append(f"{markup.text(name)}: {'; '.join(rate_phrases(history))}")
    return lines


def _build(label: str, url: str, markup: Markup) -> str:
    return markup.link(label, url) if re.match("https?://", url) else markup.text(label)


def _bullets(items: Sequence[str], limit: int) -> str:
    more = [f"and {len(items) - limit:,} more"] if len(items) > limit else []
    return "\n".join(f"- {item}" for item in [*items[:limit], *more])


def _excerpt(message: str, limit: int) -> str:
    message = message.strip("\n")
    if len(message) <= limit:
        return message
    tail = limit // 4
    return f"{message[: limit - tail]}\n[{len(message) - limit:,} characters left out]\n{message[-tail:]}"
