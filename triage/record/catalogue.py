"""Finds or creates the variants, tests and series that results name."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from triage.classify.secrets import mask_name
from triage.models import Project, Result, Run, Series, Staleness, Test, Variant
from triage.models.bulk import id_list, in_batches, insert_with_defaults, plain_list, update_rows
from triage.models.locks import require_lock
from triage.record.text import digest_of, storable

DEFAULT_SUITE = "default"

TestName = tuple[str, str]  # suite and name


@lru_cache(maxsize=1024)
def suite_name(suite: str) -> str:
    return mask_name(storable(suite)) or DEFAULT_SUITE


def key_of(name: TestName) -> str:
    return digest_of(*_as_reported(name))


def is_masked(name: TestName) -> bool:
    reported = _as_reported(name)
    return _masked(reported) != reported


def numbered(name: str, number: int) -> str:
    """Tells apart tests whose names differ only by a secret."""
    return name if number == 1 else f"{name} #{number}"


def unnumbered(name: str) -> str:
    return re.sub(r" #\d+$", "", name)


class Catalogue:
    """It caches what it finds, so it holds only until another writer has had the project's lock."""

    def __init__(self, project: Project) -> None:
        require_lock(project.pk)
        self._project = project
        self._variants: dict[str, Variant] = {}
        self._test_ids: dict[TestName, int] = {}
        self._counted_as: dict[int, int] = {}
        self._series_ids: dict[int, dict[int, int]] = defaultdict(dict)

    def variant(self, name: str) -> Variant:
        if name not in self._variants:
            self._variants[name] = self._project.variant_or_new(name)
        return self._variants[name]

    def test_ids(self, run: Run, names: Collection[TestName]) -> dict[TestName, int]:
        """The id of each of a run's tests, created if it is new. The mapping may hold other tests too."""
        missing = {name: _as_reported(name) for name in names if name not in self._test_ids}
        if not missing:
            return self._test_ids
        keys = {name: digest_of(*reported) for name, reported in missing.items()}
        found = self._tests_by_key(keys.values())
        new = {key: missing[name] for name, key in keys.items() if key not in found}
        stored = {key: _masked(name) for key, name in new.items()}
        if with_secrets := {key: name for key, name in stored.items() if name != new[key]}:
            in_run = {*run.results.values_list("test", flat=True), *found.values()}
            in_run.update(self._test_ids[name] for name in names if name not in missing)
            for key, name in with_secrets.items():
                del stored[key]
                self._place_masked(key, name, in_run)
        rows = ((self._project.pk, key, *name) for key, name in stored.items())
        insert_with_defaults(Test, ["project_id", "key", "suite", "name"], rows)
        found |= self._tests_by_key(new)
        self._test_ids.update((name, found[key]) for name, key in keys.items())
        return self._test_ids

    def _place_masked(self, key: str, masked: TestName, in_run: set[int]) -> None:
        """Gives the key to a test of that masked name that is not in the run yet, or else to a new one.

        So a test stays the same when its secret changes, and two in one run never look like a retry.
        """
        suite, name = masked
        alike = [pk for pk, _ in _masked_alike(self._project, masked)]
        if pk := next((pk for pk in alike if pk not in in_run), None):
            Test.objects.filter(pk=pk).update(key=key)
            self._test_ids = {other: each for other, each in self._test_ids.items() if each != pk}
        else:
            pk = self._project.tests.create(key=key, suite=suite, name=numbered(name, len(alike) + 1)).pk
        in_run.add(pk)

    def tell_apart(self, new_names: Mapping[TestName, TestName]) -> None:
        """Gives tests that have met a namesake their new suites. They keep their history and decisions."""
        if not new_names:
            return
        keys = {name: key_of(name) for pair in new_names.items() for name in pair}
        ids = self._tests_by_key(keys.values())
        rows = [
            (keys[new], suite_name(new[0]), keys[old], ids[keys[old]])
            for old, new in new_names.items()
            if keys[new] not in ids
        ]
        update_rows(Test, ["key", "suite", "shared_key"], rows)
        self._test_ids.clear()
        results = Result.objects.filter(series__test__in=id_list(row[-1] for row in rows))
        self._project.nights.filter(date__in=results.values("night")).mark(Staleness.RESULTS)

    def series_ids(self, variant_id: int, test_ids: Iterable[int]) -> dict[int, int]:
        """The series of each test, by test id. A renamed test gets the series of its present name."""
        known = self._series_ids[variant_id]
        missing = {test_id: self._counted_as[test_id] for test_id in test_ids if test_id not in known}
        if not missing:
            return known
        found = _series_by_test(variant_id, missing.values())
        new = sorted(set(missing.values()) - found.keys())
        rows = ((self._project.pk, variant_id, test_id) for test_id in new)
        insert_with_defaults(Series, ["project_id", "variant_id", "test_id"], rows)
        found |= _series_by_test(variant_id, new)
        known.update((test_id, found[counted_as]) for test_id, counted_as in missing.items())
        return known

    def _tests_by_key(self, keys: Iterable[str]) -> dict[str, int]:
        found = {}
        for key, pk, merged_into in _with_keys(self._project, keys, "pk", "merged_into"):
            found[key] = pk
            self._counted_as[pk] = merged_into or pk
        return found


class FoundTest(NamedTuple):
    suite: str
    name: str  # masked
    pk: int | None  # of the test that it counts as, after renames


def find_tests(project: Project, names: Collection[TestName]) -> dict[TestName, FoundTest]:
    """The tests that `Catalogue.test_ids` would give one run's names. It creates and changes none."""
    keys = {name: key_of(name) for name in names}
    rows = {
        key: row for key, *row in _with_keys(project, keys.values(), "pk", "merged_into", "suite", "name")
    }
    in_run = {row[0] for row in rows.values()}
    found = {}
    for name, key in keys.items():
        if key in rows:
            pk, merged_into, suite, stored_name = rows[key]
            found[name] = FoundTest(suite, stored_name, merged_into or pk)
            continue
        reported = _as_reported(name)
        masked = _masked(reported)
        alike = _masked_alike(project, masked) if masked != reported else []
        pk, merged_into = next((each for each in alike if each[0] not in in_run), (None, None))
        in_run.add(pk)
        found[name] = FoundTest(*masked, merged_into or pk)
    return found


def _as_reported(name: TestName) -> TestName:
    return storable(name[0]) or DEFAULT_SUITE, storable(name[1])


def _masked(reported: TestName) -> TestName:
    return suite_name(reported[0]), mask_name(reported[1])


def _with_keys(project: Project, keys: Iterable[str], *columns: str) -> Iterator[tuple[Any, ...]]:
    for batch in in_batches(keys):
        yield from project.tests.filter(key__in=plain_list(batch)).values_list("key", *columns)


def _masked_alike(project: Project, masked: TestName) -> list[tuple[int, int | None]]:
    """The id of each test of that masked name, and of the test that it was merged into."""
    suite, name = masked
    similar = project.tests.filter(suite=suite, name__startswith=name).order_by("pk")
    rows = similar.values_list("name", "pk", "merged_into")
    return [(pk, merged_into) for other, pk, merged_into in rows if name in (other, unnumbered(other))]


def _series_by_test(variant_id: int, test_ids: Iterable[int]) -> dict[int, int]:
    series = Series.objects.filter(variant=variant_id).values_list("test", "pk")
    return {
        test_id: pk
        for batch in in_batches(test_ids)
        for test_id, pk in series.filter(test__in=plain_list(batch))
    }
