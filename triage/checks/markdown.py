"""A check as a pull-request comment or a job summary."""

import re
from collections.abc import Iterable
from typing import Any

from django.conf import settings

from triage.checks.conclusions import Check, CheckedFailure, Standing
from triage.classify.categories import Category
from triage.lib.wording import clipped, counted, day
from triage.models import Series
from triage.models.projects import DEFAULT_VARIANT
from triage.tickets.drafts.markup import JOINER, MARKDOWN

# GitHub's limit on a comment is the hosts' smallest. The margin is for headings, and for a job's own words.
MOST_BYTES = MARKDOWN.max_body - 4000
SHOWN_WITH_THEIR_ERROR = 20
LONGEST_ERROR, LONGEST_TEXT = 700, 500
MOST_WARNINGS = MOST_TICKETS = 3


def as_markdown(check: Check) -> str:
    """New failures come first and have first call on the room. The rest are folded."""
    writer = _Writer(check)
    new, *excused = check.by_standing.items()
    blocks = [
        f"### Flake Triage: {check.headline.lower()}",
        f"{check.summary} {writer.link(f'Open {check.project}', 'inbox')}",
        writer.fitting((f"> {_text(warning)}\n" for warning in check.warnings[:MOST_WARNINGS]), 0),
        writer.fitting(
            (writer.failure(each, index < SHOWN_WITH_THEIR_ERROR) for index, each in enumerate(new[1])),
            len(new[1]),
        ),
    ]
    if passing := check.broken_but_passing:
        title = f"Broken in the nightlies, and passing here ({len(passing):,}): this change may fix them"
        blocks.append(_folded(title, writer.fitting(map(writer.passing, passing), len(passing))))
    for standing, failures in excused:
        if failures:
            items = writer.fitting(map(writer.failure, failures), len(failures))
            blocks.append(_folded(f"{standing.heading} ({len(failures):,})", items))
    return "\n\n".join(filter(None, blocks)) + "\n"


class _Writer:
    def __init__(self, check: Check) -> None:
        self._project = check.project
        self._room = MOST_BYTES

    def fitting(self, items: Iterable[str], count: int) -> str:
        """As many items as there is room for, and how many of `count` that leaves."""
        kept = []
        for item in items:
            if (size := len(item.encode()) + 1) > self._room:
                break
            self._room -= size
            kept.append(item)
        if count > len(kept):
            kept.append(f"- {counted(count - len(kept), 'more does|more do')} not fit here.")
        return "\n".join(kept).rstrip()

    def failure(self, failure: CheckedFailure, with_error: bool = False) -> str:
        name = failure.test or "Failure of the run"
        test = self.link(name, "test", failure.test_id) if failure.test_id else _text(name)
        signature = failure.signature
        title = _text(failure.message.title)
        if failure.signature_is_stored:
            title = self.link(failure.message.title, "signature", signature.key)
        # A link to the tracker itself would leave a note on the ticket for every pull request.
        tickets = [
            f"{self.link(each.reference, 'tickets:ticket', each.pk)} ({each.status_label.lower()})"
            for each in failure.tickets[:MOST_TICKETS]
        ]
        lines = [
            f"- **{test}** in {_place(failure.suite, failure.variant)}  ",
            f"  {Category(failure.category).label}: {title}  ",
            f"  {_text(failure.judgement.reason)}" + (f" Ticket: {', '.join(tickets)}." if tickets else ""),
        ]
        if with_error and failure.judgement.status is Standing.NEW and failure.message.excerpt:
            error = re.sub(r"@(?=\w)", f"@{JOINER}", clipped(failure.message.excerpt, LONGEST_ERROR))
            lines += [f"  {line}" for line in MARKDOWN.block(error).splitlines()]
        return "\n".join(lines)

    def passing(self, series: Series) -> str:
        since = f", broken since {day(series.since)}" if series.since else ""
        test = self.link(series.test.name, "test", series.test_id)
        return f"- {test} in {_place(series.test.suite, series.variant.name)}{since}"

    def link(self, label: str, route: str, *args: Any) -> str:
        return MARKDOWN.link(
            clipped(label, LONGEST_TEXT), settings.TRIAGE_URL + self._project.url(route, *args)
        )


def _folded(title: str, items: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{items}\n\n</details>"


def _place(suite: str, variant: str) -> str:
    return _text(suite if variant in ("", DEFAULT_VARIANT) else f"{suite} ({variant})")


def _text(text: str) -> str:
    return MARKDOWN.text(clipped(text, LONGEST_TEXT))
