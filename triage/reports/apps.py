from django.apps import AppConfig


class ReportsConfig(AppConfig):
    name = "triage.reports"
    verbose_name = "Reports"
