"""Narrows a search to one resource, zone or error code."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import Q

from triage.classify.attributes import resources_named
from triage.classify.facts import region_name
from triage.derive.labels.resources import resource_of
from triage.models import Message, Project
from triage.models.bulk import id_list, in_batches
from triage.models.failures import FailureQuerySet
from triage.search.text import checked, messages_with

_SAMPLED_FAILURES, _MOST_SUGGESTIONS = 300, 30


class FactFilters(NamedTuple):
    """Each is a whole value in any letter case, or empty. A zone may also be a region."""

    resource: str = ""
    zone: str = ""
    error_code: str = ""

    def narrow(self, project: Project, failures: FailureQuerySet) -> FailureQuerySet:
        resource, zone, code = map(checked, self)
        if zone:
            in_region = Q(message__facts__region__iexact=region_name(zone))
            failures = failures.filter(Q(message__facts__zone__iexact=zone) | in_region)
        if code:
            failures = failures.filter(message__facts__error_code__iexact=code)
        if resource:
            failures = failures.filter(message__in=id_list(_about(project, resource, failures)))
        return failures


def suggestions(failures: FailureQuerySet) -> dict[str, list[str]]:
    """For each filter, the commonest values in the latest of these failures."""
    latest = list(failures.order_by("-night", "-pk").values_list("message", flat=True)[:_SAMPLED_FAILURES])
    counts: dict[str, Counter[str]] = {name: Counter() for name in FactFilters._fields}
    for message in Message.objects.filter(pk__in=latest).order_by("pk"):
        counts["resource"].update(_resources(message))
        counts["zone"].update(message.facts.get(key) for key in ("zone", "region"))
        counts["error_code"].update([message.facts.get("error_code")])
    return {
        name: [value for value, _ in tally.most_common(_MOST_SUGGESTIONS) if value]
        for name, tally in counts.items()
    }


def _about(project: Project, resource: str, failures: FailureQuerySet) -> Iterator[int]:
    named = failures.filter(message__in=id_list(messages_with(project, [resource])))
    for ids in in_batches(named.values_list("message", flat=True).distinct()):
        for message in Message.objects.filter(pk__in=ids).iterator(chunk_size=50):
            if resource.lower() in map(str.lower, _resources(message)):
                yield message.pk


def _resources(message: Message) -> list[str]:
    return resources_named(message.facts) or [resource_of(message)]
