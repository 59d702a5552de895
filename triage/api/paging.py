"""Filtering and paging, for every route that lists rows."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest

from triage.api.schemas import Paging


def given(**conditions: Any) -> dict[str, Any]:
    return {lookup: value for lookup, value in conditions.items() if value}


def page_of(
    request: HttpRequest,
    paging: Paging,
    found: QuerySet[Any] | Sequence[Any],
    rows: Callable[[Any], Iterable[Any]],
) -> dict[str, Any]:
    count = found.count() if isinstance(found, QuerySet) else len(found)
    end = paging.offset + paging.limit
    following = request.GET.copy()
    following["offset"] = str(end)
    return {
        "count": count,
        "next": request.build_absolute_uri(f"?{following.urlencode()}") if end < count else None,
        "items": list(rows(found[paging.offset : end])),
    }
