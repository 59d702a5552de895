"""Which people and teams a test or a failure belongs to. A renamed test keeps its former name's owners.

A failure belongs to those who own its test, and also to the teams that take its category or its cause.
A failure of the run has no test, so it belongs to those who own its whole suite.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from django.contrib.auth.models import User
from django.db.models import Count, Q, QuerySet

from triage.decisions.patterns import Entry, Matcher
from triage.models import Failure, Project, Role, Team, TeamPattern, Test
from triage.models.bulk import id_list
from triage.models.decisions import Patterns
from triage.models.projects import Visitor

Names = dict[int, list[tuple[str, str]]]


@dataclass
class Teams:
    """A project's teams. It caches what it reads, so keep one for a whole page or job."""

    project: Project

    @cached_property
    def all(self) -> list[Team]:
        return list(self.project.teams.all())

    def of(self, test_id: int | None, suite: str, category: str = "", cause: str = "") -> list[Team]:
        """The teams of a test or, given a category, of a failure in it. Those that take its kind lead."""
        if not self.all:
            return []
        taking = [team for team in self.all if _takes(team, category, cause)]
        owning = self.owning(self._names.get(test_id, []) if test_id else [(suite, "")])
        return [*taking, *(team for team in self.all if team.pk in owning and team not in taking)]

    def of_failures(self, failures: QuerySet[Failure]) -> list[Team]:
        """The team with the most of them comes first."""
        if not self.all:
            return []
        counts: Counter[Team] = Counter()
        kinds = failures.values_list("test", "suite", "category", "cause").order_by("suite", "test")
        for test_id, suite, category, cause, count in kinds.annotate(count=Count("pk")):
            counts.update(dict.fromkeys(self.of(test_id, suite, category, cause), count))
        return [team for team, _ in counts.most_common()]

    def owning(self, names: Iterable[tuple[str, str]]) -> set[int]:
        """The ids of the teams that own a test with these suites and names."""
        found = {each.team_id for name in names for each in self._matcher.covering(*name)}
        return found or self._taking_the_rest

    @cached_property
    def test_ids(self) -> dict[int, set[int]]:
        """Each team's tests, by its id."""
        owned: dict[int, set[int]] = {team.pk: set() for team in self.all}
        for pk, names in self._names.items() if owned else ():
            for team_id in self.owning(names):
                owned[team_id].add(pk)
        return owned

    @cached_property
    def _taking_the_rest(self) -> set[int]:
        return {team.pk for team in self.all if team.takes_the_rest}

    @cached_property
    def _matcher(self) -> Matcher[TeamPattern]:
        return Matcher(TeamPattern.objects.filter(team__in=id_list(team.pk for team in self.all)))

    @cached_property
    def _names(self) -> Names:
        return _names(self.project.tests.all())


@dataclass
class Ownership:
    """What belongs to one user, with their teams, or to one team. It caches what it reads."""

    project: Project
    user_id: int | None = None
    team: Team | None = None

    @property
    def tests(self) -> QuerySet[Test]:
        return self.project.tests.filter(pk__in=id_list(self._test_ids))

    @cached_property
    def teams(self) -> list[Team]:
        if self.team:
            return [self.team]
        return list(self.project.teams.filter(members=self.user_id)) if self.user_id else []

    @cached_property
    def suites(self) -> set[str]:
        """Those in which they own a test."""
        return set(self.tests.values_list("suite", flat=True).distinct())

    @cached_property
    def categories(self) -> list[str]:
        """The categories and causes that are theirs in every test."""
        return sorted({name for team in self.teams for name in team.categories})

    @cached_property
    def failures_of_tests(self) -> Q:
        """For rates, whose divisor is the results of `tests`."""
        suites = self.project.failures.filter(test=None).values_list("suite", flat=True).distinct()
        owned = [suite for suite in suites if self.includes(None, suite)]
        return Q(test__in=id_list(self._test_ids)) | Q(test=None, suite__in=owned)

    @property
    def failure_filter(self) -> Q:
        return self.failures_of_tests | Q(category__in=self.categories) | Q(cause__in=self.categories)

    def includes(self, test_id: int | None, suite: str, category: str = "", cause: str = "") -> bool:
        """Whether `failure_filter` would keep a failure of this test or, with no test, of this suite."""
        if any(_takes(team, category, cause) for team in self.teams):
            return True
        return test_id in self._test_ids if test_id else self._owns([(suite, "")])

    def _owns(self, names: Sequence[tuple[str, str]]) -> bool:
        if any(self._own_patterns.covering(*name) for name in names):
            return True
        return bool(self.teams) and not self._team_ids.isdisjoint(self._all_teams.owning(names))

    @cached_property
    def _own_patterns(self) -> Matcher[Patterns]:
        return Matcher(self.project.owners.filter(user=self.user_id) if self.user_id else [])

    @cached_property
    def _team_ids(self) -> set[int]:
        return {team.pk for team in self.teams}

    @cached_property
    def _all_teams(self) -> Teams:
        return Teams(self.project)

    @cached_property
    def _test_ids(self) -> set[int]:
        names = _names(self.project.tests.all()) if self._own_patterns or self.teams else {}
        return {pk for pk, its_names in names.items() if self._owns(its_names)}


def owned_by(project: Project, user: Visitor) -> QuerySet[Test]:
    return Ownership(project, user.pk).tests


def owners_of(project: Project, tests: Iterable[Test]) -> dict[int, list[User]]:
    """Each test's owners in person, by its id. Takes at most two queries."""
    owners = Matcher(project.owners.select_related("user"))
    former = _names(project.tests.exclude(merged_into=None)) if owners else {}
    names = {test.pk: [(test.suite, test.name), *former.get(test.pk, [])] for test in tests}
    found = {pk: {each.user for name in names[pk] for each in owners.covering(*name)} for pk in names}
    return {pk: sorted(users, key=User.get_username) for pk, users in found.items()}


def count_covered(project: Project, owners: Sequence[Entry]) -> list[tuple[Entry, int]]:
    """How many tests each pair of patterns covers, so that a mistyped one stands out. They may be unsaved."""
    counts = count_covered_together(project, {str(index): [each] for index, each in enumerate(owners)})
    return [(owner, counts[str(index)]) for index, owner in enumerate(owners)]


def count_covered_together(project: Project, groups: Mapping[str, Sequence[Entry]]) -> Counter[str]:
    """How many tests each group of patterns covers."""
    group_of = {id(each): key for key, entries in groups.items() for each in entries}
    matcher = Matcher(each for entries in groups.values() for each in entries)
    counts: Counter[str] = Counter()
    for names in _names(project.tests.all()).values():
        counts.update({group_of[id(each)] for name in names for each in matcher.covering(*name)})
    return counts


def maintainers_of(project: Project) -> QuerySet[User]:
    """Those who can be given a signature or a test to look after."""
    return people_with_role(project, Role.MAINTAINER)


def people_with_role(project: Project, role: Role) -> QuerySet[User]:
    """That role or a higher one. A site admin has every role."""
    members = project.memberships.filter(role__gte=role).values("user")
    return User.objects.filter(Q(pk__in=members) | Q(is_superuser=True), is_active=True).order_by("username")


def _takes(team: Team, category: str, cause: str) -> bool:
    return category in team.categories or cause in team.categories


def _names(tests: QuerySet[Test]) -> Names:
    """Suites and names by id. A renamed test's former name comes under the id of its present one."""
    names = defaultdict(list)
    for pk, merged_into, suite, name in tests.values_list("pk", "merged_into", "suite", "name"):
        names[merged_into or pk].append((suite, name))
    return names
