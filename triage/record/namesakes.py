"""Tells apart tests with the same suite and name that were reported in different places.

A test keeps its plain name until it meets a namesake. From then on each has its place in its suite's name,
as in `login.spec.js [firefox]`, even on a night when it runs alone.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

from triage.classify.secrets import mask_name
from triage.models import Project, Result, Run, Series, Test
from triage.models.bulk import id_list, in_batches, plain_list, update_rows
from triage.record.catalogue import TestName, key_of
from triage.record.text import storable
from triage.reported import NOWHERE, Place, ReportedAttempt, ReportedRun


class Label(NamedTuple):
    """The part of a place that can tell tests apart. It is safe to store."""

    group: str = ""
    target: str = ""

    def stored(self) -> str:
        return f"{self.group}\n{self.target}" if self != NO_LABEL else ""


NO_LABEL = Label()


class _Known(NamedTuple):
    """A stored test that still has its plain name."""

    pk: int
    labels: dict[int | None, Label]  # where it was last reported, by variant


@dataclass
class Namesakes:
    """What one run's tests are called. `find_namesakes` works it out, and stores nothing."""

    suites: dict[tuple[TestName, Place], str] = field(default_factory=dict)  # those that are not plain
    takeovers: dict[TestName, TestName] = field(default_factory=dict)  # stored tests that get a new name
    shared_keys: dict[TestName, str] = field(default_factory=dict)  # new names, with their plain name's key
    together: set[TestName] = field(default_factory=set)  # plain names that stay in use beside new ones
    moved: dict[TestName, Label] = field(default_factory=dict)  # plain tests whose place is new

    def applied_to(self, part: ReportedRun) -> ReportedRun:
        return replace(part, attempts=list(map(self._named, part.attempts))) if self.suites else part

    def as_stored_now(self) -> "Namesakes":
        """For looking tests up without storing: a test that would get a new name still has its old one."""
        plain = {new: old[0] for old, new in self.takeovers.items() if old not in self.together}
        return Namesakes({key: plain.get((suite, key[0][1]), suite) for key, suite in self.suites.items()})

    def _named(self, attempt: ReportedAttempt) -> ReportedAttempt:
        suite = self.suites.get((attempt[:2], attempt.place))
        return attempt if suite is None else attempt._replace(suite=suite)


def find_namesakes(
    project: Project, parts: Collection[ReportedRun], variant_id: int | None, run: Run | None = None
) -> Namesakes:
    """For the parts of one run, and the stored `run` that they join, if any. Nothing is written."""
    found = Namesakes()
    places, found.together = _places_of(parts)
    if not places:
        return found
    apart_keys = dict(project.tests.exclude(shared_key="").values_list("key", "shared_key"))
    shared = set(apart_keys.values())
    labelled = {
        name: labels for name, own in places.items() if (labels := set(map(_label, own)) - {NO_LABEL})
    }
    keys = {name: key_of(name) for name in (places if shared else labelled)}
    known = _known_tests(project, {keys[name]: name for name in labelled})
    before = {name: test.labels.get(variant_id, NO_LABEL) for name, test in known.items()}

    colliding = found.together | {name for name, labels in labelled.items() if len(labels) > 1}
    colliding |= _met_before(labelled, known, before, run)
    colliding |= _imported_apart(project, {name: labelled[name] for name in labelled.keys() - known.keys()})
    for name, key in keys.items():
        if name not in colliding and key not in shared:
            if name in labelled and before.get(name) not in labelled[name]:
                (found.moved[name],) = labelled[name]
            continue
        for place in places[name]:
            on_machine = _qualified(name, _label(Place(place.group, place.machine)))
            new = (
                on_machine
                if place.machine and key_of(on_machine) in apart_keys
                else _qualified(name, _label(place))
            )
            if new != name:
                found.suites[name, place] = new[0]
                if key_of(new) not in apart_keys:
                    found.shared_keys[new] = key
        # Its history goes to the place where it ran, unless that is unknown or was several.
        ran_in = set(known[name].labels.values()) if name in known else set()
        if key not in shared and len(ran_in) == 1:
            found.takeovers[name] = _qualified(name, *ran_in)
    return found


