"""Reads a night's stored results into arrays."""

from collections.abc import Mapping
from datetime import date
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from django.db.models import QuerySet

from triage.classify import Category, classify
from triage.models import Project, Result
from triage.reported.outcomes import FAILING
from triage.stats.nights import Ints, NightFailure, NightResults


class StoredNight(NamedTuple):
    results: NightResults
    failed_ids: list[int]  # the Result of each of `results.failures`


class NightReader:
    def __init__(self, project: Project, categories: Mapping[int, str] | None = None) -> None:
        """`categories` are those of the failures that are not saved yet, by result id."""
        self._project, self._categories = project, categories or {}
        self._silent = classify("").signature
        self._series, self._tests, self._variants = _columns(project.series.order_by("pk"), "test", "variant")

    def read(self, night: date) -> StoredNight:
        runs = self._project.runs.filter(night=night)
        rows = Result.objects.filter(run__in=runs)
        ids, run_ids, series, outcomes = _columns(rows, "run", "series", "outcome")
        described = runs.values_list("pk", "variant", "started_at", "origin", "ci_id", named=True)
        turn_of = {run.pk: turn for turn, run in enumerate(sorted(described, key=_run_order))}

        # It goes by the classifier's key, so that no merge or split changes an outage or verdict.
        failing = rows.filter(outcome__in=FAILING).values_list(
            "message__signature_key", "failure__category", "pk"
        )
        failures = sorted((key, self._categories.get(pk, category), pk) for key, category, pk in failing)
        # Merged tests can fail twice in one run. Their signatures then give the order, so that ids never do.
        rank_of = {pk: rank for rank, (*_, pk) in enumerate(failures)}
        ranks = [rank_of.get(pk, 0) for pk in ids.tolist()]
        order = np.lexsort((ranks, outcomes, [turn_of[run] for run in run_ids.tolist()]))
        place_of = dict(zip(ids[order].tolist(), range(len(order)), strict=True))
        failures.sort(key=lambda each: place_of[each[-1]])

        known = np.searchsorted(self._series, series[order])
        results = NightResults(
            night,
            series=series[order],
            tests=self._tests[known],
            variants=self._variants[known],
            runs=run_ids[order],
            outcomes=outcomes[order],
            failures=[
                NightFailure(place_of[pk], key, Category(category), key == self._silent)
                for key, category, pk in failures
            ],
            variants_with_runs=[run.variant for run in described],
        )
        return StoredNight(results, [pk for *_, pk in failures])


def _run_order(run: Any) -> tuple[Any, ...]:
    """Never by arrival. Of runs that started together, build 9 comes before build 10."""
    return run.started_at, run.origin, len(run.ci_id), run.ci_id


def _columns(rows: QuerySet[Any], *fields: str) -> Ints:
    """An array of the rows' ids, and one for each field."""
    values = chain.from_iterable(rows.values_list("pk", *fields))
    return np.fromiter(values, np.int64).reshape(-1, len(fields) + 1).T
