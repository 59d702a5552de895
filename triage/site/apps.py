from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate


class SiteConfig(AppConfig):
    name = "triage.site"
    label = "triage_site"

    def ready(self) -> None:
        from triage.models.text_index import ensure_index

        post_migrate.connect(ensure_index, sender=apps.get_app_config("triage"))
