"""What the routes for triage take and give."""

from datetime import date, datetime
from typing import Annotated

from ninja import Field
from pydantic import BaseModel, ConfigDict, StringConstraints

from triage.api.schemas import FailureRow, Page, Text, TicketLink
from triage.classify.categories import Category
from triage.figures.outages import OutageStatus
from triage.inbox.colour import Colour
from triage.inbox.groups import Group
from triage.models import EventKind
from triage.models.decisions import MAX_NOTE_LENGTH
from triage.models.faults import Fault

LONGEST_SNOOZE = 365
Id = Annotated[int, Field(ge=1, le=2**63 - 1)]


class Signed(BaseModel):
    by: str | None = Field(description="A user name, or a token's name and number. Null if it is not known.")
    at: datetime


class SnoozeRow(Signed):
    until: date | None = Field(description="Null for “until it gets worse”.")


class AssignmentRow(Signed):
    user: str


class NoteRow(Signed):
    id: int
    text: str


class CorrectionRow(Signed):
    id: int
    category: Category
    cause: str


class Decided(BaseModel):
    snooze: SnoozeRow | None
    assignment: AssignmentRow | None
    notes: list[NoteRow] = Field(description="Oldest first.")


class TestName(BaseModel):
    suite: str
    test: str


class Change(BaseModel):
    name: str
    before: str
    after: str


class InboxItem(BaseModel):
    group: Group
    title: str
    signature: str = Field(description="For tests that broke together, their commonest.")
    category: Category
    tests: list[TestName]
    since: date | None
    reason: str
    tickets: list[str]
    changed: list[Change]
    cluster: str | None = Field(description="Set for tests that broke together. Decide on them by this.")
    fault: Fault = Field(description="Whose fault its category is, by the project's settings.")
    needs_a_decision: bool
    decisions: Decided


class InboxPage(Page[InboxItem]):
    night: date | None = Field(description="The latest night with results.")
    all_clear: bool = Field(description="Of the whole inbox, whatever the filters.")
    why_not_clear: list[str]
    colour: Colour | None = Field(None, description="Of that night, whatever the filters.")
    colour_reason: str = ""


class SignatureTest(TestName):
    variant: str
    verdict: str
    failures: int = Field(description="With this signature.")
    runs: int
    last_night: date


class OutageRow(BaseModel):
    title: str
    signature: str = Field(description="The one that most of its failures have. Decide on it by this.")
    first_night: date
    last_night: date
    tests: int
    failures: int
    status: OutageStatus
    sentence: str
    ended_on: date | None


class SignatureDetail(BaseModel):
    signature: str = Field(description="After a merge, that of the one it was merged into.")
    title: str
    url: str
    category: Category
    cause: str
    first_seen: date | None
    last_seen: date | None
    failures: int
    latest_failures: list[int] = Field(description="The ids of up to ten, the latest first.")
    counted_from: date | None = Field(description="`tests` covers the nights from this one…")
    counted_to: date | None = Field(description="…to this one.")
    tests: list[SignatureTest]
    outages: list[OutageRow]
    tickets: list[str]
    decisions: Decided
    corrections: list[CorrectionRow] = Field(description="Of the whole signature, oldest first.")


class AttemptRow(BaseModel):
    outcome: str
    duration: float | None
    text: str


class FailureDetail(FailureRow):
    night: date
    url: str
    run_url: str
    commit: str
    text: str = Field(description="The whole message, with secrets masked.")
    log_dropped: bool = Field(description="Whether retention has cut `text` down to the error.")
    decided_by: str = Field(description="The rule or correction that gave the category.")
    attempts: list[AttemptRow] = Field(description="Empty unless the test was tried several times.")


class EventRow(BaseModel):
    kind: EventKind
    began_on: date
    known_on: date = Field(description="The night whose results showed it.")
    suite: str | None = Field(None, description="From here to `runs`, the fields are null for an outage.")
    test: str | None = None
    variant: str | None = None
    verdict: str | None = None
    previous_verdict: str | None = None
    failures: int | None = Field(None, description="From `began_on` to `known_on`, without outages.")
    runs: int | None = None
    outage: str | None = Field(None, description="Its title.")
    signature: str | None = Field(None, description="The outage's.")


class Strict(BaseModel):
    """A misspelt field is refused, as ignoring it would make another decision than was meant."""

    model_config = ConfigDict(extra="forbid")


class Subject(Strict):
    signature: Text | None = Field(None, description="A signature, also that of an outage.")
    cluster: Text | None = Field(None, description="An inbox row's `cluster`, in place of `signature`.")


class NewSnooze(Subject):
    days: int = Field(0, ge=0, le=LONGEST_SNOOZE, strict=True, description="0 is “until it gets worse”.")


class NewAssignment(Subject):
    user: Text = Field(description="A maintainer's user name.")


class NewNote(Subject):
    text: Annotated[Text, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NOTE_LENGTH)]


class NewLink(Subject):
    reference: Text = Field(description="The ticket.")
    test: Text | None = Field(None, description="A test's name, alone or with `signature`.")
    suite: Text | None = Field(None, description="The test's suite, if several have a test of that name.")


class NewCorrection(Strict):
    category: Category
    cause: Text
    signature: Text | None = None
    failure: Id | None = Field(None, description="One failure's id, in place of `signature`.")


class Linked(BaseModel):
    reference: str
    links: list[TicketLink] = Field(description="Those that were made, or that were removed.")
