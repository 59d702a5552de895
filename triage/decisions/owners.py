"""Who owns which tests. Patterns ignore letter case, and a renamed test keeps its former name's owners.

Patterns are matched in Python, because SQLite and PostgreSQL disagree on the case of letters beyond ASCII.
"""

import fnmatch
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from triage.models import Owner, Project, Role, Test
from triage.models.bulk import id_list
from triage.models.projects import Visitor


@dataclass
class Ownership:
    """What one user owns in a project. It caches what it reads, so keep one for a whole page or report."""

    project: Project
    user_id: int | None

    @property
    def tests(self) -> QuerySet[Test]:
        return self.project.tests.filter(pk__in=id_list(self._test_ids))

    @cached_property
    def failure_filter(self) -> Q:
        """A failure of the run has no test, so it belongs to those who own its whole suite."""
        suites = self.project.failures.filter(test=None).values_list("suite", flat=True).distinct()
        owned = [suite for suite in suites if self.includes(None, suite)]
        return Q(test__in=id_list(self._test_ids)) | Q(test=None, suite__in=owned)

    def includes(self, test_id: int | None, suite: str) -> bool:
        """Whether `failure_filter` would keep a failure of this test or, with no test, of this suite."""
        if test_id:
            return test_id in self._test_ids
        return any(_covers(owner, suite, "") for owner in self._owners)

    @cached_property
    def _owners(self) -> list[Owner]:
        return list(self.project.owners.filter(user=self.user_id)) if self.user_id else []

    @cached_property
    def _test_ids(self) -> set[int]:
        names = _names(self.project.tests.all()) if self._owners else []
        return {pk for owner in self._owners for pk, suite, name in names if _covers(owner, suite, name)}


def owned_by(project: Project, user: Visitor) -> QuerySet[Test]:
    return Ownership(project, user.pk).tests


def owners_of(project: Project, tests: Iterable[Test]) -> dict[int, list[User]]:
    """Each test's owners, by its id. Takes at most two queries."""
    owners = list(project.owners.select_related("user"))
    names = {test.pk: [(test.suite, test.name)] for test in tests}
    for pk, suite, name in _names(project.tests.exclude(merged_into=None)) if owners else []:
        if pk in names:
            names[pk].append((suite, name))
    found = {pk: {each.user for each in owners for name in names[pk] if _covers(each, *name)} for pk in names}
    return {pk: sorted(users, key=User.get_username) for pk, users in found.items()}


def count_covered(project: Project, owners: Sequence[Owner]) -> list[tuple[Owner, int]]:
    """How many test names each owner's patterns match, so that a mistyped pattern stands out."""
    names = _names(project.tests.all())
    return [(owner, sum(_covers(owner, suite, name) for _, suite, name in names)) for owner in owners]


def maintainers_of(project: Project) -> QuerySet[User]:
    """Those who can be given a signature or a test to look after."""
    members = project.memberships.filter(role__gte=Role.MAINTAINER).values("user")
    return User.objects.filter(Q(pk__in=members) | Q(is_superuser=True), is_active=True).order_by("username")


def _names(tests: QuerySet[Test]) -> list[tuple[int, str, str]]:
    """Id, suite and name. A renamed test's former name comes with the id of its present one."""
    rows = tests.values_list("pk", "merged_into", "suite", "name")
    return [(merged_into or pk, suite, name) for pk, merged_into, suite, name in rows]


def _covers(owner: Owner, suite: str, name: str) -> bool:
    return _matches(owner.suite, suite) and _matches(owner.name, name)


def _matches(pattern: str, text: str) -> bool:
    return not pattern or _compiled(pattern).match(text.casefold()) is not None


@lru_cache(maxsize=1000)
def _compiled(pattern: str) -> re.Pattern[str]:
    # Only `*` is a wildcard: brackets and question marks are common in the names of parametrised tests.
    return re.compile(fnmatch.translate(re.sub(r"[\[?]", r"[\g<0>]", pattern.casefold())))
