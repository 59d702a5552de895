from typing import Any

from django.db import migrations

STALE_RESULTS = 2


def recount(apps: Any, _: Any) -> None:
    """Format 1 counted a Go parent that only its subtest failed among its suite's runs."""
    for project in apps.get_model("triage", "Project").objects.all():
        nights = project.failures.filter(inherited=True).values("night")
        project.nights.filter(date__in=nights).update(staleness=STALE_RESULTS)


class Migration(migrations.Migration):
    dependencies = [("triage", "0002_events")]
    operations = [migrations.RunPython(recount, migrations.RunPython.noop)]
