"""Which failures a query matches.

No condition here names the project. Each is made of the project's own ids, and a database that is given the
project too may choose to go through all of its failures.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import and_

from django.db.models import F, Q

from triage.classify import classify
from triage.classify.signatures import NO_ERROR, NO_MESSAGE, NO_READABLE_ERROR
from triage.derive.labels.resources import resource_of
from triage.derive.labels.unstored import signatures_for
from triage.models import Attempt, Failure, Message, Project
from triage.models.bulk import id_list
from triage.models.failures import FailureQuerySet
from triage.reported.outcomes import Outcome
from triage.search.text import checked, folded, messages_with, one_line, pieces_of
from triage.tickets.coverage import Coverage

# More words than this are a sentence, which says nothing when they are far apart.
MOST_SCATTERED_WORDS = 8
# What runners print between a suite and a test.
_JOINTS = (" ", ".", "/", "::")


@dataclass
class Match:
    condition: Q  # on failures
    phrases: list[str] = field(default_factory=list)  # the whole query, or each of its words
    same_error: set[int] = field(default_factory=set)  # the signatures that the query itself is an error of

    @property
    def failures(self) -> FailureQuerySet:
        return Failure.objects.filter(self.condition or Q(pk__in=[])).listed()


class Finder:
    def __init__(self, project: Project) -> None:
        self.project = project

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage(self.project)

    def match(self, query: str) -> Match:
        """The words in a row, or the same error. Failing that a signature's title, or the words apart."""
        query = checked(query)
        if not (phrase := one_line(query)):
            return Match(Q())
        same_error = self._signatures_of_error(query) if " " in phrase else set()
        condition = self._in_messages([phrase]) | self._in_names(phrase) | _among("signature", same_error)
        if (whole := Match(condition, [phrase], same_error)).failures.exists():
            return whole
        if titled := self._in_titles(phrase):
            return Match(titled, [phrase])
        words = list(dict.fromkeys(phrase.split()))
        return Match(self._in_any_order(words), words) if 1 < len(words) <= MOST_SCATTERED_WORDS else whole

    def tests_named(self, phrase: str) -> set[int]:
        """By name or suite. A test's former name gives the present test."""
        tests, wanted = self.project.tests.all(), folded(phrase)
        for piece in pieces_of(re.sub("[./]", " ", phrase))[:3]:
            tests = tests.filter(Q(name__icontains=piece) | Q(suite__icontains=piece))
        joints = [joint for joint in _JOINTS if joint in wanted.strip(" ./:")]
        return {
            merged_into or pk
            for pk, merged_into, suite, name in tests.values_list("pk", "merged_into", "suite", "name")
            if any(wanted in folded(each) for each in (suite, name, *(suite + j + name for j in joints)))
        }

    def _signatures_of_error(self, text: str) -> set[int]:
        if "\n" not in text:  # a one-line field drops line ends, and Terraform's box shows where they were
            text = re.sub("(?=[│╷╵])", "\n", text)
        found = classify(text)
        if found.title in (NO_ERROR, NO_MESSAGE, NO_READABLE_ERROR):  # any id would get one of these
            return set()
        resource = resource_of(Message(text=text, excerpt=found.excerpt, facts=found.facts))
        return signatures_for(self.project, found.signature, resource)

    def _in_messages(self, phrases: Sequence[str]) -> Q:
        if not (ids := messages_with(self.project, phrases)):
            return Q()
        # A failure has its first attempt's message, and a retry may have said something else.
        attempts = Attempt.objects.filter(message__in=id_list(ids), outcome=Outcome.FAILED).order_by()
        retried = attempts.filter(run__results__test=F("test")).values_list("run__results", flat=True)
        return _among("message", ids) | _among("result", retried)

    def _in_names(self, phrase: str) -> Q:
        """Of tests, suites and tickets."""
        wanted = folded(phrase)
        scopes = [
            scope
            for link, scope in self.coverage.scopes.items()
            if wanted == link.ticket.url.lower()
            or wanted in folded(f"{link.ticket.reference} {link.ticket.former_references}")
        ]
        of_runs = [pk for pk, suite in self._failures_of_runs if wanted in folded(suite)]
        # A condition for each of hundreds of links would be more than SQLite takes.
        covered = (Failure.objects.filter(each.condition()).values_list("pk", flat=True) for each in scopes)
        return _among("test", self.tests_named(phrase)) | _among("pk", set(of_runs).union(*covered))

    def _in_titles(self, phrase: str) -> Q:
        wanted = folded(phrase)
        signatures = self.project.signatures.values_list("pk", "merged_into", "key", "title", "failure_count")
        return _among(
            "signature",
            [
                merged_into or pk
                for pk, merged_into, key, title, failure_count in signatures
                if wanted == key or (failure_count and wanted in folded(title))
            ],
        )

    def _in_any_order(self, words: list[str]) -> Q:
        named = {word: names for word in words if (names := self._in_names(word))}
        rest = [word for word in words if word not in named]
        conditions = [self._in_messages(rest)] if rest else []
        if not all(conditions):
            return Q()
        conditions += [names | self._in_messages([*rest, word]) for word, names in named.items()]
        return reduce(and_, conditions)

    @cached_property
    def _failures_of_runs(self) -> list[tuple[int, str]]:
        rows = Failure.objects.filter(test=None).values_list("project", "pk", "suite")
        return [(pk, suite) for project_id, pk, suite in rows if project_id == self.project.pk]


def _among(column: str, ids: Iterable[int]) -> Q:
    """Empty if there are no ids."""
    return Q(**{f"{column}__in": id_list(every)}) if (every := list(ids)) else Q()
