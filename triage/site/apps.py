from django.apps import AppConfig, apps
from django.contrib.admin import apps as admin_apps
from django.db.models.signals import post_migrate, pre_delete


class SiteConfig(AppConfig):
    name = "triage.site"
    label = "triage_site"
    default = True

    def ready(self) -> None:
        from triage.accounts.leaving import end_ties
        from triage.models.text_index import ensure_index

        post_migrate.connect(ensure_index, sender=apps.get_app_config("triage"))
        pre_delete.connect(end_ties, sender="triage.Membership")


class AdminConfig(admin_apps.SimpleAdminConfig):
    """urls.py loads its pages, so commands start sooner."""

    default_site = "triage.site.admin_site.Site"
