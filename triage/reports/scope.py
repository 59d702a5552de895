"""The part of a project that a report is about."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from triage.decisions.owners import Ownership
from triage.figures.rhythm import JUDGED_NIGHTS, Rhythm, project_rhythm, rhythm_of
from triage.figures.weeks import Week
from triage.lib.dates import days_before
from triage.lib.wording import some_of
from triage.models import Failure, Project, Series, SuiteNight, Team, Test

RHYTHM_DAYS = 120


@dataclass
class Scope:
    """The tests that `owner` or `team` owns, else those of `suites`, else all."""

    project: Project
    suites: Sequence[str] = ()
    owner: User | None = None
    team: Team | None = None

    @cached_property
    def share(self) -> Ownership | None:
        if not (self.owner or self.team):
            return None
        return Ownership(self.project, self.owner.pk if self.owner else None, self.team)

    @property
    def label(self) -> str:
        """Empty for the whole project."""
        return "your tests" if self.owner else str(self.team or some_of(self.suites))

    @property
    def is_whole(self) -> bool:
        return not (self.share or self.suites)

    @cached_property
    def has_variants(self) -> bool:
        return self.project.variants.count() > 1

    def rhythm(self, week: Week) -> Rhythm:
        """Of its own suites, which may run less often than the rest of the project."""
        if self.is_whole:
            return project_rhythm(self.project, week.last)
        lately = self.suite_nights.filter(night__range=(days_before(week.last, RHYTHM_DAYS), week.last))
        return rhythm_of(lately.order_by("-night").values_list("night", flat=True).distinct()[:JUDGED_NIGHTS])

    @property
    def page_filters(self) -> dict[str, str]:
        """The parameters that narrow a page in the same way, as far as it can be."""
        if self.share:
            return {"team": str(self.team.pk)} if self.team else {"mine": "on"}
        return {"suite": self.suites[0]} if len(self.suites) == 1 else {}

    @cached_property
    def tests(self) -> QuerySet[Test]:
        if self.share:
            return self.share.tests
        return self.project.tests.filter(suite__in=self.suites) if self.suites else self.project.tests.all()

    @property
    def series(self) -> QuerySet[Series]:
        return self.project.series.filter(Q() if self.is_whole else Q(test__in=self.tests))

    @property
    def of_its_suites(self) -> dict[str, Any]:
        """The lookup for prepared figures of every suite that has one of its tests."""
        return (
            {} if self.is_whole else {"suite__in": self.tests.values("suite") if self.share else self.suites}
        )

    @property
    def suite_nights(self) -> QuerySet[SuiteNight]:
        return SuiteNight.objects.filter(project=self.project, **self.of_its_suites)

    @property
    def failure_filter(self) -> Q:
        if self.share:
            return self.share.failures_of_tests
        return Q(suite__in=self.suites) if self.suites else Q()

    @property
    def concern_filter(self) -> Q:
        """With the failures of a team's categories in other tests, which are in none of its rates."""
        return self.share.failure_filter if self.share else self.failure_filter

    def failures(self, week: Week) -> QuerySet[Failure]:
        return self.project.failures.listed().filter(self.failure_filter, night__range=week.bounds)
