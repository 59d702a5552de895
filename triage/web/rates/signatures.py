"""The signatures with which one test has failed, and when."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from statistics import mode
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet

from triage.figures.monthly import Months
from triage.lib.dates import month_of
from triage.models import Failure, Message, Project, Signature, Test
from triage.stats.rates import Rate
from triage.tickets.coverage import Coverage
from triage.tickets.models import Ticket
from triage.web.facts import Fact, readable_facts

MOST_SHOWN = 8
MOST_FACTS = 2
LATELY = timedelta(days=28)


class TestSignature(NamedTuple):
    signature: Signature
    category: str  # the commonest, since single failures can be corrected
    facts: list[Fact]  # of the latest failure
    failures: int
    first: date
    last: date
    timeline: list[tuple[date, Rate]]  # how many of each month's runs failed with it
    other_tests: int  # that it failed in the weeks before it was last seen here
    tickets: list[Ticket]


class TestSignatures(NamedTuple):
    shown: list[TestSignature]
    rarer: int


class _Failure(NamedTuple):
    night: date
    category: str
    message_id: int


def signatures_of(
    project: Project, test: Test, failures: QuerySet[Failure], months: Months
) -> TestSignatures:
    """The latest signature and the commonest ones, the most recently seen first."""
    found: dict[int, list[_Failure]] = defaultdict(list)
    newest_first = failures.order_by("-night", "-pk").values_list("signature", "night", "category", "message")
    for row in newest_first:
        found[row[0]].append(_Failure(*row[1:]))
    if not found:
        return TestSignatures([], 0)
    newest, *others = found
    chosen = {newest, *sorted(others, key=lambda pk: -len(found[pk]))[: MOST_SHOWN - 1]}
    latest = {pk: each[0] for pk, each in found.items() if pk in chosen}

    signatures = Signature.objects.in_bulk(latest)
    messages = Message.objects.only("facts").in_bulk([failure.message_id for failure in latest.values()])
    spread = _other_tests(test, {pk: failure.night for pk, failure in latest.items()})
    coverage = Coverage(project)
    shown = [
        TestSignature(
            signature=signatures[pk],
            category=mode(failure.category for failure in found[pk]),
            facts=_beyond_title(messages[last.message_id], signatures[pk]),
            failures=len(found[pk]),
            first=found[pk][-1].night,
            last=last.night,
            timeline=_timeline(found[pk], months),
            other_tests=spread.get(pk, 0),
            tickets=coverage.linked_tickets(pk, test.pk, test.suite),
        )
        for pk, last in latest.items()
    ]
    return TestSignatures(shown, len(found) - len(shown))


def _beyond_title(message: Message, signature: Signature) -> list[Fact]:
    return [fact for fact in readable_facts(message.facts) if fact.value not in signature.title][:MOST_FACTS]


def _timeline(found: list[_Failure], months: Months) -> list[tuple[date, Rate]]:
    by_month = Counter(month_of(failure.night) for failure in found)
    return [(month, Rate(by_month[month], tally.runs)) for month, tally in months.items()]


def _other_tests(test: Test, last_seen: dict[int, date]) -> dict[int, int]:
    lately = [Q(signature=pk, night__range=(last - LATELY, last)) for pk, last in last_seen.items()]
    others = Failure.objects.listed().filter(Q(*lately, _connector=Q.OR)).exclude(test=test)
    return dict(others.values_list("signature").annotate(Count("test", distinct=True)))
