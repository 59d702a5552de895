"""The part of Trends that tells the code's failures from the environment's."""

from datetime import date
from typing import Any

from django.db.models import Exists, OuterRef
from django.http import HttpRequest

from triage.decisions.owners import Ownership
from triage.figures.faults import monthly_calm, monthly_split
from triage.figures.monthly import Months
from triage.models import SuiteNight
from triage.models.faults import Fault
from triage.stats.rates import Rate
from triage.web.failures.selection import FailureSelection
from triage.web.filters import remembered_unless_filtered
from triage.web.rates.charts import split_chart
from triage.web.rates.filters import SpanFilters


def by_fault(
    request: HttpRequest,
    counted: FailureSelection,
    months: Months,
    filters: SpanFilters,
    share: Ownership | None,
) -> dict[str, Any]:
    project, failures = counted.project, counted.but(in_rates=False).of_any_night
    ran = project.nights.filter(date__range=filters.span.nights, runs__gt=0)
    if share:
        suites = SuiteNight.objects.filter(project=project, suite__in=share.suites, runs__gt=0)
        ran = ran.filter(Exists(suites.filter(variant=OuterRef("variant"), night=OuterRef("date"))))
    if counted.variant:
        ran = ran.filter(variant__name__iexact=counted.variant)
    split, calm = remembered_unless_filtered(
        request,
        project,
        ("faults", project.environment_faults),
        lambda: (
            monthly_split(project, months, failures),
            monthly_calm(project, filters.span, failures, ran.values_list("date", flat=True)),
        ),
    )

    def cells(start: date) -> list[tuple[Rate, str]]:
        return [
            (rate, counted.in_month(start).but(fault=fault).url if rate.failures else "")
            for fault, rate in split[start].items()
        ]

    return {
        "split_figure": split_chart(months, counted, split, height=240),
        "split": {fault.value: sum((each[fault] for each in split.values()), Rate()) for fault in Fault},
        "calm": sum(calm.values(), Rate()),
        "split_by_month": [(start, cells(start), calm[start]) for start in months],
    }
