from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tickets", "0003_tracker_api_url"),
    ]

    operations = [
        migrations.AlterField(
            model_name="ticket",
            name="fix_state",
            field=models.CharField(
                choices=[
                    ("failed_again", "Failed again"),
                    ("failing", "Failing"),
                    ("skipped", "Skipped"),
                    ("verifying", "Verifying"),
                    ("passing", "Passing again"),
                    ("fixed", "Fixed"),
                    ("retired", "No longer runs"),
                ],
                default="",
                editable=False,
                max_length=12,
            ),
        ),
        migrations.AlterField(
            model_name="verification",
            name="state",
            field=models.CharField(
                choices=[
                    ("failed_again", "Failed again"),
                    ("failing", "Failing"),
                    ("skipped", "Skipped"),
                    ("verifying", "Verifying"),
                    ("passing", "Passing again"),
                    ("fixed", "Fixed"),
                    ("retired", "No longer runs"),
                ],
                max_length=12,
            ),
        ),
    ]
