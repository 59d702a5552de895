"""Loads a backup into the schema that it was made with, and then migrates to the present one."""

import gzip
import json
import zlib
from collections.abc import Iterator, Mapping
from typing import IO, Any

from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Field, Model

from triage.data.archive import FORMAT, models_after
from triage.lib.errors import BadInput
from triage.models import StagedRows
from triage.models.bulk import insert_rows
from triage.models.text_index import INDEX

# A site that has only been started has rows in these.
BOOKKEEPING = ("django_migrations", "django_content_type", "auth_permission", "django_session")


def restore_backup(source: IO[bytes]) -> int:
    """Returns the number of rows. All of them are stored, or none."""
    entries = _entries(source)
    header = next(entries, {})
    if header.get("format") != FORMAT:
        raise BadInput("This is not a file that `backup` wrote.")
    migrations = [(app, name) for app, name in header["migrations"]]
    models = models_after(migrations)
    _require_empty()
    _recreate_tables(migrations)
    try:
        with transaction.atomic(), connection.wrap_database_errors:
            return _load(entries, models)
    except (DataError, IntegrityError) as error:
        raise BadInput(f"The database refuses the backup, so nothing was restored: {error}") from error
    finally:
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
        StagedRows.objects.discard()  # of an import that was under way, which PostgreSQL would not hide


def _entries(source: IO[bytes]) -> Iterator[dict[str, Any]]:
    try:
        with gzip.open(source) as lines:
            for line in lines:
                entry = json.loads(line)
                yield entry if isinstance(entry, dict) else {}
    except (EOFError, zlib.error, gzip.BadGzipFile, ValueError) as error:
        raise BadInput(f"This is not a whole file that `backup` wrote ({error}).") from error


def _require_empty() -> None:
    with connection.cursor() as cursor:
        tables = [name for name in connection.introspection.table_names() if not name.startswith(INDEX)]
        for table in sorted(set(tables) - set(BOOKKEEPING)):
            cursor.execute(f"SELECT 1 FROM {connection.ops.quote_name(table)} LIMIT 1")
            if cursor.fetchone():
                raise BadInput(
                    f"The database is not empty: {table} has rows. "
                    "Point TRIAGE_HOME or DATABASE_URL at a new one."
                )


def _recreate_tables(migrations: list[tuple[str, str]]) -> None:
    recorder = MigrationRecorder(connection)
    if recorder.has_table():
        ours = list(models_after(recorder.applied_migrations()))
        with connection.schema_editor() as editor:
            for table in ours:
                editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})
            recorder.flush()
    executor = MigrationExecutor(connection)
    # Only the latest migrations are targets, because naming an earlier one would migrate backwards.
    passed = {parent.key for each in migrations for parent in executor.loader.graph.node_map[each].parents}
    executor.migrate([each for each in migrations if each not in passed])


def _load(entries: Iterator[dict[str, Any]], models: Mapping[str, type[Model]]) -> int:
    count, total = 0, None
    for entry in entries:
        if entry.get("table") in models:
            _insert(models[entry["table"]], entry["fields"], entry["rows"])
            count += len(entry["rows"])
        else:
            total = entry.get("total")
    if count != total:
        raise BadInput("The backup is cut short, so nothing was restored.")
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)
    return count


def _insert(model: type[Model], names: list[str], rows: list[list[Any]]) -> None:
    by_name = {field.attname: field for field in model._meta.concrete_fields}
    fields = [by_name[name] for name in names]
    for place, field in enumerate(fields):
        if not _is_plain(field):
            for row in rows:
                row[place] = field.get_db_prep_save(field.to_python(row[place]), connection)
    insert_rows(model, [str(field.column) for field in fields], rows)


def _is_plain(field: Field) -> bool:
    """Numbers and text need no conversion from JSON, and skipping it saves most of the time."""
    kind = field.get_internal_type()
    return kind.endswith(
        ("IntegerField", "AutoField", "TextField", "FloatField", "BooleanField", "ForeignKey")
    )
