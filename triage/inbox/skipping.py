"""The flaky and broken tests, for a run that should leave them out."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import Exists, OuterRef

from triage.models import Failure, Project, Series, Variant
from triage.models.bulk import in_batches
from triage.stats.verdict_names import Verdict

SKIPPED_VERDICTS = (Verdict.BROKEN.value, Verdict.FLAKY.value)
GO_TEST = re.compile(r"(Test|Example|Fuzz)\w*(/|$)")
GO_SPECIAL = re.compile(r"[\\.+*?()|\[\]{}^$]")


def series_to_skip(
    project: Project,
    verdicts: Sequence[str] = SKIPPED_VERDICTS,
    variant: Variant | None = None,
    suite: str = "",
) -> list[Series]:
    """A Go parent that only its subtests fail is left out, so that its sound subtests still run."""
    own_failures = Failure.objects.listed().filter(
        test=OuterRef("test"), night__gte=OuterRef("since"), series=OuterRef("pk"), outage=None
    )
    series = project.series.filter(Exists(own_failures), verdict__in=verdicts)
    if variant:
        series = series.filter(variant=variant)
    if suite:
        series = series.filter(test__suite=suite)
    return list(
        series.select_related("test", "variant").order_by("test__suite", "test__name", "variant__name")
    )


def names_of(series: Iterable[Series]) -> list[str]:
    return sorted({each.test.name for each in series})


def namesakes(project: Project, series: Sequence[Series]) -> list[str]:
    """Tests of other suites that a skip by name would also leave out."""
    listed = {each.test_id for each in series}
    found: list[str] = []
    for names in in_batches(names_of(series)):
        running = project.series.filter(test__name__in=names).exclude(verdict=Verdict.INACTIVE)
        tests = running.values_list("test", "test__name", "test__suite").distinct()
        found += [f"{name} in {suite}" for pk, name, suite in tests if pk not in listed]
    return sorted(found)


def go_skip_pattern(names: Iterable[str]) -> str:
    """For `go test -skip`. Names that Go cannot have are left out; with none it is empty and skips nothing.

    Go splits a pattern at each bare `|`, then at each bare `/`, and matches the pieces against the levels of
    a name. So each level is anchored by itself, and only the last may list alternatives.
    """
    paths = {tuple(name.split("/")) for name in names if GO_TEST.match(name)}
    children = defaultdict(list)
    for path in sorted(paths):
        # Go stops at the first alternative that fits, so a listed subtest would let its parent run.
        if not any(path[:depth] in paths for depth in range(1, len(path))):
            children[path[:-1]].append(path[-1])
    return "|".join(
        "/".join([*(_one_of([level]) for level in parents), _one_of(leaves)])
        for parents, leaves in sorted(children.items())
    )


def _one_of(names: Sequence[str]) -> str:
    choices = "|".join(GO_SPECIAL.sub(r"\\\g<0>", name) for name in names)
    return f"^({choices})$" if len(names) > 1 else f"^{choices}$"
