"""The tests that broke, turned flaky or were fixed. A test counts once, however many of its variants did."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from datetime import date

from triage.figures.events import RECENT_RUNS, VerdictChange, verdict_changes, verdict_news, verdict_totals
from triage.figures.run_changes import changes_at_break
from triage.figures.streaks import Streak, streaks_of
from triage.figures.weeks import Week
from triage.lib.wording import counted, short_day, some_of
from triage.models import Result
from triage.models.bulk import id_list
from triage.reports.content.sections import MOST_ITEMS, Item, Section, link, what_changed
from triage.reports.scope import Scope
from triage.stats.rates import Rate
from triage.stats.verdict_names import Verdict
from triage.tickets.coverage import Coverage

HEADINGS = {
    Verdict.BROKEN: ("Newly broken", "bad"),
    Verdict.FLAKY: ("Newly flaky", "warn"),
    Verdict.RECOVERED: ("Fixed", "good"),
    Verdict.NEW: ("Just began to fail", "plain"),
}


@dataclass
class ChangedTests:
    broken: Section
    flaky: Section
    fixed: Section
    new: Section
    repeating: Section  # failing twice in a row with no ticket, and in none of the other lists
    new_is_repeating: bool  # one of `new` has failed twice in a row, and has no ticket
    in_all: Counter[Verdict]  # of series, changed or not, when the week ended


def changed_tests(scope: Scope, week: Week, coverage: Coverage) -> ChangedTests:
    changes = {
        verdict: verdict_changes(verdict_news(scope.series, week, verdict), week.last) for verdict in HEADINGS
    }
    broken, flaky, fixed, new = (_section(scope, week, *each) for each in changes.items())
    uncovered = _without_ticket(scope, week, coverage)
    repeats = _repeats(uncovered, week)
    told = {change.series_id for each in changes.values() for change in each}
    untold = {series: repeat for series, repeat in repeats.items() if series not in told}
    return ChangedTests(
        broken,
        flaky,
        fixed,
        new,
        _repeating(scope, week, untold, uncovered),
        any(change.series_id in repeats for change in changes[Verdict.NEW]),
        verdict_totals(scope.series, week.last),
    )


def failing_repeatedly(scope: Scope, week: Week) -> set[int]:
    """The series of that list, for the page to which it links."""
    repeats = _repeats(_without_ticket(scope, week, Coverage(scope.project)), week)
    series = scope.series.filter(pk__in=id_list(repeats))
    told = (verdict_news(series, week, verdict).values_list("series", flat=True) for verdict in HEADINGS)
    return set(repeats).difference(*told)


def _repeats(series_ids: Collection[int], week: Week) -> dict[int, Streak]:
    return {series: streak for series, streak in streaks_of(series_ids, week).items() if streak.is_fresh}


def _without_ticket(scope: Scope, week: Week, coverage: Coverage) -> dict[int, int]:
    """The test of each series that has a failure with no ticket, outside outages."""
    failures = (
        scope.failures(week).exclude(test=None).values_list("series", "outage", "signature", "test", "suite")
    )
    return {
        series: test
        for series, outage, signature, test, suite in failures.distinct()
        if not outage and not coverage.tickets_for(signature, test, suite)
    }


def _section(scope: Scope, week: Week, verdict: Verdict, changes: list[VerdictChange]) -> Section:
    by_series = {change.series_id: change for change in changes}

    def notes(series: list[int]) -> list[str]:
        if verdict == Verdict.RECOVERED:
            return []
        since = min(by_series[pk].since for pk in series)
        changed = changes_at_break(series, since) if verdict == Verdict.BROKEN else []
        return [_latest_error(week, series), what_changed("When it broke", changed)]

    section = _list_tests(
        scope,
        {change.series_id: change.test_id for change in changes},
        weight=lambda series: _trouble([by_series[series]]).failures,
        story=lambda series: _story([by_series[pk] for pk in series], week.last),
        notes=notes,
    )
    section.title, section.tone = HEADINGS[verdict]
    filters = {"verdict": verdict.value, "news": week.last.isoformat(), **scope.page_filters}
    section.url = link(scope.project, "tests", **filters)
    if len(changes) > section.total:
        section.note = f"{counted(section.total, 'test')}, or {len(changes):,} counting each variant."
    return section


def _repeating(scope: Scope, week: Week, repeats: Mapping[int, Streak], tests: Mapping[int, int]) -> Section:
    def story(series: list[int]) -> str:
        longest = max((repeats[pk] for pk in series), key=lambda repeat: repeat.failures)
        return f"Failed {longest.failures:,} in a row since {short_day(longest.began, week.last)}"

    section = _list_tests(
        scope,
        {series: tests[series] for series in repeats},
        weight=lambda series: RECENT_RUNS - min(repeats[series].failures, RECENT_RUNS),  # the newest first
        story=story,
        notes=lambda series: [_latest_error(week, series)],
    )
    section.title, section.tone = "Failing repeatedly", "warn"
    section.note = "Each has failed at least twice in a row, and has no ticket."
    section.url = link(scope.project, "tests", repeating=week.last.isoformat(), **scope.page_filters)
    return section


def _list_tests(
    scope: Scope,
    tests: Mapping[int, int],
    weight: Callable[[int], int],
    story: Callable[[list[int]], str],
    notes: Callable[[list[int]], list[str]],
) -> Section:
    """`tests` has each series' test. A test's variants share a line, and the heaviest come first."""
    project, by_test = scope.project, defaultdict(list)
    for series, test_id in tests.items():
        by_test[test_id].append(series)
    worst = sorted(by_test, key=lambda pk: (-sum(map(weight, by_test[pk])), pk))[:MOST_ITEMS]
    named = project.series.filter(test__in=worst).select_related("test", "variant").in_bulk()
    items = []
    for own in (by_test[pk] for pk in worst):
        test = named[own[0]].test
        variants = sorted(named[pk].variant.name for pk in own if scope.has_variants)
        detail = " · ".join(filter(None, [story(own), some_of(variants), test.suite]))
        items.append(Item(test.name, link(project, "test", test.pk), detail, is_name=True, notes=notes(own)))
    return Section("", items, len(by_test))


def _latest_error(week: Week, series: list[int]) -> str:
    results = Result.objects.filter(series__in=series, night__range=week.bounds, failure__isnull=False)
    own = results.filter(failure__outage=None).order_by("-night", "-run__started_at")
    return own.values_list("failure__signature__title", flat=True).first() or ""


def _trouble(changes: list[VerdictChange]) -> Rate:
    """The stretch in which it fails or, if it has recovered, failed."""
    return sum(
        (each.before if each.verdict == Verdict.RECOVERED else each.present for each in changes), Rate()
    )


def _story(changes: list[VerdictChange], last: date) -> str:
    since, trouble = short_day(min(change.since for change in changes), last), _trouble(changes)
    if changes[0].verdict == Verdict.RECOVERED:
        present = sum((change.present for change in changes), Rate())
        passes = counted(present.runs - present.failures, "clean run")
        return f"{passes} since {since}, after failing {trouble.count}"
    is_first = not any(change.before.runs for change in changes)
    if all(change.present.runs == 1 for change in changes):
        return f"Failed {'its first run, ' if is_first else ''}on {since}"
    return f"Failed {trouble.count} since {'its first run, on ' if is_first else ''}{since}"
