from typing import Any

from django.db import migrations


def note_outage_sizes(apps: Any, schema_editor: Any) -> None:
    """A snooze that does not know its outage's size would take the outage for a new one."""
    Outage = apps.get_model("triage", "Outage")
    for snooze in apps.get_model("triage", "Snooze").objects.select_related("signature"):
        subject = snooze.signature.merged_into_id or snooze.signature_id
        outages = Outage.objects.filter(signature=subject, first_night__lte=snooze.night)
        if outage := outages.order_by("last_night").last():
            snooze.tests_seen = outage.test_count
            snooze.save(update_fields=["tests_seen"])


class Migration(migrations.Migration):
    dependencies = [("triage", "0007_decided_clusters")]

    operations = [migrations.RunPython(note_outage_sizes, migrations.RunPython.noop)]
