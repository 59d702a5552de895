"""Keeps decisions in effect when a newer classifier divides or joins their signatures."""

from collections.abc import Iterable
from copy import copy
from functools import cache

from django.apps import apps
from django.db.models import Q, QuerySet

from triage.derive import derive
from triage.derive.labels.grouping import Grouping, derived_key
from triage.figures.signature_trends import trend_of
from triage.figures.window import load_window
from triage.models import Assignment, Correction, Merge, Note, Project, Signature, Snooze, Split


def copy_to_part(whole: Signature, part: Signature) -> None:
    """Tickets need no copy, as they follow `split_from`."""
    merges = list(Merge.objects.live().filter(signature=whole))
    # If the part will be merged in the same way, it shares the target's decisions without a copy.
    own_only = bool(merges or (whole.part_by and whole.merged_into_id))
    subject = whole.pk if own_only else whole.merged_into_id or whole.pk
    corrections = Correction.objects.live().filter(signature__in=[whole.pk, subject], ci_id="")
    notes = Note.objects.filter(signature=whole) if own_only else Note.objects.about([subject])
    splits = Split.objects.live().filter(signature=whole)
    _copy([*corrections.order_by("pk"), *merges, *splits, *notes], part)
    copy_snooze_and_assignee(whole, part, own_only)
    for old in whole.parts.exclude(part_by=""):  # an admin's
        new = Signature.objects.get(pk=Grouping(whole.project).part(part.pk, old.part_by, old.part_name))
        Signature.objects.filter(pk__in=[old.pk, new.pk]).update(divided_on=part.divided_on)
        new.divided_on = part.divided_on
        bridge(old, new)
        copy_to_part(old, new)


def copy_snooze_and_assignee(source: Signature, target: Signature, own_only: bool = False) -> None:
    for model in (Snooze, Assignment):
        found = model.objects.about([source.merged_into_id or source.pk])
        if latest := (found.filter(signature=source) if own_only else found).last():
            _copy([latest], target)


def bridge(source: Signature, target: Signature) -> Signature | None:
    """A new, empty part of `source` that is merged into `target`, and so passes the tickets on."""
    key = derived_key(source, target.key)
    if source == target or source.project.signatures.filter(key=key).exists():
        return None
    return create_like(source, key=key, split_from=source, replaced_by=target)


def create_like(signature: Signature, **fields: object) -> Signature:
    same = {name: getattr(signature, name) for name in ("project_id", "title", "category", "cause")}
    return Signature.objects.create(**same | fields)


def accept_suites(signature: Signature, suites: QuerySet) -> None:
    """Failures that join a signature have not spread there since it was ticketed."""
    family = {signature.pk, signature.merged_into_id, signature.split_from_id} - {None}
    related = (
        Q(signature__in=family) | Q(signature__merged_into__in=family) | Q(signature__replaced_by__in=family)
    )
    for link in apps.get_model("tickets.Link").objects.live().filter(related):  # of the layer above
        if link.suites:
            link.suites = sorted({*link.suites, *suites})
            link.save(update_fields=["suites"])


def measure_snoozes_again(project: Project, keys: Iterable[str]) -> None:
    """These signatures were joined by other failures, which must not count as getting worse."""
    keys = set(keys)
    signatures = project.signatures.values_list("key", "pk", "merged_into")
    snoozes = list(Snooze.objects.about([root or pk for key, pk, root in signatures if key in keys]))
    if snoozes:
        derive(project)
    window_until = cache(lambda night: load_window(project, night))
    for snooze in snoozes:
        trend = trend_of(window_until(snooze.night), snooze.subject)
        if trend.level.failures_a_night > snooze.failures_a_night:
            Snooze.objects.filter(pk=snooze.pk).update(
                failures_a_night=trend.level.failures_a_night,
                dispersion=max(trend.level.dispersion, snooze.dispersion),
                failures_seen=max(trend.counts[-1] or 0, snooze.failures_seen),
            )


def _copy(
    decisions: Iterable[Correction | Merge | Split | Note | Snooze | Assignment], to: Signature
) -> None:
    for decision in map(copy, decisions):
        decision.pk, decision.signature = None, to
        decision.save()
