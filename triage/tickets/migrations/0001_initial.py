import uuid

import django.core.validators
import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import triage.token_variables


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("triage", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="TicketSettings",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.CharField(default="Failing test(s): $test", max_length=250)),
                (
                    "body",
                    models.TextField(
                        default="### Impacted tests\n\n$tests\n\n### Affected Resource(s)\n\n$resources\n\n### Failure rates\n\n$rates\n\n### Message(s)\n\n$messages\n\n### Builds\n\n$builds\n",
                        help_text="Markdown. It is converted for Jira.",
                    ),
                ),
                (
                    "labels",
                    models.CharField(
                        blank=True,
                        default="test-failure, test-failure-$rate_band",
                        help_text="Separated by commas.",
                        max_length=500,
                    ),
                ),
                (
                    "url_templates",
                    models.TextField(
                        blank=True,
                        help_text="For references that have no tracker, one a line: b/ https://example.com/bugs/{id}",
                        max_length=2000,
                        verbose_name="URL templates",
                    ),
                ),
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="ticket_settings",
                        to="triage.project",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "ticket settings",
            },
        ),
        migrations.CreateModel(
            name="Tracker",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(choices=[("github", "GitHub"), ("jira", "Jira")], max_length=10)),
                (
                    "url",
                    models.CharField(
                        help_text="The repository's or the Jira project's page.",
                        max_length=300,
                        verbose_name="URL",
                    ),
                ),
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
                    "account",
                    models.CharField(
                        blank=True,
                        help_text="Jira Cloud only: the e-mail address of the token's owner.",
                        max_length=200,
                    ),
                ),
                (
                    "query",
                    models.CharField(
                        blank=True,
                        default="test-failure",
                        help_text="Labels, separated by commas, or on Jira also JQL. If empty, all open tickets are read.",
                        max_length=1000,
                        verbose_name="tickets to read",
                    ),
                ),
                (
                    "issue_type",
                    models.CharField(default="Bug", help_text="Jira only: the type to file.", max_length=60),
                ),
                (
                    "links_exact_names",
                    models.BooleanField(
                        default=False,
                        help_text="Otherwise they are suggested.",
                        verbose_name="let exact test names link themselves",
                    ),
                ),
                (
                    "keeps_comment",
                    models.BooleanField(
                        default=False,
                        help_text="It gives the rates, and whether the fix held.",
                        verbose_name="keep one comment on each linked ticket up to date",
                    ),
                ),
                (
                    "files_broken",
                    models.BooleanField(
                        default=False,
                        help_text="Nobody previews these.",
                        verbose_name="file tickets for newly broken signatures",
                    ),
                ),
                (
                    "nightly_cap",
                    models.PositiveSmallIntegerField(
                        default=3,
                        validators=[django.core.validators.MaxValueValidator(50)],
                        verbose_name="most tickets to file in a night",
                    ),
                ),
                ("next_sync_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("leased_until", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("paused_until", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("synced_at", models.DateTimeField(editable=False, null=True)),
                ("error", models.TextField(default="", editable=False)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="trackers",
                        to="triage.project",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Ticket",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("reference", models.CharField(editable=False, max_length=600)),
                ("site", models.CharField(default="", editable=False, max_length=500)),
                ("url", models.TextField(default="", editable=False, verbose_name="URL")),
                ("former_references", models.TextField(default="", editable=False)),
                ("title", models.TextField(blank=True)),
                ("body", models.TextField(default="", editable=False)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("done", "Closed as done"),
                            ("not_planned", "Closed as not planned"),
                            ("duplicate", "Closed as duplicate"),
                        ],
                        default="open",
                        max_length=12,
                    ),
                ),
                ("assignee", models.TextField(blank=True)),
                ("closed_at", models.DateTimeField(blank=True, null=True)),
                (
                    "edited_fix_at",
                    models.DateTimeField(
                        blank=True,
                        help_text="When the fix took effect, if not at the close.",
                        null=True,
                        verbose_name="fix date",
                    ),
                ),
                ("checked_at", models.DateTimeField(editable=False, null=True)),
                ("error", models.TextField(default="", editable=False)),
                (
                    "fix_state",
                    models.CharField(
                        choices=[
                            ("failed_again", "Failed again"),
                            ("failing", "Failing"),
                            ("skipped", "Skipped"),
                            ("verifying", "Verifying"),
                            ("passing", "Passing again"),
                            ("fixed", "Fixed"),
                        ],
                        default="",
                        editable=False,
                        max_length=12,
                    ),
                ),
                ("fix_sentence", models.TextField(default="", editable=False)),
                ("comment_marker", models.UUIDField(default=uuid.uuid4, editable=False)),
                ("comment_id", models.CharField(default="", editable=False, max_length=40)),
                ("comment_text", models.TextField(default="", editable=False)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tickets",
                        to="triage.project",
                    ),
                ),
                (
                    "tracker",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="tickets",
                        to="tickets.tracker",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Filing",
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
                ("marker", models.UUIDField(default=uuid.uuid4)),
                ("title", models.TextField()),
                ("body", models.TextField()),
                ("labels", models.JSONField(default=list)),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("unsure", "Unsure"),
                            ("refused", "Refused"),
                            ("filed", "Filed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("sent_at", models.DateTimeField(null=True)),
                ("error", models.TextField(default="")),
                ("night", models.DateField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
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
                    "signature",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="triage.signature",
                    ),
                ),
                (
                    "test",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="triage.test",
                    ),
                ),
                (
                    "ticket",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="filings",
                        to="tickets.ticket",
                    ),
                ),
                (
                    "tracker",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="filings",
                        to="tickets.tracker",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Verification",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("failed_again", "Failed again"),
                            ("failing", "Failing"),
                            ("skipped", "Skipped"),
                            ("verifying", "Verifying"),
                            ("passing", "Passing again"),
                            ("fixed", "Fixed"),
                        ],
                        max_length=12,
                    ),
                ),
                ("sentence", models.TextField()),
                ("reason", models.TextField()),
                ("clean_runs", models.PositiveIntegerField()),
                ("needed_runs", models.PositiveIntegerField()),
                ("on", models.DateField(null=True)),
                ("recurred", models.JSONField(default=list)),
                (
                    "ticket",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="verifications",
                        to="tickets.ticket",
                    ),
                ),
                (
                    "variant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="triage.variant"
                    ),
                ),
            ],
            options={
                "ordering": ["variant__name"],
            },
        ),
        migrations.CreateModel(
            name="Suggestion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("reason", models.TextField()),
                ("exact", models.BooleanField(default=False)),
                ("dismissed", models.BooleanField(default=False)),
                (
                    "signature",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="triage.signature",
                    ),
                ),
                (
                    "test",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="triage.test",
                    ),
                ),
                (
                    "ticket",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="suggestions",
                        to="tickets.ticket",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("signature__isnull", False), ("test__isnull", False), _connector="OR"
                        ),
                        name="suggestion_has_a_target",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Link",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("suites", models.JSONField(default=list, editable=False)),
                ("note", models.TextField(default="", editable=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("removed_at", models.DateTimeField(editable=False, null=True)),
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
                    "removed_by",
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
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="triage.signature",
                    ),
                ),
                (
                    "test",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="triage.test",
                    ),
                ),
                (
                    "ticket",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="links", to="tickets.ticket"
                    ),
                ),
            ],
            options={
                "abstract": False,
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("signature__isnull", False), ("test__isnull", False), _connector="OR"
                        ),
                        name="link_has_a_target",
                    )
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="ticket",
            constraint=models.UniqueConstraint(
                models.F("project"),
                models.F("site"),
                django.db.models.functions.text.Lower("reference"),
                name="one_ticket_a_name",
            ),
        ),
        migrations.AddConstraint(
            model_name="filing",
            constraint=models.CheckConstraint(
                condition=models.Q(("signature__isnull", False), ("test__isnull", False), _connector="OR"),
                name="filing_has_a_target",
            ),
        ),
        migrations.AddConstraint(
            model_name="filing",
            constraint=models.UniqueConstraint(fields=("tracker", "marker"), name="one_filing_a_marker"),
        ),
        migrations.AddConstraint(
            model_name="verification",
            constraint=models.UniqueConstraint(
                fields=("ticket", "variant"), name="one_verification_a_variant"
            ),
        ),
    ]
