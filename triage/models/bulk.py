"""Reading and writing many rows without building a model instance for each."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, groupby
from math import isqrt
from typing import Any, TypeVar

from django.db import connection, models
from django.db.models.expressions import RawSQL
from django.db.models.functions import Cast

Item = TypeVar("Item")

# SQLite limits the parameters of one statement.
IN_LIST_SIZE = 900
# Dates are read as text, because parsing one for each of many thousand rows is most of a query's time.
DAY = Cast("night", models.CharField())


def in_batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    """Lists that are short enough for an `__in` filter."""
    every = list(items)
    return (every[start : start + IN_LIST_SIZE] for start in range(0, len(every), IN_LIST_SIZE))


def plain_list(batch: Sequence[int | str]) -> RawSQL:
    """For an `__in` filter. It skips Django's preparation of each value, which is slower than the query."""
    return RawSQL(", ".join(["%s"] * len(batch)), batch)


def id_list(ids: Iterable[int]) -> RawSQL:
    """For an `__in` filter on any number of ids. They go into the SQL itself, so no limit applies."""
    return RawSQL(", ".join(f"{pk:d}" for pk in ids) or "0", [])


def insert_rows(model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Several times faster than `bulk_create`. It applies no defaults, and takes only plain values."""
    rows = list(rows)  # they may come from a query, and the connection does one thing at a time
    if not rows:
        return
    target = f"{_quoted(model._meta.db_table)} ({', '.join(map(_quoted, columns))})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
            return
        # SQLite updates the table's id counter for each statement, and Django is slow to read a long one,
        # so a statement has some rows and runs some times. OR FAIL spares SQLite a journal for each: after
        # an error, the caller's transaction undoes the rows.
        size = min(isqrt(len(rows)), IN_LIST_SIZE // len(columns))
        batches = [[*chain(*rows[start : start + size])] for start in range(0, len(rows), size)]
        for length, alike in groupby(batches, len):
            values = ", ".join([f"({', '.join(['%s'] * len(columns))})"] * (length // len(columns)))
            cursor.executemany(f"INSERT OR FAIL INTO {target} VALUES {values}", list(alike))


def insert_with_defaults(
    model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    """Like `insert_rows`, and fills the model's other columns with their defaults."""
    others = [field for field in model._meta.concrete_fields if field.column not in ("id", *columns)]
    defaults = [field.get_db_prep_save(field.get_default(), connection) for field in others]
    names = [*columns, *(str(field.column) for field in others)]
    insert_rows(model, names, ((*row, *defaults) for row in rows))


def insert_selected(
    model: type[models.Model], source: models.QuerySet[Any], by: Mapping[str, Any], totals: Mapping[str, Any]
) -> None:
    """Inserts a row for each group of `source` without leaving the database. Keys are column names."""
    # The prefix keeps the new columns' names apart from the source's own fields.
    grouped = source.order_by().values(**{f"new_{column}": value for column, value in by.items()})
    totalled = grouped.annotate(**{f"new_{column}": total for column, total in totals.items()})
    select, parameters = totalled.query.sql_with_params()
    columns = [*by, *totals]
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {_quoted(model._meta.db_table)} ({', '.join(map(_quoted, columns))}) "
            f"SELECT {', '.join(f'new_{column}' for column in columns)} FROM ({select}) AS grouped",
            parameters,
        )


def update_rows(model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Each row is the columns' values and then its id."""
    if rows := list(rows):
        changes = ", ".join(f"{_quoted(column)} = %s" for column in columns)
        with connection.cursor() as cursor:
            cursor.executemany(f"UPDATE {_quoted(model._meta.db_table)} SET {changes} WHERE id = %s", rows)


@cache
def _quoted(name: str) -> str:
    return connection.ops.quote_name(name)
