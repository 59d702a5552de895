from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("triage", "0008_snoozed_outages"),
    ]

    operations = [
        migrations.AddField(
            model_name="signature",
            name="divided_on",
            field=models.DateField(editable=False, null=True),
        ),
    ]
