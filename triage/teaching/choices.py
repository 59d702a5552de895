"""The labels that people can give, written "category:cause" in forms."""

from triage.classify.categories import CAUSES, label_name
from triage.lib.errors import BadInput

LABEL_CHOICES = [
    (f"{category}:{cause}", label_name(category, cause))
    for category, causes in CAUSES.items()
    for cause in causes
]


def check_label(category: str, cause: str) -> None:
    if f"{category}:{cause}" not in dict(LABEL_CHOICES):
        raise BadInput("Choose a category and one of its causes.")


def parse_label(value: str) -> tuple[str, str]:
    category, _, cause = value.partition(":")
    check_label(category, cause)
    return category, cause
