"""Updates signatures when a newer classifier gives their messages other keys.

A signature takes the key that most of its failures get, and so keeps its row and every decision about it.
Its old key becomes a signature that is merged into it, so that addresses and scripts keep working.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from django.db.models import Count

from triage.data.carried_decisions import (
    accept_suites,
    bridge,
    copy_snooze_and_assignee,
    copy_to_part,
    create_like,
)
from triage.derive.labels.grouping import part_title
from triage.figures.signature_trends import trend_of
from triage.figures.window import Window, load_window
from triage.models import Message, Move, Project, Signature
from triage.models.bulk import in_batches, update_rows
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
        self.joined_keys: set[str] = set()  # of the signatures that were joined by another's failures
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
        if signature and (len(groups) > 1 or not main):
            _set(signature, divided_on=None if self._is_news(signature) else self._project.latest_night)
        if main and not self._with_key(main):  # so that an outage keeps its id
            self._project.outages.filter(key=old_key).update(key=main)
        for key in largest_first:
            self._join(signature, groups[key], whole=key == main)
            if signature and key == main:
                self._change_key(signature, groups[key], shares[key])
            elif signature and shares[key]:
                self._split_off(signature, groups[key], shares[key])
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
            create_like(signature, key=old_key, replaced_by=signature)
        _retitle(signature, title)

    def _split_off(self, signature: Signature, messages: list[Rekeyed], size: int) -> None:
        _, _, key, title = messages[0]
        if existing := self._with_key(key):
            # These messages keep their corrections, but must not relabel the signature that they join.
            _note_moves(signature, [each.message_id for each in messages])
            _set(existing, replaced_by=None)
            passing_on = bridge(signature, existing)
            if passing_on and size >= self._sizes[key]:  # a few must not get many others snoozed
                copy_snooze_and_assignee(signature, passing_on)
            return
        part = create_like(
            signature, key=key, title=title, split_from=signature, divided_on=signature.divided_on
        )
        copy_to_part(signature, part)

    def _join(self, signature: Signature | None, messages: list[Rekeyed], whole: bool) -> None:
        key = messages[0].new_key
        if not (existing := self._with_key(key)):
            return
        self.joined_keys.add(key)
        suites = self._project.failures.order_by().values_list("suite", flat=True).distinct()
        for ids in in_batches(each.message_id for each in messages):
            accept_suites(existing, suites.filter(message__in=ids))
        if signature and whole:
            accept_suites(signature, suites.filter(message__signature_key=key))

    def _is_news(self, signature: Signature) -> bool:
        counted = signature.current()
        trend = trend_of(self._window, counted.pk, counted.first_seen)
        return trend.is_young or bool(trend.rise or trend.nights_away([]))

    @cached_property
    def _window(self) -> Window:
        return load_window(self._project)

    def _with_key(self, key: str) -> Signature | None:
        return self._project.signatures.filter(key=key).first()


def _note_moves(signature: Signature, message_ids: Iterable[int]) -> None:
    former = {signature.pk, signature.merged_into_id or signature.pk}
    Move.objects.bulk_create(Move(message_id=pk, signature_id=each) for pk in message_ids for each in former)


def _set(signature: Signature, **fields: object) -> None:
    for name, value in fields.items():
        setattr(signature, name, value)
    signature.save(update_fields=list(fields))


def _retitle(signature: Signature, title: str) -> None:
    _set(signature, title=title)
    for part in signature.parts.exclude(part_by=""):
        _retitle(part, part_title(title, part.part_name))
