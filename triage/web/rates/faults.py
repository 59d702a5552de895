"""The part of Trends that tells the code's failures from the environment's."""

from typing import Any

from django.db.models import QuerySet

from triage.decisions.owners import Ownership
from triage.figures.faults import monthly_calm, monthly_split
from triage.figures.monthly import Months
from triage.models import Failure, Project, SuiteNight
from triage.models.faults import Fault
from triage.stats.rates import Rate
from triage.web.rates.charts import split_chart
from triage.web.rates.filters import SpanFilters


def by_fault(
    project: Project, months: Months, filters: SpanFilters, share: Ownership | None
) -> dict[str, Any]:
    failures: QuerySet[Failure] = project.failures.all()
    ran = SuiteNight.objects.filter(project=project, night__range=filters.span.nights, runs__gt=0)
    if share:
        failures, ran = failures.filter(share.failures_of_tests), ran.filter(suite__in=share.suites)
    if variant := filters.value("variant"):
        failures = failures.filter(variant__name__iexact=variant)
        ran = ran.filter(variant__name__iexact=variant)
    if filters.without_outages:
        failures = failures.filter(outage=None)
    split = monthly_split(project, months, failures)
    calm = monthly_calm(project, filters.span, failures, ran.values_list("night", flat=True).distinct())
    return {
        "split_figure": split_chart(months, split, height=240),
        "split": {fault.value: sum((each[fault] for each in split.values()), Rate()) for fault in Fault},
        "calm": sum(calm.values(), Rate()),
        "split_by_month": [(start, *split[start].values(), calm[start]) for start in months],
    }