def keep_places(found: Namesakes, test_ids: Mapping[TestName, int], variant_id: int) -> None:
    """Call it once the tests and their series exist."""
    update_rows(Test, ["shared_key"], [(key, test_ids[name]) for name, key in found.shared_keys.items()])
    labels = {test_ids[name]: label.stored() for name, label in found.moved.items()}
    if labels:
        series = Series.objects.filter(variant=variant_id, test__in=id_list(labels)).values_list("test", "pk")
        update_rows(Series, ["place"], [(labels[test_id], pk) for test_id, pk in series])


def _places_of(parts: Iterable[ReportedRun]) -> tuple[dict[TestName, set[Place]], set[TestName]]:
    """Each test's places, and the tests that one part lists both in a place and in none.

    Across parts that is no collision, as another writer of the same results may just give no places.
    """
    places: dict[TestName, set[Place]] = defaultdict(set)
    together = set()
    for part in parts:
        labelled = set()
        for attempt in part.attempts:
            if (place := attempt.place) != NOWHERE:
                places[attempt[:2]].add(place)
                if place.group or place.target:
                    labelled.add(attempt[:2])
        if labelled:
            together |= labelled & {each[:2] for each in part.attempts if _label(each.place) == NO_LABEL}
    return places, together


def _known_tests(project: Project, names_by_key: Mapping[str, TestName]) -> dict[TestName, _Known]:
    known: dict[TestName, _Known] = {}
    for keys in in_batches(names_by_key):
        tests = project.tests.filter(key__in=plain_list(keys))
        for key, pk, variant_id, place in tests.values_list("key", "pk", "series__variant", "series__place"):
            labels = known.setdefault(names_by_key[key], _Known(pk, {})).labels
            if place:
                labels[variant_id] = Label(*place.split("\n"))
    return known


def _met_before(
    labelled: Mapping[TestName, set[Label]],
    known: Mapping[TestName, _Known],
    before: Mapping[TestName, Label],
    run: Run | None,
) -> set[TestName]:
    """The tests whose new place shows a namesake, and not just that a testsuite was renamed."""
    changes = {
        name: (old, new) for name, old in before.items() if old != NO_LABEL for new in labelled[name] - {old}
    }
    met = {name for name, (old, new) in changes.items() if old.target and new.target not in ("", old.target)}
    if run and changes:
        names = {known[name].pk: name for name in changes}
        tonight = Result.objects.filter(
            series__variant=run.variant_id, series__test__in=id_list(names), night=run.night
        )
        for test_id, run_id in tonight.values_list("series__test", "run"):
            # Between runs, a number in a testsuite's name is most likely the build's.
            old, new = (re.sub(r"\d+", "", label.group) for label in changes[names[test_id]])
            if run_id == run.pk or old != new:
                met.add(names[test_id])
    return met


def _imported_apart(project: Project, unknown: Mapping[TestName, set[Label]]) -> set[TestName]:
    """An exported history brings the names that were told apart, but not what they have in common."""
    names = {key_of(_qualified(name, label)): name for name, labels in unknown.items() for label in labels}
    return {
        names[key]
        for keys in in_batches(names)
        for key in project.tests.filter(key__in=plain_list(keys)).values_list("key", flat=True)
    }


@lru_cache(maxsize=4096)
def _label(place: Place) -> Label:
    return Label(*(" ".join(mask_name(storable(text)).split()) for text in (place.group, place.target)))


def _qualified(name: TestName, label: Label) -> TestName:
    suite, test = name
    # Node calls every class "test", and Jest and Mocha put the test's own title there.
    if label.group and (suite == "test" or test == suite or test.endswith(f" {suite}")):
        suite, label = label.group, label._replace(group="")
    where = ", ".join(filter(None, label))
    return f"{suite} [{where}]".lstrip() if where else suite, test
