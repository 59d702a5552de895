"""Hands signatures on when a later classifier gives their messages other keys.

A signature keeps its row, and so every decision about it, under the key that most of its failures get. Its
old key stays behind as a merged signature, so that addresses and scripts keep working.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import Count

from triage.derive.labels.grouping import derived_key, part_title
from triage.models import Assignment, Correction, Message, Move, Project, Signature, Snooze
from triage.models.bulk import update_rows
from triage.models.locks import require_lock
from triage.teaching.merging import settle_merges
from triage.teaching.relabelling import relabel_family


class Rekeyed(NamedTuple):
    message_id: int
    old_key: str
    new_key: str
    title: str


class SignatureUpgrade:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._sizes: Counter[str] = Counter()  # failures, by their messages' present key
        self._weights: dict[int, int] = {}
        counts = project.failures.values_list("message", "message__signature_key").annotate(Count("pk"))
        for message_id, key, count in counts:
            self._weights[message_id] = count
            self._sizes[key] += count

    def size(self, key: str) -> int:
        return self._sizes[key]

    def hand_on(self, messages: Iterable[Rekeyed]) -> None:
        """Gives messages their new keys. Pass all of an old key's together."""
        require_lock(self._project.pk)
        heirs: dict[str, dict[str, list[Rekeyed]]] = defaultdict(lambda: defaultdict(list))
        for message in messages:
            if message.new_key != message.old_key:
                heirs[message.old_key][message.new_key].append(message)
        for old_key in sorted(heirs, key=lambda key: (-self._sizes[key], key)):
            self._regroup(old_key, heirs[old_key])
        if heirs:
            settle_merges(self._project)

    def _regroup(self, old_key: str, heirs: dict[str, list[Rekeyed]]) -> None:
        shares = {key: sum(self._weights.get(each.message_id, 0) for each in heirs[key]) for key in heirs}
        self._sizes[old_key] -= sum(shares.values())
        signature = self._holder(old_key)
        largest_first = sorted(heirs, key=lambda key: (-shares[key], key))
        # Where some of its failures keep the old key, the signature stays with those.
        main = largest_first[0] if self._sizes[old_key] <= 0 else None
        for key in largest_first:
            if signature and key == main:
                self._succeed(signature, heirs[key], shares[key])
            elif signature and shares[key]:
                self._divide(signature, heirs[key])
            self._sizes[key] += shares[key]
            update_rows(Message, ["signature_key"], [(key, each.message_id) for each in heirs[key]])

    def _succeed(self, signature: Signature, messages: list[Rekeyed], size: int) -> None:
        _, old_key, key, title = messages[0]
        holder = self._holder(key)
        if holder and self._sizes[key] > size:
            _remember(signature, [each.message_id for each in messages])
            _set(holder, replaced_by=None)
            _set(signature, replaced_by=holder)
            return
        if holder:
            relabel_family(holder.current())
            _remember(holder, self._project.messages.filter(signature_key=key).values_list("pk", flat=True))
            _set(holder, key="")  # the two swap keys, which are unique
        _set(signature, key=key, replaced_by=None)
        if holder:
            _set(holder, key=old_key, replaced_by=signature)
        else:
            _beside(signature, key=old_key, replaced_by=signature)
        _retitle(signature, title)

    def _divide(self, signature: Signature, messages: list[Rekeyed]) -> None:
        _, _, key, title = messages[0]
        if holder := self._holder(key):
            # A few strays must not relabel the group that they join, so they keep their corrections alone.
            _remember(signature, [each.message_id for each in messages])
            _set(holder, replaced_by=None)
            bridge = derived_key(signature, key)  # it carries the tickets across
            if holder != signature and not self._holder(bridge):
                _beside(signature, key=bridge, split_from=signature, replaced_by=holder)
            return
        _copy_decisions(signature, _beside(signature, key=key, title=title, split_from=signature))

    def _holder(self, key: str) -> Signature | None:
        return self._project.signatures.filter(key=key).first()


def _copy_decisions(signature: Signature, heir: Signature) -> None:
    """Tickets need no copy, as they follow `split_from`."""
    subject = signature.merged_into_id or signature.pk
    for decision in (
        *Correction.objects.live().filter(signature__in=[signature.pk, subject], ci_id="").order_by("pk"),
        Snooze.objects.about([subject]).last(),
        Assignment.objects.about([subject]).last(),
    ):
        if decision:
            decision.pk, decision.signature = None, heir
            decision.save()


def _remember(signature: Signature, message_ids: Iterable[int]) -> None:
    former = {signature.pk, signature.merged_into_id or signature.pk}
    Move.objects.bulk_create(Move(message_id=pk, signature_id=each) for pk in message_ids for each in former)


def _beside(signature: Signature, **fields: object) -> Signature:
    same = {name: getattr(signature, name) for name in ("project_id", "title", "category", "cause")}
    return Signature.objects.create(**same | fields)


def _set(signature: Signature, **fields: object) -> None:
    for name, value in fields.items():
        setattr(signature, name, value)
    signature.save(update_fields=list(fields))


def _retitle(signature: Signature, title: str) -> None:
    _set(signature, title=title)
    for part in signature.parts.exclude(part_by=""):
        _retitle(part, part_title(title, part.part_name))
