from typing import Any

import django.db.models.deletion
from django.db import migrations, models

STALE_LABELS = 1


def ask_for_events(apps: Any, _: Any) -> None:
    """One stale night is enough: with no checkpoint to resume from, `derive` replays them all."""
    apps.get_model("triage", "Checkpoint").objects.all().delete()
    for project in apps.get_model("triage", "Project").objects.all():
        project.nights.filter(date=project.latest_night, staleness=0).update(staleness=STALE_LABELS)


class Migration(migrations.Migration):
    dependencies = [
        ("triage", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("began_to_fail", "Began To Fail"),
                            ("broke", "Broke"),
                            ("turned_flaky", "Turned Flaky"),
                            ("recovered", "Recovered"),
                            ("outage_began", "Outage Began"),
                            ("outage_ended", "Outage Ended"),
                            ("became_healthy", "Became Healthy"),
                            ("became_inactive", "Became Inactive"),
                            ("revised", "Revised"),
                        ],
                        max_length=20,
                    ),
                ),
                ("began_on", models.DateField()),
                ("known_on", models.DateField()),
                (
                    "verdict",
                    models.CharField(
                        choices=[
                            ("broken", "broken"),
                            ("new", "new"),
                            ("flaky", "flaky"),
                            ("recovered", "recovered"),
                            ("healthy", "healthy"),
                            ("inactive", "inactive"),
                        ],
                        default="",
                        max_length=12,
                    ),
                ),
                (
                    "previous_verdict",
                    models.CharField(
                        choices=[
                            ("broken", "broken"),
                            ("new", "new"),
                            ("flaky", "flaky"),
                            ("recovered", "recovered"),
                            ("healthy", "healthy"),
                            ("inactive", "inactive"),
                        ],
                        default="",
                        max_length=12,
                    ),
                ),
                ("failures", models.PositiveIntegerField(default=0)),
                ("runs", models.PositiveIntegerField(default=0)),
                ("earlier_failures", models.PositiveIntegerField(default=0)),
                ("earlier_runs", models.PositiveIntegerField(default=0)),
                (
                    "ending",
                    models.CharField(
                        choices=[("cleared", "cleared"), ("lapsed", "lapsed"), ("abandoned", "abandoned")],
                        default="",
                        max_length=12,
                    ),
                ),
                (
                    "first_bad_run",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="triage.run",
                    ),
                ),
                (
                    "last_good_run",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="triage.run",
                    ),
                ),
                (
                    "outage",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="triage.outage",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="triage.project",
                    ),
                ),
                (
                    "series",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="triage.series",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["project", "known_on"], name="triage_even_project_1dd348_idx")
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("series", "known_on"), name="one_event_a_night")
                ],
            },
        ),
        migrations.RunPython(ask_for_events, migrations.RunPython.noop),
    ]
