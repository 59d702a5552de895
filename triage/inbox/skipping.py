"""The flaky and broken tests, for a run that should leave them out."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from django.db.models import Exists, OuterRef

from triage.figures.recent_rates import RecentRate, recent_rates
from triage.figures.window import WINDOW_NIGHTS
from triage.inbox.skip_forms import SkipForm, with_enclosing_classes
from triage.inbox.skip_forms import go_skip_pattern as go_skip_pattern  # it was released here
from triage.lib.errors import BadInput
from triage.models import Failure, Project, Series, Variant
from triage.models.bulk import in_batches
from triage.stats.verdict_names import Verdict

SKIPPED_VERDICTS = (Verdict.BROKEN.value, Verdict.FLAKY.value)


def series_to_skip(
    project: Project,
    verdicts: Sequence[str] = SKIPPED_VERDICTS,
    variant: Variant | None = None,
    suite: str = "",
) -> list[Series]:
    """A Go parent that only its subtests fail is left out, so that its sound subtests still run."""
    own_failures = (
        Failure.objects.listed()
        .so_far()
        .filter(test=OuterRef("test"), night__gte=OuterRef("since"), series=OuterRef("pk"), outage=None)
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


def skip_list(
    project: Project,
    verdict: str = "",
    variant: Variant | None = None,
    suite: str = "",
    least_rate: Fraction = Fraction(0),
    nights: int = WINDOW_NIGHTS,
) -> list[RecentRate]:
    """`least_rate` is only for flaky tests: one that has just broken has a low rate, yet always fails."""
    series = series_to_skip(project, [verdict] if verdict else SKIPPED_VERDICTS, variant, suite)
    return [
        each
        for each in recent_rates(project, series, nights)
        if each.series.verdict == Verdict.BROKEN
        or Fraction(each.rate.failures, each.rate.runs or 1) >= least_rate
    ]


def flakiest(project: Project, variant: Variant | None, suite: str, nights: int) -> list[RecentRate]:
    """The flaky tests that failed in those nights. By rate, those that were broken for a while would lead."""
    flaky = skip_list(project, Verdict.FLAKY, variant, suite, nights=nights)
    return sorted(
        (each for each in flaky if each.rate.failures), key=lambda each: (-each.flips, -(each.rate.low or 0))
    )


def parse_least_rate(typed: str) -> Fraction:
    """From "20%", "20" or "0.2"."""
    number = re.fullmatch(r"\s*(\d{1,3}|\d{0,3}[.,]\d{1,20})\s*(%?)\s*", typed, re.ASCII)
    if number is None or (value := Fraction(number[1].replace(",", "."))) > 100:
        raise BadInput(f"“{typed}” is not a failure rate. Write one such as 20% or 0.2.")
    if value == 1 and not number[2]:
        raise BadInput(f"The rate “{typed}” could mean 1% or 100%. Write it with %.")
    return value / 100 if number[2] or value > 1 else value


class WrittenList(NamedTuple):
    lines: list[str]
    also_skipped: list[str]  # sound tests that the runner cannot tell from listed ones
    not_skipped: list[str]  # listed tests that it cannot be told of

    @property
    def text(self) -> str:
        return "".join(f"{line}\n" for line in self.lines)


def written_as(form: SkipForm, project: Project, rows: Sequence[RecentRate], one_suite: bool) -> WrittenList:
    """With `one_suite`, the list is for a run of that suite alone."""
    tests = {each.series.test for each in rows}
    selectors = {test: form.selectors(test.suite, test.name) for test in tests}
    chosen = {each for own in selectors.values() for each in own}
    prefixes = tuple(chosen) if form.matches_prefixes else ()

    def is_skipped(suite: str, name: str) -> bool:
        own = form.selectors(suite, name)
        return bool(own) and all(each in chosen or each.startswith(prefixes) for each in own)

    if form.names_the_suite:
        suites = {name for test in tests for name in with_enclosing_classes(test.suite)}
        others = _running(project, "test__suite__in", suites)
    else:
        others = _running(project, "test__name__in", () if one_suite else chosen)
    listed = {test.pk for test in tests}
    also = {
        f"{name} in {suite}" for pk, suite, name in others if pk not in listed and is_skipped(suite, name)
    }
    missed = {test.name for test, own in selectors.items() if not own}
    return WrittenList(form.lines(sorted(chosen)), sorted(also), sorted(missed))


def _running(project: Project, lookup: str, values: Iterable[str]) -> Iterator[tuple[int, str, str]]:
    for batch in in_batches(values):
        running = project.series.filter(**{lookup: batch}).exclude(verdict=Verdict.INACTIVE)
        yield from running.values_list("test", "test__suite", "test__name")
