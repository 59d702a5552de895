import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import ingest.sources.validators
import triage.token_variables


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("triage", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Source",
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
                            ("teamcity", "TeamCity"),
                            ("jenkins", "Jenkins"),
                            ("github", "GitHub Actions"),
                            ("gitlab", "GitLab"),
                        ],
                        max_length=20,
                    ),
                ),
                ("url", models.CharField(max_length=1000, verbose_name="URL")),
                (
                    "token_env",
                    models.CharField(
                        blank=True,
                        help_text="The name of the environment variable that holds the token. The token is never stored.",
                        max_length=100,
                        validators=[triage.token_variables.validate_token_name],
                        verbose_name="token variable",
                    ),
                ),
                (
                    "since",
                    models.DateField(
                        help_text="The first day to load.",
                        validators=[ingest.sources.validators.validate_since],
                    ),
                ),
                (
                    "branch",
                    models.CharField(
                        blank=True,
                        help_text="Empty for the URL's branch, or else all but release branches.",
                        max_length=250,
                    ),
                ),
                ("tag", models.CharField(blank=True, help_text="TeamCity only.", max_length=250)),
                (
                    "exclude",
                    models.TextField(
                        blank=True,
                        help_text="Names of build configurations, jobs or branches. One pattern a line, such as *_VCR_*.",
                        max_length=2000,
                    ),
                ),
                (
                    "count_all",
                    models.BooleanField(
                        default=False, verbose_name="count manual, pull-request and sweeper builds too"
                    ),
                ),
                (
                    "matrix_variants",
                    models.CharField(
                        blank=True,
                        help_text="A regular expression for the part of a cell's name that is its variant, such as ga|beta.",
                        max_length=250,
                        validators=[ingest.sources.validators.validate_matrix_pattern],
                        verbose_name="variants from matrix cells",
                    ),
                ),
                (
                    "log_url",
                    models.CharField(
                        blank=True,
                        help_text="May hold {date}, {build_id}, {build_number} and {test}.",
                        max_length=1000,
                        validators=[ingest.sources.validators.validate_log_url],
                        verbose_name="debug log URL",
                    ),
                ),
                ("paused", models.BooleanField(default=False)),
                ("next_attempt_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("leased_until", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("tries", models.PositiveIntegerField(default=0, editable=False)),
                ("quiet_until", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("polled_at", models.DateTimeField(editable=False, null=True)),
                ("swept_at", models.DateTimeField(editable=False, null=True)),
                ("listed_through", models.DateTimeField(editable=False, null=True)),
                ("error", models.TextField(default="", editable=False)),
                ("error_at", models.DateTimeField(editable=False, null=True)),
                ("stopped", models.BooleanField(default=False, editable=False)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sources",
                        to="triage.project",
                    ),
                ),
                (
                    "variant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sources",
                        to="triage.variant",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "next_attempt_at",
                    models.DateTimeField(
                        db_index=True, default=django.utils.timezone.now, editable=False, null=True
                    ),
                ),
                ("attempts", models.PositiveIntegerField(default=0, editable=False)),
                ("key", models.UUIDField(default=uuid.uuid4, unique=True)),
                ("project_name", models.CharField(max_length=200)),
                ("variant", models.CharField(max_length=200)),
                ("run_id", models.TextField()),
                ("started_at", models.TextField()),
                ("summary", models.TextField(default="")),
                ("warnings", models.JSONField(default=list)),
                ("error", models.TextField(default="")),
                (
                    "project",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="triage.project",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="SourceBuild",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("ci_id", models.TextField()),
                ("label", models.TextField()),
                ("url", models.TextField()),
                ("queued_at", models.DateTimeField()),
                ("revision", models.TextField()),
                ("listing", models.TextField()),
                ("already_read", models.JSONField(default=dict)),
                ("run_pks", models.JSONField(default=list)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("running", "Running"),
                            ("waiting", "Waiting"),
                            ("loaded", "Loaded"),
                            ("failed", "Failed"),
                        ],
                        max_length=10,
                    ),
                ),
                ("next_attempt_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("leased_until", models.DateTimeField(default=django.utils.timezone.now)),
                ("woken_until", models.DateTimeField(default=django.utils.timezone.now)),
                ("tries", models.PositiveIntegerField(default=0)),
                ("error", models.TextField(default="")),
                ("warnings", models.TextField(default="")),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="builds",
                        to="ingest.source",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["source", "state", "queued_at"], name="ingest_sour_source__887469_idx"
                    ),
                    models.Index(fields=["source", "queued_at"], name="ingest_sour_source__23dd4a_idx"),
                ],
                "constraints": [models.UniqueConstraint(fields=("source", "ci_id"), name="one_row_a_build")],
            },
        ),
    ]
