from django.apps import AppConfig


class TicketsConfig(AppConfig):
    name = "triage.tickets"
    verbose_name = "Tickets"

    def ready(self) -> None:
        from triage.derive import derived
        from triage.tickets.fixes import refresh_after_derive

        derived.connect(refresh_after_derive)
