from django.apps import AppConfig


class IngestConfig(AppConfig):
    name = "ingest"
    verbose_name = "Getting results in"

    def ready(self) -> None:
        from ingest.sources.health import inbox_warnings
        from triage.inbox.warnings import collect_warnings

        collect_warnings.connect(inbox_warnings)
