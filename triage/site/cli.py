"""The `flake-triage` command."""

import os
import sys

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "triage.site.settings")
    try:
        settings.INSTALLED_APPS  # noqa: B018 (Django would hide a bad setting behind “Unknown command”)
        execute_from_command_line()
    except ImproperlyConfigured as error:
        sys.exit(f"Bad setting: {error}")
