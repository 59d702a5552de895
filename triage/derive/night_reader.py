"""Reads a night's stored results into arrays."""

from datetime import date
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from django.db.models import BigIntegerField, BooleanField, ExpressionWrapper, Q, QuerySet
from django.db.models.functions import Coalesce

from triage.classify import Category, classify
from triage.models import Project, Result
from triage.stats.nights import Ints, NightFailure, NightResults


class StoredFailure(NamedTuple):
    pk: int
    result_id: int  # 0 for a failure of the run
    outage_id: int | None
    signature: str  # the classifier's key, so that merges and splits change no outage or verdict
    signature_id: int  # where it is filed
    category: str
    silent: bool


class StoredNight(NamedTuple):
    results: NightResults
    failures: list[StoredFailure]  # one for each of `results.failures`
    run_failures: list[StoredFailure]


class NightReader:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._silent = ExpressionWrapper(Q(message__signature_key=classify("").signature), BooleanField())
        self._series, self._tests, self._variants = _columns(project.series.order_by("pk"), "test", "variant")

    def read(self, night: date) -> StoredNight:
        runs = self._project.runs.filter(night=night)
        rows = Result.objects.filter(run__in=runs)
        ids, run_ids, series, outcomes = _columns(rows, "run", "series", "outcome")
        described = runs.values_list("pk", "variant", "started_at", "origin", "ci_id", named=True)
        turn_of = {run.pk: turn for turn, run in enumerate(sorted(described, key=_run_order))}

        stored = self._project.failures.filter(night=night).values_list(
            "pk",
            Coalesce("result", 0, output_field=BigIntegerField()),
            "outage",
            "message__signature_key",
            "signature",
            "category",
            self._silent,
        )
        every = list(map(StoredFailure._make, stored))
        failures = sorted((each for each in every if each.result_id), key=attrgetter("signature", "category"))
        # Merged tests can fail twice in one run. Their signatures then give the order, so that ids never do.
        rank_of = {each.result_id: rank for rank, each in enumerate(failures)}
        ranks = [rank_of.get(pk, 0) for pk in ids.tolist()]
        order = np.lexsort((ranks, outcomes, [turn_of[run] for run in run_ids.tolist()]))
        place_of = dict(zip(ids[order].tolist(), range(len(order)), strict=True))
        failures.sort(key=lambda each: place_of[each.result_id])

        known = np.searchsorted(self._series, series[order])
        results = NightResults(
            night,
            series=series[order],
            tests=self._tests[known],
            variants=self._variants[known],
            runs=run_ids[order],
            outcomes=outcomes[order],
            failures=[
                NightFailure(place_of[each.result_id], each.signature, Category(each.category), each.silent)
                for each in failures
            ],
            variants_with_runs=[run.variant for run in described],
        )
        return StoredNight(results, failures, [failure for failure in every if not failure.result_id])


def _run_order(run: Any) -> tuple[Any, ...]:
    """Never by arrival. Of runs that started together, build 9 comes before build 10."""
    return run.started_at, run.origin, len(run.ci_id), run.ci_id


def _columns(rows: QuerySet[Any], *fields: str) -> Ints:
    """An array of the rows' ids, and one for each field."""
    values = chain.from_iterable(rows.values_list("pk", *fields))
    return np.fromiter(values, np.int64).reshape(-1, len(fields) + 1).T
