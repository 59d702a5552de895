import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("triage", "0003_recount_parents"),
    ]

    operations = [
        migrations.AddField(
            model_name="test",
            name="renamed_to",
            field=models.ForeignKey(
                db_index=False,
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="triage.test",
            ),
        ),
    ]
