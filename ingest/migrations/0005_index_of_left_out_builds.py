from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0004_left_out_and_removed_builds"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="sourcebuild",
            index=models.Index(
                condition=models.Q(("left_out", ""), _negated=True),
                fields=["source", "state"],
                name="builds_left_out",
            ),
        ),
    ]
