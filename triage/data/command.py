from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import OperationalError

from triage.lib.errors import BadInput


class BackupCommand(BaseCommand):
    """Unlike other commands it does not migrate first, so that a backup can be made before an upgrade."""

    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> str | None:
        self.stderr.style_func = None
        try:
            return super().execute(*args, **options)
        except (BadInput, OperationalError) as error:
            raise CommandError(str(error)) from error
