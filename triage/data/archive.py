"""The backup file: gzipped JSON lines that read the same for SQLite and PostgreSQL.

The first line names the migrations that had been applied. Each later line is a batch of one table's rows.
"""

from base64 import b64encode
from collections.abc import Iterable
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

from django.db.migrations.loader import MigrationLoader
from django.db.models import Model
from django.utils.duration import duration_iso_string

from triage.lib.errors import BadInput

FORMAT = "flake-triage backup 1"


def models_after(migrations: Iterable[tuple[str, str]]) -> dict[str, type[Model]]:
    """Each table's model as of these migrations, which may be older than the present code."""
    loader = MigrationLoader(None)
    applied = sorted(migrations)
    if unknown := [".".join(each) for each in applied if each not in loader.graph.nodes]:
        raise BadInput(
            f"The data is from a later release, which has {unknown[0]}. Upgrade Flake Triage first."
        )
    models = loader.project_state(applied).apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in models if not model._meta.proxy}


def as_text(value: Any) -> str:
    """For values that JSON lacks. Their fields' `to_python` reads them back."""
    match value:
        case date() | time():
            return value.isoformat()
        case bytes() | memoryview():
            return b64encode(value).decode()
        case timedelta():
            return duration_iso_string(value)
        case UUID() | Decimal():
            return str(value)
    raise TypeError(f"A backup cannot hold a {type(value).__name__}.")
