"""Drops the series, tests, variants and messages that nothing uses any more.

A row stays while any other points at it, so no decision is lost, and each applies again if the results
come back. A model may name, in `DISPOSABLE`, those of its rows that are no reason to keep anything.
"""

from collections.abc import Iterable
from typing import Any

from django.db.models import DO_NOTHING, ManyToOneRel, Q, QuerySet

from triage.models import Attempt, Project, Result, RunFailure, SeriesMonth, SeriesMonthCategory
from triage.models.bulk import id_list
from triage.models.locks import require_lock


def drop_unused_series(project: Project, ids: Iterable[int]) -> set[int]:
    """Returns the ids of the tests that lost a series."""
    require_lock(project.pk)
    tests = dict(project.series.filter(pk__in=id_list(ids)).without_results().values_list("pk", "test"))
    for figure in (SeriesMonth, SeriesMonthCategory):  # pages are read before the next derive
        figure.objects.filter(series__in=id_list(tests)).delete()
    project.series.filter(pk__in=id_list(tests)).delete()
    return set(tests.values())


def drop_unused_tests(project: Project, ids: Iterable[int]) -> tuple[int, int]:
    """How many went, and how many have no results but stay. A suite is only its tests' name for it."""
    require_lock(project.pk)
    emptied = project.tests.filter(pk__in=id_list(ids), series=None, merged_into=None)
    count = emptied.count()
    dropped = _drop_unreferenced(emptied)
    return dropped, count - dropped


def drop_unused_variants(project: Project, ids: Iterable[int]) -> None:
    """A variant's stale nights keep it, as they tell `derive` what to recount. So `derive` calls this."""
    require_lock(project.pk)
    if emptied := list(
        project.variants.filter(pk__in=id_list(ids), nights=None).values_list("pk", flat=True)
    ):
        _drop_unreferenced(project.variants.filter(pk__in=emptied))


def drop_unused_messages(project: Project, ids: Iterable[int]) -> None:
    require_lock(project.pk)
    unused = set(ids)
    # Failures are indexed by message, and usually spare the search through every result.
    users: list[QuerySet[Any]] = [project.failures.all()]
    users += [model.objects.filter(run__project=project) for model in (RunFailure, Attempt, Result)]
    for rows in users:
        if unused:
            used = rows.filter(message__in=id_list(unused)).order_by().values_list("message", flat=True)
            unused -= set(used.distinct())
    _drop_unreferenced(project.messages.filter(pk__in=id_list(unused)))


def _drop_unreferenced(rows: QuerySet[Any]) -> int:
    """Unchecked keys are not followed: they are results and figures, which the caller has ruled out."""
    unused = set(rows.values_list("pk", flat=True))
    for relation in rows.model._meta.get_fields(include_hidden=True):
        if unused and isinstance(relation, ManyToOneRel) and relation.on_delete is not DO_NOTHING:
            model, name = relation.field.model, relation.field.name
            users = model._base_manager.filter(**{f"{name}__in": id_list(unused)})
            users = users.exclude(getattr(model, "DISPOSABLE", Q()))
            unused -= set(users.order_by().values_list(name, flat=True).distinct())
    rows.model._base_manager.filter(pk__in=id_list(unused)).only("pk").delete()
    return len(unused)
