from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("triage", "0010_title_parts"),
    ]

    operations = [
        # It is true for the merges that are already stored, and false for later ones.
        migrations.AddField(
            model_name="merge",
            name="takes_earlier_corrections",
            field=models.BooleanField(default=True, editable=False),
        ),
        migrations.AlterField(
            model_name="merge",
            name="takes_earlier_corrections",
            field=models.BooleanField(default=False, editable=False),
        ),
    ]
