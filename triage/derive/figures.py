"""Recounts the figures of changed nights and of their months. Recounting, unlike adding, cannot drift."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from django.db.models import Count, Exists, F, Model, OuterRef, Q, QuerySet, Sum, Value
from django.db.models.functions import Coalesce

from triage.derive.changes import PendingChanges, by_month
from triage.lib.dates import days_of
from triage.models import (
    Project,
    Result,
    SeriesMonth,
    SeriesMonthCategory,
    SignatureNight,
    SuiteMonth,
    SuiteMonthCategory,
    SuiteNight,
    VariantMonthCategory,
)
from triage.models.bulk import id_list, insert_rows, insert_selected
from triage.models.figures import IN_TOTALS
from triage.reported.outcomes import COUNTED, FAILING, Outcome

COUNTS = ("runs", "failures", "skips", "interrupted")
SUMS = {name: Sum(name) for name in COUNTS}
RESULT_COUNTS = {
    "runs": Count("pk", filter=Q(outcome__in=COUNTED)),
    "failures": Count("pk", filter=Q(outcome__in=FAILING)),
    "skips": Count("pk", filter=Q(outcome=Outcome.SKIPPED)),
    "interrupted": Count("pk", filter=Q(outcome=Outcome.INTERRUPTED)),
}
IN_OUTAGE = Q(outage__isnull=False)
SUITE_COLUMNS = ("series__variant", "series__test__suite", "night")


class ResultCounts:
    """The figures that read every result. They are counted at once, and written by `save`."""

    def __init__(self, project: Project, changes: PendingChanges) -> None:
        self._project = project
        self._months = list(by_month(changes.nights_with_new_results))
        self._scope: dict[str, Any] = {"project": project}  # of the series that are recounted
        if (added := changes.added_results) is not None:
            self._scope["series__in"] = id_list(added.values_list("series", flat=True).distinct())
        self._suites: list[tuple[Any, ...]] = []
        self._series: list[tuple[Any, ...]] = []
        for month, nights in self._months:
            self._suites += _counted(_results(project, nights).filter(IN_TOTALS), SUITE_COLUMNS, project.pk)
            results = _results(project, days_of(month))
            if added is not None:
                results = Result.objects.filter(
                    series__in=self._scope["series__in"], night__in=days_of(month)
                )
            self._series += _counted(results, ["series"], project.pk, month.isoformat())

    def save(self) -> None:
        project = self._project
        for month, nights in self._months:
            SuiteNight.objects.filter(project=project, night__in=nights).delete()
            SeriesMonth.objects.filter(**self._scope, month=month).delete()
        insert_rows(SuiteNight, ["project_id", "variant_id", "suite", "night", *RESULT_COUNTS], self._suites)
        insert_rows(SeriesMonth, ["project_id", "month", "series_id", *RESULT_COUNTS], self._series)
        for month, nights in self._months:
            _replace(
                SuiteMonth,
                {"project": project, "month": month},
                SuiteNight.objects.filter(project=project, night__in=days_of(month)),
                by=_columns("variant_id", "suite"),
                totals=SUMS,
            )
            _total_nights(project, nights)


def refresh_failure_figures(project: Project, changes: PendingChanges) -> None:
    for month, nights in by_month(changes.nights):
        _replace(
            SignatureNight,
            {"project": project, "night__in": nights},
            project.failures.listed().filter(night__in=nights),
            by=_columns("variant_id", "suite", "night", "signature_id", "category")
            | {"in_outage": IN_OUTAGE},
            totals={
                "failures": Count("result"),
                "run_failures": Count("run_failure"),
                "seconds": Coalesce(Sum("duration"), 0.0),
            },
        )
        of_month = SignatureNight.objects.filter(project=project, night__in=days_of(month), failures__gt=0)
        _replace(
            SuiteMonthCategory,
            {"project": project, "month": month},
            of_month,
            by=_columns("variant_id", "suite", "category", "in_outage"),
            totals={"failures": Sum("failures")},
        )
        _replace(
            VariantMonthCategory,
            {"project": project, "month": month},
            of_month,
            by=_columns("variant_id", "category", "in_outage"),
            totals={"failures": Sum("failures"), "seconds": Sum("seconds")},
        )
        _replace(
            SeriesMonthCategory,
            {"project": project, "month": month},
            project.failures.filter(night__in=days_of(month), run_failure=None),
            by=_columns("series_id", "category") | {"in_outage": IN_OUTAGE},
            totals={"failures": Count("*")},
        )


def _total_nights(project: Project, nights: list[date]) -> None:
    changed = project.nights.filter(date__in=nights)
    changed.exclude(Exists(project.runs.filter(variant=OuterRef("variant"), night=OuterRef("date")))).delete()
    suites = SuiteNight.objects.filter(project=project, variant=OuterRef("variant"), night=OuterRef("date"))
    totals = {name: suites.values("variant").annotate(total=Sum(name)).values("total") for name in COUNTS}
    changed.update(**{name: Coalesce(total, 0) for name, total in totals.items()})


def _replace(
    model: type[Model],
    scope: dict[str, Any],
    source: QuerySet[Any],
    by: dict[str, Any],
    totals: dict[str, Any],
) -> None:
    """Replaces a figure's rows in `scope` with the `totals` of `source`, grouped `by` some columns."""
    model._default_manager.filter(**scope).delete()
    constants = {"project_id": Value(scope["project"].pk)}
    if "month" in scope:
        constants["month"] = Value(scope["month"])
    insert_selected(model, source, by | constants, totals)


def _counted(results: QuerySet[Result], by: Sequence[str], *constants: Any) -> list[tuple[Any, ...]]:
    return [(*constants, *row) for row in results.values_list(*by).annotate(**RESULT_COUNTS)]


def _results(project: Project, nights: list[date]) -> QuerySet[Result]:
    return Result.objects.filter(run__in=project.runs.filter(night__in=nights))


def _columns(*names: str) -> dict[str, Any]:
    return {name: F(name) for name in names}
