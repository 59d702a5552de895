"""The failures that a link covers now, after signatures are merged or split and tests are merged."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Q, Value
from django.db.models.functions import StrIndex, Substr

from triage.models import Project, Signature, Test


@dataclass(frozen=True, slots=True)
class LinkScope:
    """An empty `signature_id` or `test_ids` sets no condition."""

    signature_id: int | None
    test_ids: frozenset[int]
    # Signatures split off from this one. They stay covered in `suites`, or everywhere if that is empty.
    part_ids: frozenset[int]
    suites: frozenset[str]
    # Those of the parts that a newer classifier made. They are covered everywhere, as the whole was.
    divided_ids: frozenset[int] = frozenset()
    # Outages with no common error that are listed under this signature. Each is covered whole.
    outage_ids: frozenset[int] = frozenset()

    def covers(
        self, signature_id: int | None, test_id: int | None, suite: str, outage_id: int | None = None
    ) -> bool:
        if self.test_ids and test_id not in self.test_ids:
            return False
        if self.signature_id in (None, signature_id) or signature_id in self.divided_ids:
            return True
        if outage_id in self.outage_ids:
            return True
        return signature_id in self.part_ids and (not self.suites or suite in self.suites)

    def condition(self) -> Q:
        """`covers`, as a filter on failures."""
        tests = Q(test__in=self.test_ids) if self.test_ids else Q(inherited=False)
        if self.signature_id is None:
            return tests
        parts = Q(signature__in=self.part_ids) & (Q(suite__in=self.suites) if self.suites else Q())
        own = Q(signature__in={self.signature_id, *self.divided_ids})
        return tests & (own | parts | Q(outage__in=self.outage_ids))


class Lineage:
    """A project's merges, splits, subtests and outages, in four queries."""

    def __init__(self, project: Project) -> None:
        related = project.signatures.exclude(merged_into=None, split_from=None)
        signatures = list(related.values_list("pk", "merged_into", "split_from", "part_by"))
        self._merged_signatures = {pk: target for pk, target, *_ in signatures if target}
        self._parts: dict[int | None, set[int]] = defaultdict(set)
        self._divided: dict[int | None, set[int]] = defaultdict(set)
        for pk, target, whole, by in signatures:
            if whole:
                self._parts[self.signature(whole)].add(target or pk)
            if whole and not (by or target):
                self._divided[self.signature(whole)].add(pk)
        self._merged_tests = dict(project.tests.exclude(merged_into=None).values_list("pk", "merged_into"))
        self._subtests = _subtests_of(project)
        self._outages: dict[int | None, set[int]] = defaultdict(set)
        for pk, signature in project.outages.scattered().values_list("pk", "signature"):
            self._outages[signature].add(pk)

    def signature(self, signature_id: int | None) -> int | None:
        return self._merged_signatures.get(signature_id, signature_id) if signature_id else None

    def test(self, test_id: int | None) -> int | None:
        return self._merged_tests.get(test_id, test_id) if test_id else None

    def scope_of(self, signature: Signature | None, test: Test | None) -> LinkScope:
        return self.scope(signature.pk if signature else None, test.pk if test else None)

    def scope(
        self, signature_id: int | None, test_id: int | None, suites: list[str] | None = None
    ) -> LinkScope:
        signature_id, test_id = self.signature(signature_id), self.test(test_id)
        parts, divided = (_reached(signature_id, each) for each in (self._parts, self._divided))
        # A Go parent's failures are listed under its subtests, so its ticket has to cover them.
        tests = {test_id, *self._subtests.get(test_id, ())} if test_id else set()
        outages = frozenset(() if test_id else self._outages[signature_id])
        return LinkScope(signature_id, frozenset(tests), parts, frozenset(suites or ()), divided, outages)


def _reached(signature_id: int | None, parts_of: dict[int | None, set[int]]) -> frozenset[int]:
    parts: set[int] = set()
    found = parts_of[signature_id]
    while found := found - parts - {signature_id}:  # a part can be split again
        parts |= found
        found = {pk for part in found for pk in parts_of[part]}
    return frozenset(parts)


def _subtests_of(project: Project) -> dict[int, list[int]]:
    nested = Q(name__contains="/")
    roots = project.tests.filter(nested).values(root=Substr("name", 1, StrIndex("name", Value("/")) - 1))
    rows = project.tests.filter(nested | Q(name__in=roots)).values_list("suite", "name", "pk")
    ids = {(suite, name): pk for suite, name, pk in rows}
    subtests = defaultdict(list)
    for (suite, name), pk in ids.items():
        while name := name.rpartition("/")[0]:
            if parent := ids.get((suite, name)):
                subtests[parent].append(pk)
    return subtests
