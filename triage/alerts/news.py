"""What a destination has not been told yet. It goes by the present state, so no rebuild can repeat news."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta

from triage.alerts import messages
from triage.alerts.audience import Audience
from triage.alerts.messages import Part
from triage.alerts.models import Destination, Topic
from triage.figures.freshness import GRACE, silences
from triage.figures.outages import outage_states
from triage.inbox.colour import Colour
from triage.inbox.warnings import missing_results
from triage.models import EventKind, Outage
from triage.tickets.fixes import failed_fixes

# A night that began longer ago than this is old news, however lately it was stored.
FRESH_FOR = timedelta(hours=48)
# With no new result for this long, a night that is whole but for a few results is taken to be in,
LAST_RESULTS = timedelta(minutes=15)
# and one that is already red does not wait for its missing suites.
MISSING_SUITES = timedelta(hours=2)
MOST_A_NIGHT = 3
WORST_FIRST = [*Colour]


@dataclass
class Memory:
    night: str = ""  # the last whose colour was settled
    colour: str = ""
    had_news: bool = False
    deliveries: int = 0
    told: list[str] = field(default_factory=list)  # the keys of other news that still holds


class News:
    """`parts` go out as one message, and `memory` then replaces the destination's."""

    def __init__(self, destination: Destination, audience: Audience) -> None:
        self._destination, self._audience, self._morning = destination, audience, audience.morning
        self.memory = Memory(**destination.memory)
        night = self._night() if self._is_fresh else None
        self.parts = [night] if night and Topic.NIGHT in destination.topics else []
        present = {key: part for key, part in self._events() if part.topic in destination.topics}
        untold = {key: part for key, part in present.items() if key not in self.memory.told}
        if not (self.parts or self._has_room):
            untold = {key: part for key, part in untold.items() if part.is_about_missing_results}
        self.parts += untold.values()
        # A source can stop again, but the same outage or fix must not be told twice if it flickers.
        kept = [key for key in self.memory.told if key in present or key.startswith(str(self._morning.night))]
        self.memory.told = [*kept, *untold]

    @property
    def _is_fresh(self) -> bool:
        began = self._morning.began_at
        return began is not None and self._morning.now - began < FRESH_FOR

    @property
    def _is_settled(self) -> bool:
        return self.memory.night >= str(self._morning.night)

    @property
    def _has_room(self) -> bool:
        """One message is kept back for the night itself."""
        sent = self._destination.alerts.filter(night=self._morning.night, is_test=False).count()
        return sent + (Topic.NIGHT in self._destination.topics and not self._is_settled) < MOST_A_NIGHT

    def _night(self) -> Part | None:
        memory, morning, is_update = self.memory, self._morning, self._is_settled
        if is_update and (memory.night > str(morning.night) or morning.deliveries <= memory.deliveries):
            return None
        if not (is_update or self._is_in()):
            return None
        memory.deliveries, night = morning.deliveries, self._audience.colour
        if night is None or (is_update and not self._is_worth_an_update(night.colour)):
            return None
        memory.night, memory.colour, memory.had_news = (
            str(morning.night),
            night.colour.value,
            bool(night.news),
        )
        if night.colour == Colour.GREEN and self._destination.quiet_when_green and not is_update:
            return None
        return messages.night(self._audience, night, is_update)

    def _is_in(self) -> bool:
        """Or overdue."""
        morning, arrived = self._morning, self._audience.arrived
        quiet = morning.now - (morning.project.derived_at or morning.now)
        if not arrived.expected:  # none of the team's suites ran, or was due to
            return False
        if morning.began_at and morning.now - morning.began_at >= GRACE:
            return True
        if arrived.is_whole:
            return arrived.results >= arrived.usual_results or quiet >= LAST_RESULTS
        if not (arrived.missing or arrived.short_of_results):  # a run failed outright, so no more will come
            return quiet >= LAST_RESULTS
        night = self._audience.colour if quiet >= MISSING_SUITES else None
        return night is not None and night.colour == Colour.RED

    def _is_worth_an_update(self, colour: Colour) -> bool:
        """A build can add news or fill a gap. Only a person's decision takes news away."""
        told = Colour(self.memory.colour)
        if WORST_FIRST.index(colour) < WORST_FIRST.index(told):
            return colour == Colour.RED or self._has_room
        return colour != told and not self.memory.had_news and self._has_room

    def _events(self) -> Iterator[tuple[str, Part]]:
        audience, morning = self._audience, self._morning
        for warning in missing_results(morning.project):
            if warning.stopped:
                yield warning.stopped, messages.source_stopped(audience, warning)
        silence = silences(morning.project, morning.now).get("")
        if silence and silence.missed_nights == 1:
            yield f"nothing since {silence.last_night}", messages.overdue(audience, silence)
        if not self._is_fresh:
            return
        if began := self._outages(EventKind.OUTAGE_BEGAN):
            yield f"{morning.night} outage began", messages.outages_began(audience, began)
        # Half a night cannot show that one is over.
        if self._is_settled and (ended := self._outages(EventKind.OUTAGE_ENDED)):
            states = outage_states(morning.project, ended)
            yield f"{morning.night} outage ended", messages.outages_ended(audience, states)
        for ticket in failed_fixes(morning.project, morning.night, audience.failure_filter):
            yield f"{morning.night} ticket {ticket.pk}", messages.fix_failed(audience, ticket)

    def _outages(self, kind: EventKind) -> list[Outage]:
        project = self._morning.project
        events = project.events.filter(kind=kind, known_on=self._morning.night)
        outages = project.outages.filter(pk__in=events.values("outage")).select_related("signature")
        theirs = self._audience.failure_filter
        return [each for each in outages.order_by("-test_count") if each.failures.filter(theirs).exists()]
