"""Merging and splitting signatures. Callers check permissions."""

from collections import Counter
from copy import copy
from datetime import timedelta

from triage.derive.labels.grouping import Grouping
from triage.derive.labels.resources import resource_of
from triage.lib.errors import BadInput
from triage.models import Assignment, Dimension, Failure, Merge, Message, Project, Signature, Snooze, Split
from triage.models.bulk import in_batches, update_rows
from triage.models.locks import require_lock
from triage.teaching.relabelling import User, relabel, relabel_family

SAMPLED_FAILURES = 500


def merge(signature: Signature, target: Signature, user: User = None) -> Merge:
    """Counts a signature's past and future failures as the target's. Raises BadInput."""
    project = signature.project
    with project.locked():
        signature, target = signature.current(), target.current()
        if target.project_id != project.pk or signature == target:
            raise BadInput("Choose another signature of this project to merge into.")
        relabel_family(signature)
        made = Merge.objects.create(project=project, signature=signature, target=target, created_by=user)
        settle_merges(project)
        return made


def split(signature: Signature, by: str, user: User = None) -> Split:
    """Gives each suite or resource a signature of its own, now and in future. Raises BadInput."""
    project = signature.project
    with project.locked():
        signature = signature.current()
        if by not in dimensions_left(signature):
            raise BadInput("This signature cannot be split that way. It may be split already.")
        made = Split.objects.create(project=project, signature=signature, by=by, created_by=user)
        settle_merges(project)
        _copy_decisions_to_parts(signature, by)
        relabel_family(signature)
        return made


def shares_of(signature: Signature) -> dict[str, Counter[str]]:
    """Counts its latest failures by suite and by resource, to preview a split."""
    latest = signature.failures.listed().order_by("-night", "-pk")[:SAMPLED_FAILURES]
    rows = list(latest.values_list("suite", "message"))
    texts = Message.objects.filter(pk__in={message_id for _, message_id in rows})
    resources = {message.pk: resource_of(message) for message in texts.iterator(chunk_size=50)}
    return {
        Dimension.SUITE: Counter(suite for suite, _ in rows),
        Dimension.RESOURCE: Counter(resources[message_id] for _, message_id in rows),
    }


def _copy_decisions_to_parts(whole: Signature, by: str) -> None:
    """Existing parts get the assignee, and the snooze scaled to their share. Later parts get neither."""
    decisions = [found for model in (Snooze, Assignment) if (found := model.objects.about([whole.pk]).last())]
    if not decisions:
        return
    grouping, shares = Grouping(whole.project), shares_of(whole)[by]
    for name in filter(None, shares):
        for decision in map(copy, decisions):
            decision.pk, decision.signature_id = None, grouping.part(whole.pk, by, name)
            decision.created_at -= timedelta.resolution  # so the original wins if the split is undone
            if isinstance(decision, Snooze):
                decision.failures_a_night *= shares[name] / shares.total()
            type(decision).objects.bulk_create([decision], ignore_conflicts=True)


def dimensions_left(signature: Signature) -> list[str]:
    if Split.objects.live().filter(signature=signature).exists():
        return []
    used = set()
    part: Signature | None = signature
    while part and part.part_by:
        used.add(part.part_by)
        part = part.split_from
    return [by for by in Dimension.values if by not in used]


def settle_merges(project: Project) -> None:
    """Works out every `merged_into` from replacements, merges and splits."""
    require_lock(project.pk)
    signatures = list(project.signatures.defer("title", "part_name").order_by("pk"))
    targets: dict[int, int] = {}

    def root(pk: int) -> int:
        while pk in targets:
            pk = targets[pk]
        return pk

    def join(pk: int, other: int) -> None:
        if root(pk) != root(other):
            targets[root(pk)] = root(other)

    for each in signatures:
        if each.replaced_by_id:
            join(each.pk, each.replaced_by_id)
    for made in Merge.objects.live().filter(project=project).order_by("pk"):
        join(made.signature_id, made.target_id)
    splits = set(Split.objects.live().filter(project=project).values_list("signature", "by"))
    # If a split was undone, or its signature was merged away, each part merges back with its tickets.
    for each in signatures:
        whole = each.split_from_id
        holds = whole not in targets and (whole, each.part_by) in splits
        if whole and each.part_by and not holds and each.pk not in targets:
            join(each.pk, whole)

    wanted = {pk: root(pk) for pk in targets}
    changed = [each.pk for each in signatures if each.merged_into_id != wanted.get(each.pk)]
    update_rows(Signature, ["merged_into_id"], [(wanted.get(pk), pk) for pk in changed])
    for ids in in_batches(changed):
        relabel(project, Failure.objects.filter(signature__in=ids))
