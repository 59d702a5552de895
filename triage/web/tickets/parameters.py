"""Objects that a request names by id."""

from collections.abc import Sequence
from typing import TypeVar

from django.db.models import Model, QuerySet
from django.http import Http404

Row = TypeVar("Row", bound=Model)


def ids_in(values: Sequence[str]) -> set[int]:
    if not all(value.isascii() and value.isdigit() and len(value) < 19 for value in values if value):
        raise Http404
    return {int(value) for value in values if value}


def all_or_404(rows: QuerySet[Row], values: Sequence[str]) -> list[Row]:
    ids = ids_in(values)
    found = list(rows.filter(pk__in=ids))
    if len(found) < len(ids):
        raise Http404
    return found


def optional_or_404(rows: QuerySet[Row], value: str | None) -> Row | None:
    return next(iter(all_or_404(rows, [value or ""])), None)
