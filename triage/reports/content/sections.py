"""The shape that all of a report's lists share."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings

from triage.classify.categories import Category
from triage.figures.run_changes import AttributeChange, in_words
from triage.lib.wording import clipped
from triage.models import Project

MOST_ITEMS, MOST_CHANGES = 5, 3
LONGEST_TITLE, LONGEST_DETAIL = 200, 240


@dataclass
class Item:
    title: str
    url: str
    detail: str = ""
    figure: str = ""
    category: str = ""
    is_name: bool = False  # the title is a test's name, not a sentence
    notes: list[str] = field(default_factory=list)  # further lines, such as its error and what changed

    def __post_init__(self) -> None:
        self.title, self.detail = one_line(self.title, LONGEST_TITLE), one_line(self.detail, LONGEST_DETAIL)
        self.notes = [one_line(note, LONGEST_DETAIL) for note in self.notes if note]

    @property
    def category_label(self) -> str:
        return Category(self.category).label


@dataclass
class Section:
    title: str
    items: list[Item] = field(default_factory=list)
    total: int = 0  # with those that are not listed
    url: str = ""  # of the page that has them all
    tone: str = "plain"  # or bad, warn or good
    note: str = ""

    def __bool__(self) -> bool:
        return self.total > 0

    @property
    def more(self) -> int:
        return self.total - len(self.items)


def link(project: Project, route: str, *args: Any, **query: str) -> str:
    return settings.TRIAGE_URL + project.url(route, *args, **query)


def what_changed(when: str, changes: Sequence[AttributeChange]) -> str:
    """Empty if nothing did."""
    return f"{when}, {in_words(changes, MOST_CHANGES)}." if changes else ""


def one_line(text: str, longest: int) -> str:
    """Line breaks and control characters could forge a header or a line of the mail."""
    printable = "".join(each if each.isprintable() else " " for each in text[: 4 * longest])
    return clipped(" ".join(printable.split()), longest)
