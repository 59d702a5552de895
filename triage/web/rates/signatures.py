"""The ways in which one test fails: its signatures, and when each struck."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from statistics import mode
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet

from triage.lib.dates import month_of
from triage.models import Failure, Message, Project, Signature, Test
from triage.stats.rates import Rate
from triage.tickets.coverage import Coverage
from triage.tickets.models import Ticket
from triage.web.facts import Fact, readable_facts

MOST_WAYS = 8
MOST_FACTS = 2
LATELY = timedelta(days=28)


class Way(NamedTuple):
    signature: Signature
    category: str  # the commonest, since single failures can be corrected
    facts: list[Fact]  # of the latest failure
    failures: int
    first: date
    last: date
    timeline: list[tuple[date, Rate]]  # how many of each month's runs failed this way
    other_tests: int  # that it struck in the weeks before it was last seen here
    tickets: list[Ticket]


class Ways(NamedTuple):
    shown: list[Way]
    rarer: int


class Strike(NamedTuple):
    night: date
    category: str
    message_id: int


def ways_of(
    project: Project, test: Test, failures: QuerySet[Failure], runs_by_month: dict[date, int]
) -> Ways:
    """The latest way and the commonest ones, the most recently seen first."""
    strikes: dict[int, list[Strike]] = defaultdict(list)
    newest_first = failures.order_by("-night", "-pk").values_list("signature", "night", "category", "message")
    for row in newest_first:
        strikes[row[0]].append(Strike(*row[1:]))
    if not strikes:
        return Ways([], 0)
    newest, *others = strikes
    chosen = {newest, *sorted(others, key=lambda pk: -len(strikes[pk]))[: MOST_WAYS - 1]}
    latest = {pk: each[0] for pk, each in strikes.items() if pk in chosen}

    signatures = Signature.objects.in_bulk(latest)
    messages = Message.objects.only("facts").in_bulk([strike.message_id for strike in latest.values()])
    spread = _other_tests(test, {pk: strike.night for pk, strike in latest.items()})
    coverage = Coverage(project)
    shown = [
        Way(
            signature=signatures[pk],
            category=mode(strike.category for strike in strikes[pk]),
            facts=_beyond_title(messages[last.message_id], signatures[pk]),
            failures=len(strikes[pk]),
            first=strikes[pk][-1].night,
            last=last.night,
            timeline=_timeline(strikes[pk], runs_by_month),
            other_tests=spread.get(pk, 0),
            tickets=coverage.tickets_for(pk, test.pk, test.suite),
        )
        for pk, last in latest.items()
    ]
    return Ways(shown, len(strikes) - len(shown))


def _beyond_title(message: Message, signature: Signature) -> list[Fact]:
    return [fact for fact in readable_facts(message.facts) if fact.value not in signature.title][:MOST_FACTS]


def _timeline(strikes: list[Strike], runs_by_month: dict[date, int]) -> list[tuple[date, Rate]]:
    by_month = Counter(month_of(strike.night) for strike in strikes)
    return [(month, Rate(by_month[month], runs)) for month, runs in runs_by_month.items()]


def _other_tests(test: Test, last_seen: dict[int, date]) -> dict[int, int]:
    lately = [Q(signature=pk, night__range=(last - LATELY, last)) for pk, last in last_seen.items()]
    others = Failure.objects.listed().filter(Q(*lately, _connector=Q.OR)).exclude(test=test)
    return dict(others.values_list("signature").annotate(Count("test", distinct=True)))
