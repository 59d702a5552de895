from django.apps import AppConfig


class AlertsConfig(AppConfig):
    name = "triage.alerts"
    verbose_name = "Alerts"
