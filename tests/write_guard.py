"""Fails any test in which code outside `triage.record` writes to what CI reported.

A test may write to these tables itself. So may migrations, a restore, the deletion of a whole project,
and the discarding of rows that were never published.
"""

import re
import sys
from traceback import walk_stack

import pytest
from django.db import connection
from django.db.backends.signals import connection_created

from triage.models import Project

WRITE = re.compile(
    r'\s*(?P<verb>INSERT|UPDATE|DELETE)(?: OR \w+)?(?: INTO| FROM)? "?'
    r"triage_(?P<table>run|delivery|result|attempt|runfailure|test|message)\b",
    re.IGNORECASE,
)
MESSAGE_TEXT = re.compile(r'\b(text|digest|log_dropped)"? =')  # a message's other columns are derived
ALLOWED = ("triage.record.", "triage.models.staged.", "triage.data.restore.", "django.db.migrations.")
HELPERS = "triage.models.bulk."  # their caller is the one that writes


def guard(execute, sql, params, many, context):
    if (write := WRITE.match(sql)) and not _is_derived(write, sql):
        frames = [frame for frame, _ in walk_stack(sys._getframe())]
        modules = [f"{frame.f_globals.get('__name__')}." for frame in frames]
        ours = [name for name in modules if name.startswith(("triage.", "ingest.")) and name != HELPERS]
        if ours and not any(name.startswith(ALLOWED) for name in modules) and not _is_cascade(frames, write):
            pytest.fail(f"{ours[0]} writes to what CI reported. Move that into triage.record: {sql[:200]}")
    return execute(sql, params, many, context)


def _is_derived(write, sql):
    changes = sql.partition(" WHERE ")[0]
    return (write["verb"], write["table"]) == ("UPDATE", "message") and not MESSAGE_TEXT.search(changes)


def _is_cascade(frames, write):
    """Deleting a project takes its rows along, and deleting a user empties `Test.merged_by`."""
    return any(
        Project in frame.f_locals["self"].data or write["verb"] == "UPDATE"
        for frame in frames
        if frame.f_code.co_qualname == "Collector.delete"
    )


def _install(connection, **_):
    if guard not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, guard)


@pytest.fixture(autouse=True, scope="session")
def only_record_writes():
    _install(connection)
    connection_created.connect(_install)  # a live server's threads have connections of their own
