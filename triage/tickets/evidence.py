"""Gathers what a ticket should say about some failures, and the tickets that may already say it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery

from triage.classify.attributes import resources_named
from triage.decisions.owners import Teams
from triage.lib.dates import month_of
from triage.lib.errors import BadInput
from triage.models import Failure, Message, Project, Result, Series, Signature, Test
from triage.models.bulk import DAY
from triage.models.projects import latest_night_of
from triage.reported.outcomes import COUNTED
from triage.tickets.coverage import Coverage
from triage.tickets.discovery import pending
from triage.tickets.drafts.compose import Evidence
from triage.tickets.drafts.rates import RECENT_RUNS, RunHistory, rate_band
from triage.tickets.models import Ticket
from triage.tickets.observations import own_failures
from triage.tickets.scopes import Lineage, LinkScope

# Tests, messages and builds come from the latest nights on which it failed.
RECENT_NIGHTS = 14
RATED_TESTS = 10
MESSAGES = 3
BUILDS = 5
DUPLICATES = 8


def scope_of(project: Project, signature: Signature | None, test: Test | None) -> LinkScope:
    if not (signature or test):
        raise BadInput("Choose a signature, a test or both to draft a ticket for.")
    return Lineage(project).scope_of(signature, test)


def scope_of_tests(test_ids: Iterable[int]) -> LinkScope:
    return LinkScope(None, frozenset(test_ids), frozenset(), frozenset())


def gather(project: Project, scope: LinkScope, since: date = date.min) -> Evidence:
    recent = _recent(scope, since)
    shown = recent.filter(inherited=False) if recent.filter(inherited=False).exists() else recent
    commonest = list(
        shown.values("signature").annotate(count=Count("pk")).order_by("-count", "signature")[:MESSAGES]
    )
    if not commonest:
        raise BadInput(
            "There is no failure to write about. Failures during an outage belong to its signature."
        )
    latest = shown.select_related("run", "variant", "signature", "message").order_by("-run__started_at", "pk")
    examples = [latest.filter(signature=each["signature"])[0] for each in commonest]
    by_test = shown.exclude(test=None).values_list("test", "test__name", "suite").annotate(count=Count("pk"))
    tests = list(by_test.order_by("-count", "test__name"))
    builds = {
        each.run_id: (f"{each.variant}, {each.night}, run {each.run}", each.run.url) for each in latest[:50]
    }
    facts = Message.objects.filter(pk__in=shown.values("message")).values_list("facts", flat=True)
    return Evidence(
        project=project.name,
        suite=tests[0][2] if tests else examples[0].suite,
        summary=examples[0].signature.title,
        category=examples[0].category,
        tests=list(dict.fromkeys(name for _, name, _, _ in tests)),
        resources=sorted({name for each in facts for name in resources_named(each)}),
        histories=_histories(scope, [test_id for test_id, *_ in tests[:RATED_TESTS]]),
        messages=[text for example in examples if (text := example.message.excerpt or example.message.text)],
        builds=list(builds.values())[:BUILDS],
        team_label=next((team.label for team in Teams(project).of_failures(shown) if team.label), ""),
    )


def present_band(scopes: Sequence[LinkScope]) -> int:
    """The `$rate_band` that a draft for these failures would have now."""
    histories = []
    for scope in scopes:
        by_test = (
            _recent(scope)
            .filter(inherited=False)
            .exclude(test=None)
            .values_list("test")
            .annotate(count=Count("pk"))
        )
        histories += _histories(
            scope, [pk for pk, _ in by_test.order_by("-count", "test__name")[:RATED_TESTS]]
        )
    return rate_band(histories)


def likely_duplicates(project: Project, scope: LinkScope) -> list[tuple[Ticket, str]]:
    """Tickets that may already cover these failures, each with the reason. Open ones come first."""
    failing = set(_recent(scope).values_list("signature", "test", "suite").distinct())
    signature_ids, test_ids = {each[0] for each in failing}, {each[1] for each in failing} - {None}
    coverage = Coverage(project)
    linked = {ticket for failure in failing for ticket in coverage.linked_tickets(*failure)}
    found = dict.fromkeys(sorted(linked, key=lambda each: each.pk), "is linked to these failures")
    suggested = pending(project).select_related("ticket")
    for suggestion in suggested.filter(Q(signature__in=signature_ids) | Q(test__in=test_ids)):
        found.setdefault(suggestion.ticket, suggestion.reason)
    for link, other in coverage.scopes.items():
        if other.signature_id in signature_ids:
            found.setdefault(link.ticket, "is linked to the same failure in another test")
    return sorted(found.items(), key=lambda item: not item[0].is_open)[:DUPLICATES]


def _recent(scope: LinkScope, since: date = date.min) -> QuerySet[Failure]:
    failures = own_failures([scope])
    nights = failures.order_by("-night").values_list("night", flat=True).distinct()[:RECENT_NIGHTS]
    # As a filter on the rows, `since` would lead SQLite through every night from then on.
    return failures.filter(night__in=[night for night in nights if night >= since])


def _histories(scope: LinkScope, test_ids: list[int]) -> list[RunHistory]:
    # Filter by id, or SQLite would scan the signature's whole history.
    own = own_failures([scope]).filter(pk__in=Failure.objects.filter(test__in=test_ids).values("pk"))
    failures = list(own.order_by("-night").values_list("result", "series", "night"))
    failed = {result for result, _, _ in failures}
    first_failures = {series_id: night for _, series_id, night in failures}
    counted = Result.objects.filter(outcome__in=COUNTED, night__lte=latest_night_of("series__project"))
    latest = counted.filter(series=OuterRef("pk")).order_by("-night").values("night")
    series = Series.objects.filter(test__in=test_ids).select_related("test", "variant")
    # Load results from the month of the first failure or of the recent runs, whichever is earlier.
    wanted = Q(pk__in=[])
    for pk, recent in series.values_list("pk", Subquery(latest[RECENT_RUNS : RECENT_RUNS + 1])):
        since = min(recent or date.min, first_failures.get(pk, date.max))
        wanted |= Q(series=pk, night__gte=month_of(since))
    results = counted.filter(wanted).order_by("night", "run__started_at")
    runs: dict[int, list[tuple[date, bool]]] = defaultdict(list)
    for pk, series_id, night in results.values_list("pk", "series", DAY):
        runs[series_id].append((date.fromisoformat(night), pk in failed))
    ordered = sorted(series, key=lambda each: (test_ids.index(each.test_id), each.variant.name))
    return [RunHistory(each.test.name, each.variant.name, runs[each.pk]) for each in ordered]
