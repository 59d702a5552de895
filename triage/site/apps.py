from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "triage.site"
    label = "triage_site"
