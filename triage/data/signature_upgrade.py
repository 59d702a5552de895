"""Updates signatures when a newer classifier gives their messages other keys.

A signature takes the key that most of its failures get, and so keeps its row and every decision about it.
Its old key becomes a signature that is merged into it, so that addresses and scripts keep working.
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

    def rekey(self, messages: Iterable[Rekeyed]) -> None:
        """Gives messages their new keys. Pass all the messages of an old key in one call."""
        require_lock(self._project.pk)
        changed: dict[str, dict[str, list[Rekeyed]]] = defaultdict(lambda: defaultdict(list))
        for message in messages:
            if message.new_key != message.old_key:
                changed[message.old_key][message.new_key].append(message)
        for old_key in sorted(changed, key=lambda key: (-self._sizes[key], key)):
            self._regroup(old_key, changed[old_key])
        if changed:
            settle_merges(self._project)

    def _regroup(self, old_key: str, groups: dict[str, list[Rekeyed]]) -> None:
        shares = {key: sum(self._weights.get(each.message_id, 0) for each in groups[key]) for key in groups}
        self._sizes[old_key] -= sum(shares.values())
        signature = self._with_key(old_key)
        largest_first = sorted(groups, key=lambda key: (-shares[key], key))
        # If some failures keep the old key, so does the signature.
        main = largest_first[0] if self._sizes[old_key] <= 0 else None
        for key in largest_first:
            if signature and key == main:
                self._change_key(signature, groups[key], shares[key])
            elif signature and shares[key]:
                self._split_off(signature, groups[key])
            self._sizes[key] += shares[key]
            update_rows(Message, ["signature_key"], [(key, each.message_id) for each in groups[key]])

    def _change_key(self, signature: Signature, messages: list[Rekeyed], size: int) -> None:
        _, old_key, key, title = messages[0]
        existing = self._with_key(key)
        if existing and self._sizes[key] > size:
            _note_moves(signature, [each.message_id for each in messages])
            _set(existing, replaced_by=None)
            _set(signature, replaced_by=existing)
            return
        if existing:
            relabel_family(existing.current())
            _note_moves(
                existing, self._project.messages.filter(signature_key=key).values_list("pk", flat=True)
            )
            _set(existing, key="")  # the two swap keys, which are unique
        _set(signature, key=key, replaced_by=None)
        if existing:
            _set(existing, key=old_key, replaced_by=signature)
        else:
            _create_like(signature, key=old_key, replaced_by=signature)
        _retitle(signature, title)

    def _split_off(self, signature: Signature, messages: list[Rekeyed]) -> None:
        _, _, key, title = messages[0]
        if existing := self._with_key(key):
            # These messages keep their corrections, but must not relabel the signature that they join.
            _note_moves(signature, [each.message_id for each in messages])
            _set(existing, replaced_by=None)
            bridge = derived_key(signature, key)  # an empty part that passes the tickets on
            if existing != signature and not self._with_key(bridge):
                _create_like(signature, key=bridge, split_from=signature, replaced_by=existing)
            return
        _copy_decisions(signature, _create_like(signature, key=key, title=title, split_from=signature))

    def _with_key(self, key: str) -> Signature | None:
        return self._project.signatures.filter(key=key).first()


def _copy_decisions(signature: Signature, part: Signature) -> None:
    """Tickets need no copy, as they follow `split_from`."""
    subject = signature.merged_into_id or signature.pk
    for decision in (
        *Correction.objects.live().filter(signature__in=[signature.pk, subject], ci_id="").order_by("pk"),
        Snooze.objects.about([subject]).last(),
        Assignment.objects.about([subject]).last(),
    ):
        if decision:
            decision.pk, decision.signature = None, part
            decision.save()


def _note_moves(signature: Signature, message_ids: Iterable[int]) -> None:
    former = {signature.pk, signature.merged_into_id or signature.pk}
    Move.objects.bulk_create(Move(message_id=pk, signature_id=each) for pk in message_ids for each in former)


def _create_like(signature: Signature, **fields: object) -> Signature:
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
