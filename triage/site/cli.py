"""The `flake-triage` command."""

import gc
import os
import signal
import sys

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

# At Python's default, a quarter of an import goes on looking for cycles among rows that have none.
ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000


def main() -> None:
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start a thread a core, and use none
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "triage.site.settings")
    try:
        settings.INSTALLED_APPS  # noqa: B018 (Django would hide a bad setting behind “Unknown command”)
        execute_from_command_line()
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os._exit(128 + signal.SIGPIPE)  # a usual exit would flush again, and close a half-read query
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except ImproperlyConfigured as error:
        sys.exit(f"Bad setting: {error}")
    gc.freeze()  # spares a last collection on the way out
