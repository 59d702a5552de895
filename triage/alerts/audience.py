"""The latest night as one team sees it, or the whole project. Nothing is read until it is asked for."""

from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property

from django.db.models import Q

from triage.decisions.owners import Ownership
from triage.figures.completeness import Completeness, completeness
from triage.figures.freshness import began_at
from triage.figures.window import load_window
from triage.inbox.colour import NightColour
from triage.inbox.filtering import Filters
from triage.inbox.overview import Inbox, read_inbox
from triage.inbox.rows import InboxRow
from triage.models import Delivery, Project, Team


@dataclass
class Morning:
    """What a project's destinations share."""

    project: Project
    now: datetime

    @property
    def night(self) -> date:
        return self.project.counted_until

    @cached_property
    def began_at(self) -> datetime | None:
        return began_at(self.project, self.night)

    @cached_property
    def deliveries(self) -> int:
        """It grows with each build that arrives for the night, and with nothing else."""
        return Delivery.objects.filter(run__project=self.project, run__night=self.night).count()

    @cached_property
    def arrived(self) -> Completeness:
        return completeness(load_window(self.project))

    @cached_property
    def inbox(self) -> Inbox:
        return read_inbox(self.project, self.now)


@dataclass
class Audience:
    morning: Morning
    team: Team | None = None

    @property
    def project(self) -> Project:
        return self.morning.project

    @property
    def name(self) -> str:
        return f"{self.project} ({self.team})" if self.team else str(self.project)

    @cached_property
    def share(self) -> Ownership | None:
        return Ownership(self.project, team=self.team) if self.team else None

    @cached_property
    def failure_filter(self) -> Q:
        return self.share.failure_filter if self.share else Q()

    @cached_property
    def arrived(self) -> Completeness:
        """A team waits for its own suites, unless it takes categories in every suite."""
        if self.share and not self.share.categories:
            return self.morning.arrived.of_suites(self.share.suites)
        return self.morning.arrived

    @cached_property
    def rows(self) -> list[InboxRow]:
        return Filters(self.project, team=self.team).narrow_rows(self.morning.inbox.rows)

    @cached_property
    def colour(self) -> NightColour | None:
        inbox = self.morning.inbox
        return inbox.colour_of(self.share) if self.share else inbox.colour
