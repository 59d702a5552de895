"""The labels that people can give, written "category:cause" in forms."""

from triage.classify.categories import CAUSES, Category
from triage.lib.errors import BadInput

_CAUSE_NAMES = {"oom": "out of memory", "non_empty_plan": "plan not empty", "check": "failed check"}


def cause_name(cause: str) -> str:
    return _CAUSE_NAMES.get(cause, cause.replace("_", " "))


def label_name(category: str, cause: str) -> str:
    """Such as "Capacity: rate limit"."""
    name = Category(category).label
    return name if category == Category.UNKNOWN else f"{name}: {cause_name(cause)}"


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
