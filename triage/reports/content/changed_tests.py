"""The tests that broke, turned flaky or were fixed. Each variant of a test counts, as on the tests page."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from triage.figures.events import VerdictChange, period_verdicts
from triage.figures.weeks import Week
from triage.lib.wording import counted, some_of
from triage.reports.content.sections import MOST_ITEMS, Item, Section, link
from triage.reports.scope import Scope
from triage.stats.rates import Rate
from triage.stats.verdict_names import Verdict


@dataclass
class ChangedTests:
    broken: Section
    flaky: Section
    fixed: Section
    new: Section
    in_all: Counter[Verdict]  # changed or not, when the week ended


def changed_tests(scope: Scope, week: Week) -> ChangedTests:
    changed, in_all = period_verdicts(scope.series, *week.bounds)
    return ChangedTests(
        _section(scope, changed, Verdict.BROKEN, "Newly broken", "bad"),
        _section(scope, changed, Verdict.FLAKY, "Newly flaky", "warn"),
        _section(scope, changed, Verdict.RECOVERED, "Fixed", "good"),
        _section(scope, changed, Verdict.NEW, "Just began to fail", "plain"),
        in_all,
    )


def _section(scope: Scope, changed: list[VerdictChange], verdict: Verdict, title: str, tone: str) -> Section:
    """A test's variants share a line."""
    project = scope.project
    by_test = defaultdict(list)
    for change in changed:
        if change.verdict == verdict:
            by_test[change.test_id].append(change)
    worst = sorted(by_test, key=lambda pk: (-_trouble(by_test[pk]).failures, pk))[:MOST_ITEMS]
    series = project.series.filter(test__in=worst).select_related("test", "variant").in_bulk()
    has_variants = bool(worst) and project.variants.count() > 1
    items = []
    for changes in (by_test[pk] for pk in worst):
        test = series[changes[0].series_id].test
        variants = sorted(series[change.series_id].variant.name for change in changes if has_variants)
        detail = " · ".join(filter(None, [_story(changes), some_of(variants), test.suite]))
        items.append(
            Item(test.name, link(project, "test", test.pk), detail, is_name=True, count=len(changes))
        )
    url = link(project, "tests", verdict=verdict.value, **scope.page_filters)
    return Section(title, items, sum(map(len, by_test.values())), url, tone)


def _trouble(changes: list[VerdictChange]) -> Rate:
    """The stretch in which it fails or, if it has recovered, failed."""
    return sum(
        (each.before if each.verdict == Verdict.RECOVERED else each.present for each in changes), Rate()
    )


def _story(changes: list[VerdictChange]) -> str:
    night = min(change.since for change in changes)
    since, trouble = f"since {night.day} {night:%b}", _trouble(changes)
    if changes[0].verdict == Verdict.RECOVERED:
        present = sum((change.present for change in changes), Rate())
        passes = counted(present.runs - present.failures, "clean run")
        return f"{passes} {since}, after failing {trouble.count}"
    return f"Failed {trouble.count} {since}" if trouble.runs else f"Has only failed in an outage, {since}"
