from django.db.models import F, Sum, Value

from triage.derive.changes import PendingChanges, by_month
from triage.lib.dates import days_of
from triage.models import Project, SignatureNight, VariantMonthCategory
from triage.models.bulk import insert_selected


def refresh_month_totals(project: Project, changes: PendingChanges) -> None:
    groups = {name: F(name) for name in ("project_id", "variant_id", "category", "in_outage")}
    for month, _ in by_month(changes.nights):
        VariantMonthCategory.objects.filter(project=project, month=month).delete()
        insert_selected(
            VariantMonthCategory,
            SignatureNight.objects.filter(project=project, night__in=days_of(month), failures__gt=0),
            by=groups | {"month": Value(month)},
            totals={"failures": Sum("failures"), "seconds": Sum("seconds")},
        )
