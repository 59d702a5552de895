"""A project's ticket template: text with `$names`, which can only be replaced by ready-made strings."""

import re
from dataclasses import dataclass
from string import Template

from triage.lib.errors import BadInput

MAX_LENGTH = 10_000

LINE_FIELDS = {
    "test": "the test that failed most, and how many others",
    "summary": "the failure in one line",
    "category": "such as capacity or plan_drift",
    "suite": "that test's suite",
    "project": "the project's name",
    "rate_band": "0, 10, 50 or 100: the highest that a variant's present rate reaches",
}
BODY_FIELDS = LINE_FIELDS | {
    "tests": "a list of test names",
    "resources": "a list of the resources that the messages name",
    "rates": "a list of rates, for each variant",
    "messages": "each message in a block",
    "builds": "a list of links to the latest failed builds",
}

DEFAULT_TITLE = "Failing test(s): $test"
DEFAULT_LABELS = "test-failure, test-failure-$rate_band"
DEFAULT_BODY = """\
### Impacted tests

$tests

### Affected Resource(s)

$resources

### Failure rates

$rates

### Message(s)

$messages

### Builds

$builds
"""


class BadTemplate(BadInput):
    pass


@dataclass(frozen=True, slots=True)
class TicketTemplate:
    title: str = DEFAULT_TITLE
    body: str = DEFAULT_BODY
    labels: str = DEFAULT_LABELS


def check_line(template: str) -> None:
    """Checks the template of a title or of labels."""
    _check_names(template, LINE_FIELDS)


def check_body(template: str) -> None:
    from markdown_it import MarkdownIt  # models import this module, and it would slow every start

    _check_names(template, BODY_FIELDS)
    probe = "\u2060"
    spaced = with_room_for_messages(template)
    filled = Template(spaced).safe_substitute(messages=f"````\n{probe}\n````")
    blocks = [token.content for token in MarkdownIt().parse(filled) if token.type == "fence"]
    if blocks.count(f"{probe}\n") != filled.count(probe) or re.search(r"\{(noformat|code)\b", template):
        raise BadTemplate(
            "$messages brings its own code block. Write Markdown, and do not put it inside one."
        )


def with_room_for_messages(template: str) -> str:
    """A code block only holds its text if it starts on a line of its own, after an empty one."""
    return re.sub(r"\s*\$(?:messages\b|\{messages\})\n*", "\n\n$messages\n\n", template.replace("\r\n", "\n"))


def _check_names(template: str, known: dict[str, str]) -> None:
    if len(template) > MAX_LENGTH:
        raise BadTemplate(f"A template has at most {MAX_LENGTH:,} characters.")
    parsed = Template(template)
    if not parsed.is_valid():
        raise BadTemplate("A $ must be followed by a name, such as $test. Write $$ for a dollar sign.")
    if unknown := [name for name in parsed.get_identifiers() if name not in known]:
        raise BadTemplate(f"${unknown[0]} is not available here. Use ${', $'.join(known)}.")
