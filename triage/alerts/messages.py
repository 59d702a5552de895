"""What alerts say, in Markdown that Apprise converts for each service."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from django.conf import settings
from django.utils import timezone

from triage.alerts.audience import Audience, Morning
from triage.alerts.models import Topic
from triage.figures.freshness import Silence
from triage.figures.outages import OutageState, OutageStatus
from triage.inbox.colour import Colour, NightColour
from triage.inbox.groups import Group
from triage.inbox.rows import InboxRow
from triage.inbox.warnings import MissingResults
from triage.lib.wording import clipped, counted, day, some_of
from triage.models import Outage, Project
from triage.tickets.drafts.markup import JOINER, MARKDOWN, one_line
from triage.tickets.models import Ticket

MOST_ROWS = MOST_PARTS = 5
MOST_OUTAGES = 2
LONGEST_TITLE, LONGEST_NAME = 140, 70


class Part(NamedTuple):
    topic: Topic
    title: str
    body: str
    colour: Colour
    is_about_missing_results: bool = False


class Message(NamedTuple):
    title: str
    body: str
    colour: str


def joined(parts: Sequence[Part]) -> Message:
    """The first part gives the title."""
    bodies = [part.body for part in parts[:MOST_PARTS]]
    if len(parts) > MOST_PARTS:
        bodies.append(f"The inbox has {len(parts) - MOST_PARTS:,} more.")
    return Message(_inert(parts[0].title), "\n\n".join(bodies), parts[0].colour.value)


def latest_night(project: Project) -> Message | None:
    """For the whole project, whatever has been sent already."""
    audience = Audience(Morning(project, timezone.now()))
    return joined([night(audience, audience.colour)]) if audience.colour else None


def night(audience: Audience, told: NightColour, is_update: bool = False) -> Part:
    shown = told.news[:MOST_ROWS]
    lead = "Now " + told.colour if is_update else told.colour.capitalize()
    blocks = [
        _plain(told.reason),
        "\n".join(f"- {_row(audience, row)}" for row in shown),
        f"{_rest(audience, shown)} {_link('Open the inbox', _inbox(audience))}".strip(),
    ]
    title = f"{lead}: {audience.name}, {day(told.night)}"
    return Part(Topic.NIGHT, title, "\n\n".join(filter(None, blocks)), told.colour)


def overdue(audience: Audience, silence: Silence) -> Part:
    body = f"A night is overdue: there are no results since {day(silence.last_night)}."
    body += f" {_link('Open the inbox', _inbox(audience))}"
    return Part(Topic.NIGHT, f"Yellow: {audience.name} has no new results", body, Colour.YELLOW, True)


def outages_began(audience: Audience, outages: Sequence[Outage]) -> Part:
    lines = [
        f"{_link('An outage', each.get_absolute_url())} began on {day(each.first_night)}, "
        f"in {counted(each.test_count, 'test')} so far: {_quoted(each.title, LONGEST_TITLE)}"
        for each in outages[:MOST_OUTAGES]
    ]
    return Part(Topic.OUTAGE, f"An outage began in {audience.name}", "\n\n".join(lines), Colour.YELLOW)


def outages_ended(audience: Audience, states: Sequence[OutageState]) -> Part:
    """An outage also ends by becoming something else, and that is no good news."""
    lines = [
        f"{_link('The outage', each.outage.get_absolute_url())} of {day(each.outage.first_night)}, "
        f"{_quoted(each.outage.title, LONGEST_TITLE)}: {each.sentence[0].lower()}{each.sentence[1:]}."
        for each in states[:MOST_OUTAGES]
    ]
    if all(each.status == OutageStatus.OVER for each in states):
        return Part(Topic.OUTAGE, f"An outage is over in {audience.name}", "\n\n".join(lines), Colour.GREEN)
    return Part(Topic.OUTAGE, f"News of an outage in {audience.name}", "\n\n".join(lines), Colour.YELLOW)


def fix_failed(audience: Audience, ticket: Ticket) -> Part:
    name = _quoted(f"{ticket.reference} {ticket.title}", LONGEST_TITLE)
    body = f"{_link('A fix', ticket.get_absolute_url())} did not hold. Its failure is back: {name}"
    return Part(Topic.FIX, f"A fix failed in {audience.name}", body, Colour.RED)


def source_stopped(audience: Audience, warning: MissingResults) -> Part:
    body = f"{_plain(warning.reason)} {_link(warning.link_text, warning.url)}"
    return Part(Topic.SOURCE, f"A source of {audience.project} has stopped", body, Colour.YELLOW, True)


def trial(audience: Audience) -> Message:
    body = f"Alerts for {_plain(audience.name)} will arrive here. {_link('Open the inbox', _inbox(audience))}"
    return Message("A test from Flake Triage", body, "")


def _row(audience: Audience, row: InboxRow) -> str:
    kind, share = (row.signature.category, row.signature.cause), audience.share
    failed = [
        each
        for each in row.at_issue
        if each.last_night == audience.morning.night
        and (not share or share.includes(each.test_id, each.suite, *kind))
    ]
    names = dict.fromkeys(each.name or f"the run {each.suite}" for each in failed)
    where = some_of([_quoted(name, LONGEST_NAME) for name in names])
    group = row.placement.group
    link = _link(group.heading, f"{_inbox(audience, show=group.value, tests=row.key)}#row-{row.key}")
    return f"{link}, {row.fault.label}: {_quoted(row.title, LONGEST_TITLE)}{f' in {where}' * bool(where)}"


def _rest(audience: Audience, shown: Sequence[InboxRow]) -> str:
    groups = Counter(row.placement.group for row in audience.rows)
    waiting = sum(row.needs_a_decision for row in audience.rows) - len(shown)
    counts = {
        "more to decide" if shown else "still to decide": waiting,
        "ongoing": groups[Group.ONGOING],
        "ticketed or snoozed": groups[Group.HANDLED],
    }
    rest = [f"{count:,} {words}" for words, count in counts.items() if count]
    return f"{'Also in' if shown else 'In'} the inbox: {some_of(rest)}." if rest else ""


def _inbox(audience: Audience, **query: str) -> str:
    return audience.project.url("inbox", team=audience.team and audience.team.pk, **query)


def _link(label: str, path: str) -> str:
    return MARKDOWN.link(label, settings.TRIAGE_URL + path)


def _quoted(text: str, longest: int) -> str:
    """A code span, because chat services do not agree on backslash escapes."""
    return f"`{_inert(clipped(text, longest)).replace('`', chr(39)).strip()}`"


def _plain(sentence: str) -> str:
    """One of ours, which may hold the name of a suite or variant."""
    return MARKDOWN.text(_inert(sentence))


def _inert(text: str) -> str:
    """Breaks `@here`, `<!channel>`, `<users/all>` and links, also for a webhook that passes the text on."""
    return one_line(text).replace("<", f"<{JOINER}").replace("](", f"]{JOINER}(")
