import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("triage", "0009_divided_on"),
    ]

    operations = [
        migrations.AddField(
            model_name="message",
            name="title_parts",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="signature",
            name="full_title",
            field=models.TextField(default=""),
        ),
        migrations.CreateModel(
            name="SignatureMonth",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("month", models.DateField()),
                ("title_parts", models.JSONField()),
                (
                    "signature",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="triage.signature",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("signature", "month"), name="one_title_a_month")
                ],
            },
        ),
    ]
