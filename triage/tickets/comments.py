"""Keeps one comment on each linked ticket up to date, where an admin has asked for that."""

import time

from django.conf import settings

from triage.lib.errors import FinalError
from triage.models.jobs import Lease
from triage.tickets.drafts.markup import Markup
from triage.tickets.models import Ticket, Tracker
from triage.tickets.trackers.contract import Client, find_comment
from triage.tickets.verification import FixState

# GitHub asks for a second between writes, and limits them by the minute and the hour.
PAUSE_SECONDS = 1
MAX_WRITES = 50


def keep_comments(tracker: Tracker, client: Client, lease: Lease[Tracker]) -> None:
    tickets = tracker.tickets.linked().exclude(fix_state="").filter(error="").select_related("project")
    # Post no first comment on a ticket whose fix is already verified.
    tickets = tickets.exclude(fix_state=FixState.FIXED, comment_id="")
    texts = [
        (each, comment_text(each, client.markup))
        for each in tickets.prefetch_related("verifications__variant")
    ]
    outdated = [(ticket, text) for ticket, text in texts if text != ticket.comment_text]
    refusal = None
    for number, (ticket, text) in enumerate(outdated[:MAX_WRITES]):
        time.sleep(PAUSE_SECONDS if number else 0)
        if not lease.renew():  # another worker has taken over, and would post the same comment
            return
        try:
            comment_id = _write(client, ticket, text)
        except FinalError as error:  # one locked ticket must not hold up the others
            refusal = error
        else:
            Ticket.objects.filter(pk=ticket.pk).update(comment_id=comment_id, comment_text=text)
    if refusal:
        raise refusal


def comment_text(ticket: Ticket, markup: Markup) -> str:
    return with_counts(ticket, markup, "keeps this comment up to date.") + markup.footer(
        ticket.comment_marker.hex
    )


def with_counts(ticket: Ticket, markup: Markup, deed: str) -> str:
    """A line for each variant, and then a sentence that says what Flake Triage does."""
    lines = [
        f"- {markup.text(f'{each.variant}: {each.sentence}. {each.reason}')}"
        for each in ticket.verifications.all()
    ]
    link = markup.link("Flake Triage", settings.TRIAGE_URL + ticket.get_absolute_url())
    return "\n".join([*lines, "", f"{link} {deed}"])


def _write(client: Client, ticket: Ticket, text: str) -> str:
    if ticket.comment_id:
        try:
            client.edit_comment(ticket.address, ticket.comment_id, text)
            return ticket.comment_id
        except FinalError as error:
            if error.status != 404:  # deleted, or renumbered when the ticket moved
                raise
    if comment_id := find_comment(client, ticket.address, ticket.comment_marker.hex):
        client.edit_comment(ticket.address, comment_id, text)
        return comment_id
    return client.add_comment(ticket.address, text)
