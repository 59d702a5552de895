"""Finds or creates the variants, tests and series that results name."""

from collections import defaultdict
from collections.abc import Iterable

from triage.models import Project, Series, Test, Variant
from triage.models.bulk import in_batches, insert_with_defaults, plain_list
from triage.models.locks import require_lock
from triage.record.text import digest_of, storable

DEFAULT_SUITE = "default"

TestName = tuple[str, str]  # suite and name


def suite_name(suite: str) -> str:
    return storable(suite) or DEFAULT_SUITE


class Catalogue:
    """It caches what it finds, so make a new one for each transaction."""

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

    def test_ids(self, names: Iterable[TestName]) -> dict[TestName, int]:
        """The id of each named test, which is created if it is new. The mapping may hold other tests too."""
        missing = {
            name: (suite_name(name[0]), storable(name[1])) for name in names if name not in self._test_ids
        }
        if not missing:
            return self._test_ids
        keys = {name: digest_of(*stored) for name, stored in missing.items()}
        found = self._tests_by_key(keys.values())
        new = {key: missing[name] for name, key in keys.items() if key not in found}
        rows = ((self._project.pk, key, *name) for key, name in new.items())
        insert_with_defaults(Test, ["project_id", "key", "suite", "name"], rows)
        found |= self._tests_by_key(new)
        self._test_ids.update((name, found[key]) for name, key in keys.items())
        return self._test_ids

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
        for batch in in_batches(keys):
            tests = self._project.tests.filter(key__in=plain_list(batch))
            for key, pk, merged_into in tests.values_list("key", "pk", "merged_into"):
                found[key] = pk
                self._counted_as[pk] = merged_into or pk
        return found


def _series_by_test(variant_id: int, test_ids: Iterable[int]) -> dict[int, int]:
    series = Series.objects.filter(variant=variant_id).values_list("test", "pk")
    return {
        test_id: pk
        for batch in in_batches(test_ids)
        for test_id, pk in series.filter(test__in=plain_list(batch))
    }
