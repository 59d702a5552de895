"""What a form or a file says that teams should be, and saving it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from unicodedata import normalize

from django.contrib.auth.models import User
from django.db.models import QuerySet

from triage.classify.categories import CAUSES, Category, label_name
from triage.decisions.owners import people_with_role
from triage.lib.errors import BadInput
from triage.models import Project, Role, Team, TeamPattern
from triage.models.decisions import MAX_PATTERN_LENGTH
from triage.models.projects import checked_name

MOST_TEAMS, MOST_PATTERNS = 1000, 20_000
# What a team can take in any suite: a category, or one of its causes.
KINDS = {
    name: label
    for category, causes in CAUSES.items()
    for name, label in [
        (category.value, Category(category).label),
        *((cause, label_name(category, cause)) for cause in causes if len(causes) > 1),
    ]
}

Pattern = tuple[str, str]  # of the suite, and of the test's name


@dataclass
class TeamPlan:
    """None leaves that part of an existing team as it is."""

    name: str
    patterns: list[Pattern] | None = None
    members: list[User] | None = None
    categories: list[str] | None = None
    label: str | None = None
    takes_the_rest: bool | None = None
    destination: str = ""  # the variable that holds its URL


@dataclass
class Plans:
    """Of one file."""

    project: Project
    teams: dict[str, TeamPlan] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # a sentence for each thing that is left out

    def team(self, name: str) -> TeamPlan:
        name = checked_name(normalize("NFKC", name), "team")
        plan = self.teams.setdefault(name.casefold(), TeamPlan(name))
        if len(self.teams) > MOST_TEAMS:
            raise BadInput(f"A file may name at most {MOST_TEAMS:,} teams.")
        return plan

    def person(self, name: str) -> User | None:
        """By user name or e-mail address."""
        return self._people.get(name.removeprefix("@").casefold())

    @cached_property
    def _people(self) -> dict[str, User]:
        people = list(people_of(self.project))
        return {user.email.casefold(): user for user in people if user.email} | {
            user.username.casefold(): user for user in people
        }


def people_of(project: Project) -> QuerySet[User]:
    """Those who can be in a team."""
    return people_with_role(project, Role.VIEWER)


def checked_pattern(suite: str, name: str) -> Pattern:
    if max(len(suite), len(name)) > MAX_PATTERN_LENGTH or not (suite + name).isprintable():
        raise BadInput(f"A pattern has at most {MAX_PATTERN_LENGTH} printable characters.")
    return suite, name


def teams_by_name(project: Project) -> dict[str, Team]:
    return {team.name.casefold(): team for team in project.teams.all()}


def save_plans(project: Project, plans: Iterable[TeamPlan]) -> list[Team]:
    """Teams are found by name, in any letter case. Those with no plan stay as they are."""
    with project.locked():
        known = teams_by_name(project)
        return [
            save_plan(known.get(plan.name.casefold()) or Team(project=project, name=plan.name), plan)
            for plan in plans
        ]


def save_plan(team: Team, plan: TeamPlan) -> Team:
    for name in ("categories", "label", "takes_the_rest"):
        if (value := getattr(plan, name)) is not None:
            setattr(team, name, value)
    team.save()
    if plan.members is not None:
        team.members.set(plan.members)
    if plan.patterns is not None:
        team.patterns.all().delete()
        patterns = dict.fromkeys(plan.patterns)
        TeamPattern.objects.bulk_create(
            TeamPattern(team=team, suite=suite, name=name) for suite, name in patterns
        )
    return team
