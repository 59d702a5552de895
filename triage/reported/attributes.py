"""Things that are true of a whole run, such as its Terraform version."""

from collections.abc import Iterable

from triage.lib.errors import BadInput

MAX_ATTRIBUTES = 100  # of one run
MAX_NAME_LENGTH = 100
MAX_VALUE_LENGTH = 500
COMMIT = "commit"  # an attribute of this name is stored as the run's commit
# In a history CSV, it lets an attribute have the name of another column, as in "attribute:status".
COLUMN_PREFIX = "attribute:"

# None marks a name for which a run has had different values. It stays, so that a third cannot fill it.
Attributes = dict[str, str | None]


def add_attributes(attributes: Attributes, more: Iterable[tuple[str, str | None]]) -> None:
    """The outcome is the same in any order. An empty value says nothing."""
    for name, value in more:
        if name and value != "" and attributes.setdefault(name, value) != value:
            attributes[name] = None


def parse_attributes(pairs: Iterable[str]) -> Attributes:
    """Reads what a person gave as NAME=VALUE. Errors never quote it, as it may hold a secret."""
    attributes: Attributes = {}
    for number, pair in enumerate(pairs, start=1):
        name, equals, value = (piece.strip() for piece in pair.partition("="))
        if not (name and equals):
            raise BadInput(f"Attribute {number} is not written as NAME=VALUE, such as region=eu-west-1.")
        if len(name) > MAX_NAME_LENGTH:
            raise BadInput(f"The name of attribute {number} is longer than {MAX_NAME_LENGTH} characters.")
        if len(value) > MAX_VALUE_LENGTH:
            raise BadInput(f"The value of attribute {number} is longer than {MAX_VALUE_LENGTH} characters.")
        if attributes.setdefault(name, value) != value:
            raise BadInput(f"Attribute {number} gives a second value for an earlier one's name.")
    if len(attributes) > MAX_ATTRIBUTES:
        raise BadInput(f"A run can have at most {MAX_ATTRIBUTES} attributes.")
    return attributes
