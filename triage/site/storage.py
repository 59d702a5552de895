"""Whether the data folder can still be written, and which errors mean that it cannot."""

import errno
import shutil
import sqlite3
from tempfile import TemporaryFile

from django.conf import settings

# With less, the broker's and the database's next writes may fail.
LEAST_FREE_BYTES = 16 * 1024**2
DISK_FULL = "The server's disk is full, so this could not be stored. Send it again once there is room."
_POSTGRESQL_DISK_FULL = "53100"


def trouble_with_storage() -> str | None:
    try:
        with TemporaryFile(dir=settings.TRIAGE_HOME, buffering=0) as probe:
            probe.write(b"\0")  # a quota or a read-only mount shows only in a write
    except OSError as error:
        return "full" if means_disk_full(error) else "cannot be written"
    return "full" if shutil.disk_usage(settings.TRIAGE_HOME).free < LEAST_FREE_BYTES else None


def means_disk_full(error: BaseException | None) -> bool:
    """Also if such an error led to this one, as Django wraps the database's."""
    return error is not None and (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        or getattr(error, "sqlstate", None) == _POSTGRESQL_DISK_FULL
        or means_disk_full(error.__cause__ or error.__context__)
    )
