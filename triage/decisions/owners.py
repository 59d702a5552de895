"""Who owns which tests. Patterns ignore letter case, and a renamed test keeps its former name's owners."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Count, F, Lookup, Q, QuerySet, Value

from triage.models import Owner, Project, Role, Test
from triage.models.projects import Visitor


def owned_by(project: Project, user: Visitor) -> QuerySet[Test]:
    return tests_matching(project, project.owners.filter(user=user.pk) if user.pk else [])


def tests_matching(project: Project, owners: Iterable[Owner]) -> QuerySet[Test]:
    conditions = [_condition(owner) for owner in owners]
    if not conditions:
        return project.tests.none()
    matching = Q(*conditions, _connector=Q.OR)
    renamed = project.tests.filter(matching, merged_into__isnull=False).values("merged_into")
    return project.tests.filter(matching | Q(pk__in=renamed), merged_into=None)


def owners_of(project: Project, tests: Iterable[Test]) -> dict[int, list[User]]:
    """Each test's owners, by its id. Takes at most two queries."""
    owners = list(project.owners.select_related("user"))
    names = defaultdict(list)
    if owners:
        for former in project.tests.filter(merged_into__isnull=False):
            names[former.merged_into_id].append(former)

    def owners_of_one(test: Test) -> list[User]:
        known_as = [test, *names[test.pk]]
        found = {each.user for each in owners if any(covers(each, t.suite, t.name) for t in known_as)}
        return sorted(found, key=User.get_username)

    return {test.pk: owners_of_one(test) for test in tests}


def count_covered(project: Project, owners: Sequence[Owner]) -> list[tuple[Owner, int]]:
    """How many tests each one's patterns match, so that a slip in one shows."""
    counts = project.tests.aggregate(
        **{f"n{each.pk}": Count("pk", filter=_condition(each)) for each in owners}
    )
    return [(owner, counts[f"n{owner.pk}"]) for owner in owners]


def covers(owner: Owner, suite: str, name: str = "") -> bool:
    """With no `name`, whether the whole suite is theirs."""
    return _matches(owner.suite, suite) and _matches(owner.name, name)


def maintainers_of(project: Project) -> QuerySet[User]:
    """Those who can be given a signature or a test to look after."""
    members = project.memberships.filter(role__gte=Role.MAINTAINER).values("user")
    return User.objects.filter(Q(pk__in=members) | Q(is_superuser=True), is_active=True).order_by("username")


def _matches(pattern: str, text: str) -> bool:
    # Brackets and question marks are common in the names of parametrised tests, so they are no wildcards.
    return fnmatchcase(text.lower(), re.sub(r"[\[?]", r"[\g<0>]", pattern.lower() or "*"))


def _condition(owner: Owner) -> Q:
    return Q(_like("suite", owner.suite), _like("name", owner.name))


def _like(field: str, pattern: str) -> Lookup:
    return _Like(F(field), Value(re.sub(r"[!%_]", r"!\g<0>", pattern or "*").replace("*", "%")))


class _Like(Lookup):
    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        text, text_parameters = self.process_lhs(compiler, connection)
        pattern, pattern_parameters = self.process_rhs(compiler, connection)
        return f"LOWER({text}) LIKE LOWER({pattern}) ESCAPE '!'", [*text_parameters, *pattern_parameters]
