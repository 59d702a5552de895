"""Which failures a number counts. Pages build one, links carry it, and the list and its CSV read it back."""

from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from typing import Any
from urllib.parse import urlencode

from django.db.models import Q

from triage.classify.categories import Category
from triage.decisions.owners import Ownership
from triage.lib.dates import last_day_of
from triage.lib.wording import counted, period
from triage.models import Outage, Project, Signature, Team, Test
from triage.models.bulk import id_list
from triage.models.failures import FailureQuerySet
from triage.models.faults import Fault
from triage.web.causes.parts import failures_in, words_of


@dataclass(frozen=True)
class FailureSelection:
    """Each field is a parameter of the list's address. An empty one narrows nothing."""

    project: Project
    first: date | None = None
    last: date | None = None
    suite: str = ""
    no_suite: bool = False  # only those whose suite has no name
    variant: str = ""
    category: str = ""
    fault: str = ""
    signature: Signature | None = None
    team: Team | None = None  # its tests
    # With either of these, a Go parent's failures are included, as they are in its own rate.
    test: Test | None = None
    series: tuple[int, ...] = ()
    in_rates: bool = False  # leaves out failures of the run
    outages: str = ""  # "out" leaves them out
    outage: Outage | None = None
    part: str = ""  # of a cause page, such as one finding

    def but(self, **changes: Any) -> "FailureSelection":
        return replace(self, **changes)

    def in_month(self, start: date) -> "FailureSelection":
        return replace(self, first=start, last=last_day_of(start))

    def of_test(self, test_id: int) -> "FailureSelection":
        """Enough for its address, with no query."""
        return replace(self, test=Test(pk=test_id))

    def on(self, night: date) -> "FailureSelection":
        return replace(self, first=night, last=night)

    @property
    def url(self) -> str:
        given = ((name, each) for name, each in vars(self).items() if each and name != "project")
        query = "&".join(_parameter(name, _plain(each)) for name, each in given)
        return self.project.url("failures") + f"?{query}" * bool(query)

    @property
    def place(self) -> dict[str, str]:
        """The lookups for its suite and variant, which suit prepared counts as well as failures."""
        chosen = {"suite": self.suite, "variant__name__iexact": self.variant}
        return {lookup: value for lookup, value in chosen.items() if value} | (
            {"suite": ""} if self.no_suite else {}
        )

    @property
    def failures(self) -> FailureQuerySet:
        since = Q(night__gte=self.first) if self.first else Q()
        return self.of_any_night.filter(since, night__lte=self.last or self.project.counted_until)

    @property
    def of_any_night(self) -> FailureQuerySet:
        project = self.project
        lookups = {"category": self.category, "series__in": self.series}
        narrow = Q(**self.place, **{lookup: value for lookup, value in lookups.items() if value})
        found = (self.test or project).failures.filter(narrow)
        found = found if self.test or self.series else found.listed()
        if self.signature:
            found = found.of_signature(self.signature.key)
        if self.outage:
            found = found.filter(outage=self.outage)
        if self.team:
            found = found.filter(Ownership(project, team=self.team).failures_of_tests)
        if self.fault:
            found = (found.filter if self.fault == Fault.CODE else found.exclude)(project.faults_of_the_code)
        if self.part:
            scope = project, self.first or date.min, self.last or project.counted_until, Q(**self.place)
            in_part = failures_in(self.part, self.category, *scope)
            found = found.filter(pk__in=id_list(each.failure_id for each in in_part))
        found = found.exclude(test=None) if self.in_rates else found
        return found.filter(outage=None) if self.outages == "out" else found

    @property
    def when(self) -> str:
        if self.first and self.first.day == 1 and self.last == last_day_of(self.first):
            return f"in {self.first:%B %Y}"
        return period(self.first, self.last or self.project.counted_until) if self.first else "in all history"

    @property
    def conditions(self) -> list[tuple[str, str]]:
        """Each in words, with the address of the list without it."""
        words = {
            "test": self.test and self.test.name,
            "series": self.series and f"{counted(len(self.series), 'row')} of the heat map",
            "signature": self.signature and self.signature.title,
            "suite": self.suite and f"Suite {self.suite}",
            "no_suite": self.no_suite and "No suite",
            "variant": self.variant and f"Variant {self.variant}",
            "team": self.team and f"Tests of {self.team}",
            "category": self.category and Category(self.category).label,
            "fault": self.fault and f"{Fault(self.fault).label.capitalize()} fault",
            "part": words_of(self.part),
            "outage": self.outage and f"Outage: {self.outage.title}",
            "outages": self.outages == "out" and "Outside outages",
            "in_rates": self.in_rates and "Of tests, not whole runs",
        }
        bare = FailureSelection(self.project)
        # A part is found among its category's failures in its place, so it goes with any of those.
        whole = self.but(part="")
        return [
            (str(text), (self if name == "test" else whole).but(**{name: getattr(bare, name)}).url)
            for name, text in words.items()
            if text
        ]


@lru_cache(maxsize=1024)
def _parameter(name: str, value: object) -> str:
    """A page's hundreds of addresses are made of a few dozen of these."""
    return urlencode({name: ",".join(map(str, value)) if isinstance(value, tuple) else value})


def _plain(value: Any) -> object:
    match value:
        case Signature():
            return value.key
        case True:
            return 1
    return getattr(value, "pk", value)
