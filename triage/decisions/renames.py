"""Merges the history of a renamed or moved test into its present name, and undoes such a merge."""

from difflib import get_close_matches

from django.contrib.auth.models import User
from django.db.models import Max, OuterRef, QuerySet, Subquery

from triage.lib.errors import BadInput
from triage.lib.wakeups import wake
from triage.models import Project, Result, Test
from triage.record.renames import merge_history, unmerge_history

MOST_CANDIDATES = 20
LIKENESS = 0.7


def merge_tests(project: Project, one: Test, other: Test, by: User | None = None) -> tuple[Test, Test]:
    """Keeps the name that ran last, and merges Go subtests too. Returns the former and the kept test."""
    with project.locked():
        one, other = (project.tests.get(pk=each.pk) for each in (one, other))
        one, other = one.merged_into or one, other.merged_into or other
        if one == other:
            raise BadInput("These already have one history.")
        if one.suite == other.suite and _is_subtest(*sorted([one.name, other.name], key=len)):
            raise BadInput("A test cannot be merged with its own subtest.")
        former, kept = sorted([one, other], key=_last_run)
        kept_subtests = _subtests(kept)
        merge_history(former, kept, by)
        for path, subtest in _subtests(former).items():
            if (match := kept_subtests.get(path)) and not (match.merged_into_id or subtest.merged_into_id):
                merge_history(subtest, match, by)
        wake("triage.derive_project", project.pk)
    return former, kept


def unmerge_test(project: Project, former: Test) -> None:
    with project.locked():
        former.refresh_from_db()
        if former.merged_into is None:
            raise BadInput(f"{former} is not merged into another test.")
        kept_subtests = _subtests(former.merged_into)
        for path, subtest in _subtests(former).items():
            if path in kept_subtests and subtest.merged_into_id == kept_subtests[path].pk:
                unmerge_history(subtest)
        unmerge_history(former)
        wake("triage.derive_project", project.pk)


def merge_candidates(test: Test, search: str) -> list[Test]:
    """Tests that match `search`. Without one: the same name in other suites, then similar names."""
    others = test.project.tests.filter(merged_into=None).exclude(pk=test.pk).order_by("name", "suite")
    if search:
        return list(with_nights(others.filter(name__icontains=search))[:MOST_CANDIDATES])
    neighbours = dict(others.filter(suite=test.suite).values_list("name", "pk"))
    names = [name for name in neighbours if name.count("/") == test.name.count("/")]
    alike = [neighbours[name] for name in get_close_matches(test.name, names, MOST_CANDIDATES // 2, LIKENESS)]
    ranked = [*others.filter(name=test.name).values_list("pk", flat=True)[: MOST_CANDIDATES // 2], *alike]
    return sorted(with_nights(others.filter(pk__in=ranked)), key=lambda each: ranked.index(each.pk))


def with_nights(tests: QuerySet[Test]) -> QuerySet[Test]:
    results = Result.objects.filter(series__test=OuterRef("pk")).values("night")
    return tests.annotate(
        first_night=Subquery(results.order_by("night")[:1]),
        last_night=Subquery(results.order_by("-night")[:1]),
    )


def _last_run(test: Test) -> tuple[bool, object, int]:
    night = Result.objects.filter(series__test=test).aggregate(last=Max("night"))["last"]
    return night is not None, night, test.pk


def _is_subtest(parent: str, name: str) -> bool:
    return name.startswith(f"{parent}/")


def _subtests(test: Test) -> dict[str, Test]:
    nested = test.project.tests.filter(suite=test.suite, name__startswith=f"{test.name}/")
    return {each.name.removeprefix(test.name): each for each in nested if _is_subtest(test.name, each.name)}
