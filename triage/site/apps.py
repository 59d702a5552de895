from importlib import import_module

from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "triage.site"
    label = "triage_site"

    def ready(self) -> None:
        # Shared tasks send through whichever Celery app was created last.
        import_module("triage.site.celery")
