from django.apps.registry import Apps
from django.db import migrations, models


def note_removed_runs(apps: Apps, schema_editor: object) -> None:
    """A build whose run was deleted in the admin used to stay loaded, with no way to load it again."""
    builds = apps.get_model("ingest", "SourceBuild").objects
    stored = set(apps.get_model("triage", "Run").objects.exclude(origin="").values_list("pk", flat=True))
    for pk, run_pks in list(builds.filter(state="loaded").values_list("pk", "run_pks")):
        if not stored.issuperset(run_pks):
            left = sorted(stored.intersection(run_pks))
            builds.filter(pk=pk).update(state="removed", run_pks=left, already_read={})


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0003_taking_back"),
    ]

    operations = [
        migrations.AddField(
            model_name="source",
            name="why_no_builds",
            field=models.TextField(default="", editable=False),
        ),
        migrations.AddField(
            model_name="sourcebuild",
            name="left_out",
            field=models.TextField(default=""),
        ),
        migrations.AlterField(
            model_name="sourcebuild",
            name="state",
            field=models.CharField(
                choices=[
                    ("running", "Running"),
                    ("waiting", "Waiting"),
                    ("loaded", "Loaded"),
                    ("failed", "Failed"),
                    ("removed", "Removed"),
                ],
                max_length=10,
            ),
        ),
        migrations.RunPython(note_removed_runs, migrations.RunPython.noop),
    ]
