"""What the inbox concludes. The page, the command and whatever else tells of it all ask here."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from django.db.models import Q
from django.utils import timezone

from triage.decisions.owners import Ownership
from triage.figures.completeness import Completeness, completeness
from triage.figures.freshness import Silence, silences
from triage.figures.remembered import remembered
from triage.figures.rhythm import Rhythm, rhythm_of
from triage.figures.window import Window, load_window
from triage.inbox.colour import NightColour, night_colour
from triage.inbox.failing import FailingTest
from triage.inbox.groups import Group
from triage.inbox.rows import InboxRow, inbox_rows
from triage.inbox.warnings import MissingResults, missing_results
from triage.lib.wording import counted, day, plural, some_of
from triage.models import Project
from triage.tickets.coverage import Coverage


@dataclass
class Inbox:
    """As of the project's latest night."""

    rows: list[InboxRow]  # what most needs a decision comes first
    window: Window
    coverage: Coverage
    warnings: list[MissingResults]
    silences: dict[str, Silence]  # by variant, or the whole project's under ""
    project: Project

    @property
    def to_decide(self) -> list[InboxRow]:
        return [row for row in self.rows if row.needs_a_decision]

    @property
    def counts(self) -> Counter[Group]:
        return Counter(row.placement.group for row in self.rows)

    @cached_property
    def arrived(self) -> Completeness:
        return completeness(self.window)

    @cached_property
    def colour(self) -> NightColour | None:
        """None if there are no results yet."""
        return night_colour(self.project, self.window, self.rows) if self.window.nights else None

    def colour_of(self, share: Ownership) -> NightColour | None:
        """For a person or a team. Their categories can fail in any suite."""
        if share.categories:
            return night_colour(self.project, self.window, self.rows, share.failure_filter)
        return self.colour_in(share.suites, share.failure_filter)

    def colour_in(self, suites: Collection[str], failures: Q) -> NightColour | None:
        """None if those suites did not run, and were not due to."""
        if not self.arrived.of_suites(suites).expected:
            return None
        return night_colour(self.project, self.window, self.rows, failures, suites)

    @cached_property
    def doubts(self) -> list[str]:
        """A sentence for each reason to think that the rows do not tell everything."""
        doubts = [warning.reason for warning in self.warnings]
        doubts += [
            f"No results{f' from {variant}' if variant else ''} since {day(silence.last_night)}."
            for variant, silence in self.silences.items()
            if not silence.is_history
        ]
        if not self.window.nights:
            doubts.append("There are no results yet.")
        elif not self.arrived.is_whole:
            doubts.append("Some of the latest results are not in.")
        elif self.colour and self.colour.gap:
            doubts.append(self.colour.gap)
        return doubts

    @property
    def unsettled(self) -> list[FailingTest]:
        """Tests with no ticket or snooze that have just failed twice running, in rows that ask for nothing.

        A flaky or young test does that too often for a row, but it is not all clear either.
        """
        ongoing = [row for row in self.rows if row.placement.group == Group.ONGOING]
        return list({each.test_id: each for row in ongoing for each in row.unticketed}.values())

    @property
    def why_not_clear(self) -> list[str]:
        """Sentences. There are none only if all is clear."""
        reasons = (
            [f"{counted(len(self.to_decide), 'row needs|rows need')} a decision."] if self.to_decide else []
        )
        if names := [each.name for each in self.unsettled]:
            has = plural(len(names), "has|have")
            reasons.append(f"{some_of(names)} {has} failed at least twice running, and {has} no ticket.")
        return self.doubts + reasons

    @property
    def all_clear(self) -> bool:
        return not self.why_not_clear

    @property
    def rhythm(self) -> Rhythm:
        return rhythm_of(self.window.nights)


def read_inbox(project: Project, now: datetime | None = None, coverage: Coverage | None = None) -> Inbox:
    window, coverage = (
        remembered(project, "window", lambda: load_window(project)),
        coverage or Coverage(project),
    )
    rows = inbox_rows(project, window, coverage) if window.nights else []
    silent = silences(project, now or timezone.now())
    return Inbox(rows, window, coverage, missing_results(project), silent, project)
