from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("triage", "0014_attempts_by_message"),
    ]

    operations = [
        migrations.AddField(
            model_name="series",
            name="place",
            field=models.TextField(default="", editable=False),
        ),
        migrations.AddField(
            model_name="test",
            name="shared_key",
            field=models.CharField(default="", editable=False, max_length=32),
        ),
    ]
