"""The ways in which one test fails: its signatures, and when each struck."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet

from triage.models import Failure, Project, Signature, Test
from triage.nights import month_of
from triage.stats.rates import Rate
from triage.tickets.coverage import Coverage
from triage.tickets.models import Ticket

MOST_WAYS = 8
LATELY = timedelta(days=28)


class Way(NamedTuple):
    signature: Signature
    category: str  # the commonest, since single failures can be corrected
    failures: int
    first: date
    last: date
    timeline: list[tuple[date, Rate]]  # how many of each month's runs failed this way
    other_tests: int  # that it struck in the weeks before it was last seen here
    tickets: list[Ticket]


class Ways(NamedTuple):
    shown: list[Way]
    rarer: int


def ways_of(
    project: Project, test: Test, failures: QuerySet[Failure], runs_by_month: dict[date, int]
) -> Ways:
    """The latest way and the commonest ones, the most recently seen first."""
    nights: dict[int, list[date]] = defaultdict(list)
    categories: dict[int, Counter[str]] = defaultdict(Counter)
    newest_first = failures.order_by("-night", "-pk").values_list("signature", "category", "night")
    for signature_id, category, night in newest_first:
        nights[signature_id].append(night)
        categories[signature_id][category] += 1
    latest, *others = list(nights) or [None]
    commonest = sorted(others, key=lambda pk: -len(nights[pk]))[: MOST_WAYS - 1]
    chosen = [pk for pk in nights if pk == latest or pk in commonest]
    signatures = Signature.objects.in_bulk(chosen)
    spread = _other_tests(test, {pk: nights[pk][0] for pk in chosen})
    coverage = Coverage(project)

    def way(pk: int) -> Way:
        by_month = Counter(map(month_of, nights[pk]))
        timeline = [(month, Rate(min(by_month[month], runs), runs)) for month, runs in runs_by_month.items()]
        [(category, _)] = categories[pk].most_common(1)
        return Way(
            signatures[pk],
            category,
            len(nights[pk]),
            nights[pk][-1],
            nights[pk][0],
            timeline,
            spread.get(pk, 0),
            coverage.tickets_for(pk, test.pk, test.suite),
        )

    return Ways([way(pk) for pk in chosen], len(nights) - len(chosen))


def _other_tests(test: Test, last_seen: dict[int, date]) -> dict[int, int]:
    if not last_seen:
        return {}
    lately = [Q(signature=pk, night__range=(last - LATELY, last)) for pk, last in last_seen.items()]
    others = Failure.objects.listed().filter(Q(*lately, _connector=Q.OR)).exclude(test=test)
    return dict(others.values_list("signature").annotate(Count("test", distinct=True)))
