from django.apps import AppConfig


class IngestConfig(AppConfig):
    name = "ingest"
    verbose_name = "Getting results in"

    def ready(self) -> None:
        from ingest.sources.health import inbox_warnings
        from ingest.sources.removed_builds import forget_runs
        from triage.inbox.warnings import collect_warnings
        from triage.record.removal import removing_runs

        collect_warnings.connect(inbox_warnings)
        removing_runs.connect(forget_runs)
