"""Keeps a label such as `test-failure-50` true, on the open tickets that were filed from here."""

import re
import time
from collections.abc import Sequence
from string import Template

from django.db.models import F, Q

from triage.lib.errors import FinalError
from triage.models.jobs import Lease
from triage.tickets.comments import MAX_WRITES, PAUSE_SECONDS
from triage.tickets.drafts.rates import BANDS
from triage.tickets.evidence import present_band
from triage.tickets.fixes import scopes_by_ticket
from triage.tickets.models import Filing, Ticket, TicketSettings, Tracker
from triage.tickets.trackers import Client, State

_BAND, _ANY = "\0", "\1"


def keep_rate_labels(tracker: Tracker, client: Client, lease: Lease[Tracker]) -> None:
    project = tracker.project
    pattern = _pattern_of(TicketSettings.of(project).labels)
    filed = tracker.tickets.filter(state=State.OPEN, error="", pk__in=Filing.objects.values("ticket"))
    due = filed.filter(Q(rated_at=None) | Q(rated_at__lt=F("project__derived_at")))
    if not (pattern and (tickets := list(due.order_by(F("rated_at").asc(nulls_first=True))[:MAX_WRITES]))):
        return
    scopes, refusal = scopes_by_ticket(project), None
    for ticket in tickets:
        band = present_band(scopes[ticket]) if ticket in scopes else ticket.rate_band
        if not lease.renew():
            return
        try:
            if band is not None and band != ticket.rate_band:
                _relabel(client, ticket, pattern, band)
        except FinalError as error:  # one locked ticket must not hold up the others
            refusal, band = error, ticket.rate_band
        Ticket.objects.filter(pk=ticket.pk).update(rate_band=band, rated_at=project.derived_at)
    if refusal:
        raise refusal


def _relabel(client: Client, ticket: Ticket, pattern: re.Pattern[str], band: int) -> None:
    """A ticket with no rate label gets none: somebody took it off."""
    found = [match for label in client.read(ticket.address).labels if (match := pattern.fullmatch(label))]
    if outdated := [match for match in found if match[1] != str(band)]:
        label, (start, end) = outdated[0].string, outdated[0].span(1)
        time.sleep(PAUSE_SECONDS)
        client.relabel(
            ticket.address, [match.string for match in outdated], f"{label[:start]}{band}{label[end:]}"
        )


def _pattern_of(template: str) -> re.Pattern[str] | None:
    """It matches the template's rate label, whatever the band. Jira writes a hyphen for a space."""
    names: Sequence[str] = Template(template).get_identifiers()
    filled = Template(template).safe_substitute(
        {name: _BAND if name == "rate_band" else _ANY for name in names}
    )
    label = next((each.strip() for each in filled.split(",") if each.count(_BAND) == 1), None)
    if label is None:
        return None
    text = "[ -]".join(map(re.escape, label.split()))
    return re.compile(
        text.replace(_BAND, f"({'|'.join(map(str, BANDS))})").replace(_ANY, r"\S*?"), re.IGNORECASE
    )
