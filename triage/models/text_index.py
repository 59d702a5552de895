"""The database's own trigram index of messages' texts: FTS5 on SQLite, and pg_trgm on PostgreSQL.

The database keeps it in step with every write. It is no migration's work, because SQLite drops a table's
triggers whenever a migration remakes the table. Without it, searches are slower and give the same results.
"""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import DatabaseError, connection, transaction

from triage.models.projects import Project

logger = logging.getLogger(__name__)

# On SQLite, the names of its tables and triggers all begin with this.
INDEX = "triage_message_search"
_MOST_TRIGRAMS = 200

_ADD = f"INSERT INTO {INDEX} (rowid, text) VALUES (new.id, new.text);"
_REMOVE = f"INSERT INTO {INDEX} ({INDEX}, rowid, text) VALUES ('delete', old.id, old.text);"
_TRIGGERS = {
    f"{INDEX}_insert": f"AFTER INSERT ON triage_message BEGIN {_ADD} END",
    f"{INDEX}_delete": f"AFTER DELETE ON triage_message BEGIN {_REMOVE} END",
    f"{INDEX}_update": "AFTER UPDATE OF text ON triage_message WHEN old.text != new.text "
    f"BEGIN {_REMOVE} {_ADD} END",
}
# Like SQLite's LIKE, this folds the case of ASCII letters only, whatever the server's locale.
_LOWERED = 'lower(text COLLATE "C")'


def ensure_index(**_: Any) -> None:
    """Builds the index unless it is whole. It runs after every `migrate`."""
    if has_index() or "triage_message" not in connection.introspection.table_names():
        return
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            (_build_on_postgresql if connection.vendor == "postgresql" else _build_on_sqlite)(cursor)
    except DatabaseError as error:
        logger.warning("Search has no index, so it reads every message. See docs/search.md. %s", error)


def has_index() -> bool:
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SELECT to_regclass(%s) IS NOT NULL", [INDEX])
            return bool(cursor.fetchone()[0])
        cursor.execute("SELECT name FROM sqlite_master WHERE name LIKE %s", [f"{INDEX}%"])
        return {name for (name,) in cursor.fetchall()} >= {INDEX, *_TRIGGERS}


def messages_holding(project: Project, pieces: Sequence[str]) -> list[int]:
    """The ids of the messages that have every piece, with ASCII letters in either case."""
    on_postgresql, indexed = connection.vendor == "postgresql", [each for each in pieces if len(each) >= 3]
    conditions = [f"{_LOWERED if on_postgresql else 'text'} LIKE %s ESCAPE '\\'"] * len(pieces)
    values: list[object] = [f"%{connection.ops.prep_for_like_query(each.lower())}%" for each in pieces]
    uses_index = bool(indexed) and has_index()
    if uses_index and not on_postgresql:
        conditions.append(f"id IN (SELECT rowid FROM {INDEX} WHERE {INDEX} MATCH %s)")
        values.append(_trigram_query(indexed))
    # The sum keeps the planner from going through all the project's messages instead.
    conditions.insert(0, "project_id + 0 = %s" if uses_index else "project_id = %s")
    with _cursor(forbid_scans=uses_index and on_postgresql) as cursor:
        cursor.execute(
            f"SELECT id FROM triage_message WHERE {' AND '.join(conditions)}", [project.pk, *values]
        )
        return [pk for (pk,) in cursor.fetchall()]


def _trigram_query(pieces: Sequence[str]) -> str:
    trigrams = dict.fromkeys(piece[start : start + 3] for piece in pieces for start in range(len(piece) - 2))
    return " ".join('"{}"'.format(each.replace('"', '""')) for each in list(trigrams)[:_MOST_TRIGRAMS])


@contextmanager
def _cursor(forbid_scans: bool) -> Iterator[Any]:
    """PostgreSQL's planner overlooks the cost of reading long texts, which lie outside their rows."""
    with connection.cursor() as cursor:
        if not forbid_scans:
            yield cursor
            return
        with transaction.atomic():
            cursor.execute("SET LOCAL enable_seqscan = off")
            yield cursor
            transaction.set_rollback(True)  # or the setting would outlast this, in a caller's transaction


def _build_on_sqlite(cursor: Any) -> None:
    # It holds neither the texts nor positions, which keeps it small and quick to write.
    cursor.execute(
        f"CREATE VIRTUAL TABLE IF NOT EXISTS {INDEX} USING fts5"
        "(text, content=triage_message, content_rowid=id, tokenize=trigram, detail=none, columnsize=0)"
    )
    for name, trigger in _TRIGGERS.items():
        cursor.execute(f"CREATE TRIGGER IF NOT EXISTS {name} {trigger}")
    cursor.execute(f"INSERT INTO {INDEX} ({INDEX}) VALUES ('rebuild')")


def _build_on_postgresql(cursor: Any) -> None:
    cursor.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")  # a database's owner may do this
    cursor.execute("SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'pg_trgm'")
    (schema,) = cursor.fetchone()
    cursor.execute(
        f"CREATE INDEX IF NOT EXISTS {INDEX} ON triage_message USING gin ({_LOWERED} {schema}.gin_trgm_ops)"
    )
