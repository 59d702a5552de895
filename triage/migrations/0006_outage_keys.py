from typing import Any

from django.db import migrations, models

FRESH, STALE_LABELS = 0, 1


def replay(apps: Any, _: Any) -> None:
    """Outages were found after merges and splits. A stale first night has them all found again."""
    for project in apps.get_model("triage", "Project").objects.all():
        for outage in project.outages.select_related("signature"):
            project.outages.filter(pk=outage.pk).update(key=outage.signature.key)
        first = project.nights.aggregate(first=models.Min("date"))["first"]
        project.nights.filter(date=first, staleness=FRESH).update(staleness=STALE_LABELS)


class Migration(migrations.Migration):
    dependencies = [
        ("triage", "0005_run_attributes"),
    ]

    operations = [
        migrations.AddField(
            model_name="outage",
            name="key",
            field=models.CharField(default="", max_length=100),
        ),
        migrations.AddField(
            model_name="outage",
            name="signature_count",
            field=models.PositiveIntegerField(default=1),
        ),
        migrations.RunPython(replay, migrations.RunPython.noop),
    ]
