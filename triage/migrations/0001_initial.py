import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import triage.models.projects


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Project",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200, unique=True)),
                ("slug", models.SlugField(blank=True, help_text="Its part of every address.", unique=True)),
                (
                    "time_zone",
                    models.CharField(
                        default="UTC", max_length=64, validators=[triage.models.projects.validate_time_zone]
                    ),
                ),
                (
                    "cutover_hour",
                    models.PositiveSmallIntegerField(
                        default=0,
                        help_text="A night is the runs queued from this hour until the same hour of the next day.",
                        validators=[django.core.validators.MaxValueValidator(23)],
                        verbose_name="cut-over hour",
                    ),
                ),
                (
                    "public",
                    models.BooleanField(default=False, help_text="Anyone can read it without signing in."),
                ),
                (
                    "keep_logs_days",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        help_text="Older logs are cut down to the error, for good. Results and rates stay. Empty keeps all.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(3650),
                        ],
                        verbose_name="days to keep full logs",
                    ),
                ),
                ("made_up", models.BooleanField(default=False, editable=False)),
                ("latest_night", models.DateField(editable=False, null=True)),
                ("derived_at", models.DateTimeField(editable=False, null=True)),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=32)),
                ("text", models.TextField()),
                ("log_dropped", models.BooleanField(default=False)),
                ("category", models.CharField(max_length=20)),
                ("cause", models.CharField(max_length=30)),
                ("rule", models.TextField()),
                ("evidence", models.TextField()),
                ("excerpt", models.TextField()),
                ("facts", models.JSONField(default=dict)),
                ("signature_key", models.CharField(max_length=64)),
                ("title", models.TextField()),
                ("rules_version", models.CharField(max_length=64)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="messages",
                        to="triage.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Viewer"), (2, "Maintainer"), (3, "Admin")], default=1
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to="triage.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "email",
                    models.EmailField(
                        blank=True,
                        help_text="Optional. You also get a link to pass on.",
                        max_length=254,
                        verbose_name="e-mail",
                    ),
                ),
                (
                    "role",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Viewer"), (2, "Maintainer"), (3, "Admin")], default=1
                    ),
                ),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "created_by",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="invitations",
                        to="triage.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Checkpoint",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("night", models.DateField()),
                ("version", models.PositiveIntegerField()),
                ("snapshot", models.BinaryField()),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="checkpoints",
                        to="triage.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ProjectRule",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("undone_at", models.DateTimeField(null=True)),
                (
                    "category",
                    models.CharField(
                        choices=[
                            ("capacity", "Capacity"),
                            ("plan_drift", "Plan drift"),
                            ("timeout", "Timeout"),
                            ("service_error", "Service error"),
                            ("permission", "Permission"),
                            ("conflict", "Conflict"),
                            ("invalid_config", "Invalid config"),
                            ("assertion", "Assertion"),
                            ("crash", "Crash"),
                            ("build", "Build"),
                            ("unknown", "Unknown"),
                        ],
                        max_length=20,
                    ),
                ),
                ("cause", models.CharField(max_length=30)),
                ("kind", models.CharField(choices=[("text", "Text"), ("pattern", "Pattern")], max_length=10)),
                ("pattern", models.TextField()),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="triage.project"
                    ),
                ),
                (
                    "undone_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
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
            name="Reclassification",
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
                ("version", models.CharField(default="", max_length=80)),
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="triage.project"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("origin", models.TextField(default="")),
                ("ci_id", models.TextField()),
                ("build_key", models.TextField(default="")),
                ("label", models.TextField(default="")),
                ("url", models.TextField(default="")),
                ("log_url", models.TextField(default="")),
                ("commit", models.TextField(default="")),
                ("started_at", models.DateTimeField()),
                ("start_assumed", models.BooleanField(default=False)),
                ("queued_at", models.DateTimeField(null=True)),
                ("night", models.DateField()),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="triage.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=32)),
                ("ci_attempt", models.PositiveIntegerField(default=1)),
                ("started_at", models.DateTimeField(null=True)),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="triage.run",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "deliveries",
            },
        ),
        migrations.CreateModel(
            name="RunFailure",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("suite", models.TextField()),
                (
                    "message",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="triage.message",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="run_failures",
                        to="triage.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Series",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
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
                        default="inactive",
                        max_length=12,
                    ),
                ),
                ("since", models.DateField(null=True)),
                ("reason", models.TextField(default="")),
                (
                    "first_bad_run",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="triage.run",
                    ),
                ),
                (
                    "last_good_run",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="triage.run",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="series",
                        to="triage.project",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "series",
            },
        ),
        migrations.CreateModel(
            name="SeriesMonth",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("runs", models.PositiveIntegerField(default=0)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("skips", models.PositiveIntegerField(default=0)),
                ("interrupted", models.PositiveIntegerField(default=0)),
                ("month", models.DateField()),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="triage.project",
                    ),
                ),
                (
                    "series",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="triage.series",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SeriesMonthCategory",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "category",
                    models.CharField(
                        choices=[
                            ("capacity", "Capacity"),
                            ("plan_drift", "Plan drift"),
                            ("timeout", "Timeout"),
                            ("service_error", "Service error"),
                            ("permission", "Permission"),
                            ("conflict", "Conflict"),
                            ("invalid_config", "Invalid config"),
                            ("assertion", "Assertion"),
                            ("crash", "Crash"),
                            ("build", "Build"),
                            ("unknown", "Unknown"),
                        ],
                        max_length=20,
                    ),
                ),
                ("in_outage", models.BooleanField()),
                ("failures", models.PositiveIntegerField()),
                ("month", models.DateField()),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="triage.project",
                    ),
                ),
                (
                    "series",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="triage.series",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Signature",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=100)),
                (
                    "part_by",
                    models.CharField(
                        choices=[("suite", "Suite"), ("resource", "Resource")], default="", max_length=10
                    ),
                ),
                ("part_name", models.TextField(default="")),
                ("title", models.TextField()),
                (
                    "category",
                    models.CharField(
                        choices=[
                            ("capacity", "Capacity"),
                            ("plan_drift", "Plan drift"),
                            ("timeout", "Timeout"),
                            ("service_error", "Service error"),
                            ("permission", "Permission"),
                            ("conflict", "Conflict"),
                            ("invalid_config", "Invalid config"),
                            ("assertion", "Assertion"),
                            ("crash", "Crash"),
                            ("build", "Build"),
                            ("unknown", "Unknown"),
                        ],
                        max_length=20,
                    ),
                ),
                ("cause", models.CharField(max_length=30)),
                ("first_seen", models.DateField(null=True)),
                ("last_seen", models.DateField(null=True)),
                ("failure_count", models.PositiveIntegerField(default=0)),
                (
                    "merged_into",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="merged",
                        to="triage.signature",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="signatures",
                        to="triage.project",
                    ),
                ),
                (
                    "replaced_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="triage.signature",
                    ),
                ),
                (
                    "split_from",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="parts",
                        to="triage.signature",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Outage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("first_night", models.DateField()),
                ("last_night", models.DateField()),
                ("test_count", models.PositiveIntegerField()),
                ("failure_count", models.PositiveIntegerField()),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="outages",
                        to="triage.project",
                    ),
                ),
                (
                    "signature",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="outages",
                        to="triage.signature",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Note",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("text", models.TextField(max_length=2000)),
                (
                    "created_by",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "signature",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="triage.signature"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Move",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("moved_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="triage.message"
                    ),
                ),
                (
                    "signature",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="triage.signature"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Merge",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("undone_at", models.DateTimeField(null=True)),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "undone_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="triage.project"
                    ),
                ),
                (
                    "signature",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="triage.signature"
                    ),
                ),
                (
                    "target",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="triage.signature"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "created_by",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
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
                (
                    "signature",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="triage.signature"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Snooze",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "until",
                    models.DateField(
                        blank=True, help_text="Leave it empty for “until it gets worse”.", null=True
                    ),
                ),
                ("night", models.DateField(editable=False)),
                ("failures_a_night", models.FloatField(editable=False)),
                ("dispersion", models.FloatField(editable=False)),
                (
                    "created_by",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "signature",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="triage.signature"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Split",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("undone_at", models.DateTimeField(null=True)),
                (
                    "by",
                    models.CharField(choices=[("suite", "Suite"), ("resource", "Resource")], max_length=10),
                ),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="triage.project"
                    ),
                ),
                (
                    "signature",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="triage.signature"
                    ),
                ),
                (
                    "undone_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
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
            name="Test",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("suite", models.TextField()),
                ("name", models.TextField()),
                ("key", models.CharField(editable=False, max_length=32)),
                ("merged_at", models.DateTimeField(editable=False, null=True)),
                (
                    "merged_by",
                    models.ForeignKey(
                        db_index=False,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "merged_into",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="former_names",
                        to="triage.test",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tests", to="triage.project"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="series",
            name="test",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="series",
                to="triage.test",
            ),
        ),
        migrations.CreateModel(
            name="Result",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "outcome",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (1, "passed"),
                            (2, "failed"),
                            (3, "passed on retry"),
                            (4, "skipped"),
                            (5, "interrupted"),
                        ]
                    ),
                ),
                ("duration", models.FloatField(null=True)),
                ("inherited", models.BooleanField(default=False)),
                ("log_url", models.TextField(default="")),
                ("night", models.DateField()),
                (
                    "delivery",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="triage.delivery",
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="triage.message",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="triage.run",
                    ),
                ),
                (
                    "series",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="results",
                        to="triage.series",
                    ),
                ),
                (
                    "test",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="triage.test",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "outcome",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (1, "passed"),
                            (2, "failed"),
                            (3, "passed on retry"),
                            (4, "skipped"),
                            (5, "interrupted"),
                        ]
                    ),
                ),
                ("duration", models.FloatField(null=True)),
                ("inherited", models.BooleanField(default=False)),
                ("log_url", models.TextField(default="")),
                (
                    "delivery",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="triage.delivery",
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="triage.message",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="triage.run",
                    ),
                ),
                (
                    "test",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="triage.test",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        help_text="Where it is used, such as “nightly workflow”.", max_length=100
                    ),
                ),
                (
                    "can_upload",
                    models.BooleanField(
                        default=True, help_text="Every token may read.", verbose_name="may upload results"
                    ),
                ),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("last_used_at", models.DateTimeField(editable=False, null=True)),
                ("revoked_at", models.DateTimeField(editable=False, null=True)),
                (
                    "created_by",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tokens",
                        to="triage.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Variant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="variants",
                        to="triage.project",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="SuiteNight",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("runs", models.PositiveIntegerField(default=0)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("skips", models.PositiveIntegerField(default=0)),
                ("interrupted", models.PositiveIntegerField(default=0)),
                ("suite", models.TextField()),
                ("night", models.DateField()),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="triage.project",
                    ),
                ),
                (
                    "variant",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="triage.variant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SuiteMonthCategory",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "category",
                    models.CharField(
                        choices=[
                            ("capacity", "Capacity"),
                            ("plan_drift", "Plan drift"),
                            ("timeout", "Timeout"),
                            ("service_error", "Service error"),
                            ("permission", "Permission"),
                            ("conflict", "Conflict"),
                            ("invalid_config", "Invalid config"),
                            ("assertion", "Assertion"),
                            ("crash", "Crash"),
                            ("build", "Build"),
                            ("unknown", "Unknown"),
                        ],
                        max_length=20,
                    ),
                ),
                ("in_outage", models.BooleanField()),
                ("failures", models.PositiveIntegerField()),
                ("suite", models.TextField()),
                ("month", models.DateField()),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="triage.project",
                    ),
                ),
                (
                    "variant",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="triage.variant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SuiteMonth",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("runs", models.PositiveIntegerField(default=0)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("skips", models.PositiveIntegerField(default=0)),
                ("interrupted", models.PositiveIntegerField(default=0)),
                ("suite", models.TextField()),
                ("month", models.DateField()),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="triage.project",
                    ),
                ),
                (
                    "variant",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="triage.variant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SignatureNight",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "category",
                    models.CharField(
                        choices=[
                            ("capacity", "Capacity"),
                            ("plan_drift", "Plan drift"),
                            ("timeout", "Timeout"),
                            ("service_error", "Service error"),
                            ("permission", "Permission"),
                            ("conflict", "Conflict"),
                            ("invalid_config", "Invalid config"),
                            ("assertion", "Assertion"),
                            ("crash", "Crash"),
                            ("build", "Build"),
                            ("unknown", "Unknown"),
                        ],
                        max_length=20,
                    ),
                ),
                ("in_outage", models.BooleanField()),
                ("failures", models.PositiveIntegerField()),
                ("suite", models.TextField()),
                ("night", models.DateField()),
                ("run_failures", models.PositiveIntegerField()),
                ("seconds", models.FloatField()),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="triage.project",
                    ),
                ),
                (
                    "signature",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="nights",
                        to="triage.signature",
                    ),
                ),
                (
                    "variant",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="triage.variant",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="series",
            name="variant",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="series", to="triage.variant"
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="variant",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="runs",
                to="triage.variant",
            ),
        ),
        migrations.CreateModel(
            name="Night",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("runs", models.PositiveIntegerField(default=0)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("skips", models.PositiveIntegerField(default=0)),
                ("interrupted", models.PositiveIntegerField(default=0)),
                ("date", models.DateField()),
                (
                    "staleness",
                    models.PositiveSmallIntegerField(
                        choices=[(0, "Fresh"), (1, "Labels"), (2, "Results")], db_index=True, default=2
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="nights",
                        to="triage.project",
                    ),
                ),
                (
                    "variant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="nights",
                        to="triage.variant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Failure",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("night", models.DateField()),
                ("suite", models.TextField()),
                ("inherited", models.BooleanField(default=False)),
                ("duration", models.FloatField(null=True)),
                (
                    "category",
                    models.CharField(
                        choices=[
                            ("capacity", "Capacity"),
                            ("plan_drift", "Plan drift"),
                            ("timeout", "Timeout"),
                            ("service_error", "Service error"),
                            ("permission", "Permission"),
                            ("conflict", "Conflict"),
                            ("invalid_config", "Invalid config"),
                            ("assertion", "Assertion"),
                            ("crash", "Crash"),
                            ("build", "Build"),
                            ("unknown", "Unknown"),
                        ],
                        max_length=20,
                    ),
                ),
                ("cause", models.CharField(max_length=30)),
                ("rule", models.TextField()),
                ("evidence", models.TextField()),
                (
                    "message",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="failures",
                        to="triage.message",
                    ),
                ),
                (
                    "outage",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="failures",
                        to="triage.outage",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="failures",
                        to="triage.project",
                    ),
                ),
                (
                    "result",
                    models.OneToOneField(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="failure",
                        to="triage.result",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="failures", to="triage.run"
                    ),
                ),
                (
                    "run_failure",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="triage.runfailure",
                    ),
                ),
                (
                    "series",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="failures",
                        to="triage.series",
                    ),
                ),
                (
                    "signature",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="failures",
                        to="triage.signature",
                    ),
                ),
                (
                    "test",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="failures",
                        to="triage.test",
                    ),
                ),
                (
                    "variant",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="triage.variant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Correction",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("undone_at", models.DateTimeField(null=True)),
                (
                    "category",
                    models.CharField(
                        choices=[
                            ("capacity", "Capacity"),
                            ("plan_drift", "Plan drift"),
                            ("timeout", "Timeout"),
                            ("service_error", "Service error"),
                            ("permission", "Permission"),
                            ("conflict", "Conflict"),
                            ("invalid_config", "Invalid config"),
                            ("assertion", "Assertion"),
                            ("crash", "Crash"),
                            ("build", "Build"),
                            ("unknown", "Unknown"),
                        ],
                        max_length=20,
                    ),
                ),
                ("cause", models.CharField(max_length=30)),
                ("origin", models.TextField(default="")),
                ("ci_id", models.TextField(default="")),
                ("build_key", models.TextField(default="")),
                ("suite", models.TextField(default="")),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "undone_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="triage.message",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="triage.project"
                    ),
                ),
                (
                    "signature",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="corrections",
                        to="triage.signature",
                    ),
                ),
                (
                    "test",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="triage.test",
                    ),
                ),
                (
                    "variant",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="triage.variant",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="VariantMonthCategory",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "category",
                    models.CharField(
                        choices=[
                            ("capacity", "Capacity"),
                            ("plan_drift", "Plan drift"),
                            ("timeout", "Timeout"),
                            ("service_error", "Service error"),
                            ("permission", "Permission"),
                            ("conflict", "Conflict"),
                            ("invalid_config", "Invalid config"),
                            ("assertion", "Assertion"),
                            ("crash", "Crash"),
                            ("build", "Build"),
                            ("unknown", "Unknown"),
                        ],
                        max_length=20,
                    ),
                ),
                ("in_outage", models.BooleanField()),
                ("failures", models.PositiveIntegerField()),
                ("month", models.DateField()),
                ("seconds", models.FloatField()),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="triage.project",
                    ),
                ),
                (
                    "variant",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="triage.variant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Owner",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("suite", models.CharField(blank=True, max_length=300)),
                ("name", models.CharField(blank=True, max_length=300, verbose_name="test name")),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="owners",
                        to="triage.project",
                    ),
                ),
            ],
            options={
                "ordering": ["suite", "name", "pk"],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("project", "user", "suite", "name"), name="one_owner_a_pattern"
                    )
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(fields=("project", "digest"), name="one_message_a_digest"),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("project", "user"), name="one_role_a_project"),
        ),
        migrations.AddConstraint(
            model_name="checkpoint",
            constraint=models.UniqueConstraint(fields=("project", "night"), name="one_checkpoint_a_night"),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["run", "digest"], name="triage_deli_run_id_c43de1_idx"),
        ),
        migrations.AddIndex(
            model_name="seriesmonth",
            index=models.Index(fields=["project", "month"], name="triage_seri_project_576e2e_idx"),
        ),
        migrations.AddIndex(
            model_name="seriesmonth",
            index=models.Index(fields=["series", "month"], name="triage_seri_series__3912bc_idx"),
        ),
        migrations.AddIndex(
            model_name="seriesmonthcategory",
            index=models.Index(fields=["project", "month"], name="triage_seri_project_22caef_idx"),
        ),
        migrations.AddIndex(
            model_name="seriesmonthcategory",
            index=models.Index(fields=["series", "month"], name="triage_seri_series__e4ebe2_idx"),
        ),
        migrations.AddIndex(
            model_name="signature",
            index=models.Index(fields=["project", "last_seen"], name="triage_sign_project_00e9a3_idx"),
        ),
        migrations.AddConstraint(
            model_name="signature",
            constraint=models.UniqueConstraint(fields=("project", "key"), name="one_signature_a_key"),
        ),
        migrations.AddConstraint(
            model_name="test",
            constraint=models.UniqueConstraint(fields=("project", "key"), name="one_test_a_key"),
        ),
        migrations.AddIndex(
            model_name="result",
            index=models.Index(fields=["series", "night"], name="triage_resu_series__ba8689_idx"),
        ),
        migrations.AddConstraint(
            model_name="result",
            constraint=models.UniqueConstraint(fields=("run", "test"), name="one_result_a_test"),
        ),
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(fields=["run", "test"], name="triage_atte_run_id_5daf33_idx"),
        ),
        migrations.AddConstraint(
            model_name="variant",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="one_variant_a_name"),
        ),
        migrations.AddIndex(
            model_name="suitenight",
            index=models.Index(fields=["project", "night"], name="triage_suit_project_0e41d5_idx"),
        ),
        migrations.AddIndex(
            model_name="suitemonthcategory",
            index=models.Index(fields=["project", "month"], name="triage_suit_project_c3888b_idx"),
        ),
        migrations.AddIndex(
            model_name="suitemonth",
            index=models.Index(fields=["project", "month"], name="triage_suit_project_7aa88f_idx"),
        ),
        migrations.AddIndex(
            model_name="signaturenight",
            index=models.Index(fields=["project", "night"], name="triage_sign_project_41294c_idx"),
        ),
        migrations.AddIndex(
            model_name="signaturenight",
            index=models.Index(fields=["signature", "night"], name="triage_sign_signatu_657718_idx"),
        ),
        migrations.AddIndex(
            model_name="signaturenight",
            index=models.Index(
                fields=["signature", "category", "night", "failures", "run_failures"],
                name="triage_sign_signatu_6bcb81_idx",
            ),
        ),
        migrations.AddIndex(
            model_name="series",
            index=models.Index(fields=["project", "verdict"], name="triage_seri_project_781b86_idx"),
        ),
        migrations.AddConstraint(
            model_name="series",
            constraint=models.UniqueConstraint(fields=("test", "variant"), name="one_series_a_variant"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["project", "night"], name="triage_run_project_5f1d94_idx"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["project", "build_key"], name="triage_run_project_6a9c1e_idx"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                fields=("project", "ci_id", "origin", "variant"), name="one_run_an_id"
            ),
        ),
        migrations.AddIndex(
            model_name="night",
            index=models.Index(fields=["project", "date"], name="triage_nigh_project_1dc0cb_idx"),
        ),
        migrations.AddConstraint(
            model_name="night",
            constraint=models.UniqueConstraint(fields=("variant", "date"), name="one_night_a_date"),
        ),
        migrations.AddIndex(
            model_name="failure",
            index=models.Index(fields=["project", "night"], name="triage_fail_project_7cbbff_idx"),
        ),
        migrations.AddIndex(
            model_name="failure",
            index=models.Index(
                fields=["project", "category", "night"], name="triage_fail_project_dafd2f_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="failure",
            index=models.Index(fields=["signature", "night"], name="triage_fail_signatu_80eb65_idx"),
        ),
        migrations.AddIndex(
            model_name="failure",
            index=models.Index(fields=["test", "night"], name="triage_fail_test_id_33f189_idx"),
        ),
        migrations.AddIndex(
            model_name="failure",
            index=models.Index(fields=["message"], name="triage_fail_message_aa0678_idx"),
        ),
        migrations.AddIndex(
            model_name="variantmonthcategory",
            index=models.Index(fields=["project", "month"], name="triage_vari_project_44dd1a_idx"),
        ),
    ]
