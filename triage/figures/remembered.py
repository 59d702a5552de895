"""Keeps a costly reading of a project's results, in this process, until anything writes to the project."""

from collections.abc import Callable
from hashlib import blake2b
from typing import TypeVar

from django.core.cache import cache

from triage.models import Project
from triage.models.locks import holds_lock

Value = TypeVar("Value")


def remembered(project: Project, name: object, read: Callable[[], Value]) -> Value:
    """`read` must depend only on `name` and on what is written under the project's lock."""
    edition = Project.objects.values_list("edition", flat=True).get(pk=project.pk)
    # After a write since `project` was loaded, the caller's inputs may be older than this edition.
    if edition is None or edition != project.edition or holds_lock(project.pk):
        return read()
    key = blake2b(repr((edition, project.latest_night, name)).encode(), digest_size=16).hexdigest()
    if (value := cache.get(key)) is None:
        cache.set(key, value := read())
    return value
