from django.db import migrations, models

import triage.models.faults


class Migration(migrations.Migration):
    dependencies = [
        ("triage", "0017_taking_back"),
    ]

    operations = [
        migrations.AddField(
            model_name="project",
            name="environment_faults",
            field=models.JSONField(default=triage.models.faults.usual_environment_faults, editable=False),
        ),
    ]
