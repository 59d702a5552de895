import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("triage", "0019_deferred_deriving"),
    ]

    operations = [
        migrations.AlterField(
            model_name="failure",
            name="outage",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="failures",
                to="triage.outage",
            ),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(
                condition=models.Q(("first_bad_run__isnull", False)),
                fields=["project", "began_on"],
                name="tests_that_got_worse",
            ),
        ),
        migrations.AddIndex(
            model_name="failure",
            index=models.Index(
                condition=models.Q(("outage__isnull", False)), fields=["outage"], name="failures_in_outages"
            ),
        ),
    ]
