"""What the rest of the program needs from a tracker."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import ClassVar, Protocol

from triage.classify.secrets import mask_secrets
from triage.lib.errors import FinalError, RemoteError
from triage.tickets.drafts.markup import Markup
from triage.tickets.references import Home, Reference

PAGE_SIZE = 100
# Seconds that a read may wait for a busy tracker. A longer wait is left to the scheduler.
PATIENCE = 3


class State(StrEnum):
    OPEN = "open"
    DONE = "done"
    NOT_PLANNED = "not_planned"
    DUPLICATE = "duplicate"

    @property
    def label(self) -> str:
        return "Open" if self == State.OPEN else f"Closed as {self.replace('_', ' ')}"


@dataclass(frozen=True, slots=True)
class RemoteTicket:
    reference: Reference
    title: str
    body: str = ""
    state: State = State.OPEN
    assignee: str = ""
    closed_at: datetime | None = None
    labels: tuple[str, ...] = ()
    version: str = ""  # it changes whenever anybody changes the ticket
    was_reopened: bool = False  # if the tracker tells
    is_pull_request: bool = False


class Client(Protocol):
    """Every method may raise TemporaryError or FinalError. A write is sent once."""

    markup: ClassVar[Markup]
    # Whether `created_since` may miss a new ticket. If so, not finding one never proves that it is absent.
    search_lags: ClassVar[bool]

    def __init__(self, home: Home, token: str, user: str = "", gateway: str = "") -> None:
        """`gateway` is where requests go in place of the home's site. Only Jira has one."""

    def read(self, reference: Reference) -> RemoteTicket:
        """A ticket that was moved comes back under its new reference."""

    def open_tickets(self, query: str) -> Iterator[RemoteTicket]: ...

    def created_since(self, moment: datetime) -> Iterator[RemoteTicket]: ...

    def create(self, title: str, body: str, labels: Sequence[str], issue_type: str) -> Reference: ...

    def move(self, reference: Reference, reopen: bool) -> None:
        """Reopens it, or else closes it as done."""

    def relabel(self, reference: Reference, old: Sequence[str], new: str) -> None:
        """Leaves its other labels alone."""

    def comments(self, reference: Reference) -> Iterator[tuple[str, str]]:
        """The id and text of each."""

    def add_comment(self, reference: Reference, text: str) -> str:
        """Returns the comment's id."""

    def edit_comment(self, reference: Reference, comment_id: str, text: str) -> None: ...


def find_comment(client: Client, reference: Reference, marker: str) -> str | None:
    """An earlier attempt may have posted a comment and lost the answer."""
    return next((comment_id for comment_id, body in client.comments(reference) if marker in body), None)


@contextmanager
def expecting(product: str) -> Iterator[None]:
    """Wraps a request and its parsing, so that any error is clear and safe to show."""
    try:
        yield
    except RemoteError as error:
        error.args = (mask_secrets(str(error)),)  # it may quote the tracker
        raise
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise FinalError(
            f"The server's answer is not what {product} sends. Check the tracker's URL."
        ) from error


def stored_text(value: str | None) -> str:
    """JSON can carry NULs and halves of characters, which a database refuses."""
    return (value or "").replace("\0", "").encode(errors="replace").decode()
