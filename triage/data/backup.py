"""Writes the whole database as it stood at one moment, while the site keeps running."""

import gzip
import json
from itertools import islice
from typing import IO

from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from triage.data.archive import FORMAT, as_text, models_after
from triage.lib.errors import BadInput
from triage.lib.snapshot import snapshot

ROWS_IN_BATCH = 500
# Whoever can read a session's row can sign in with it.
LEFT_OUT = ("django_session",)


def write_backup(out: IO[bytes]) -> int:
    """Returns the number of rows."""
    count = 0
    with snapshot():
        migrations = sorted(MigrationRecorder(connection).applied_migrations())
        if not migrations:
            raise BadInput("There is no data here to back up. Check TRIAGE_HOME and DATABASE_URL.")
        models = models_after(migrations)
        with gzip.open(out, "wt", compresslevel=3, encoding="ascii") as lines:
            print(json.dumps({"format": FORMAT, "migrations": migrations}), file=lines)
            for table in sorted(models.keys() - LEFT_OUT):
                fields = [field.attname for field in models[table]._meta.concrete_fields]
                rows = models[table]._base_manager.order_by("pk").values_list(*fields).iterator(ROWS_IN_BATCH)
                while batch := list(islice(rows, ROWS_IN_BATCH)):
                    print(
                        json.dumps({"table": table, "fields": fields, "rows": batch}, default=as_text),
                        file=lines,
                    )
                    count += len(batch)
            # The gzip stream is closed properly even after an error, so this line marks a complete backup.
            print(json.dumps({"total": count}), file=lines)
    return count
