"""Snoozes, assignees and notes. Callers check permissions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from triage.figures.signature_trends import trend_of
from triage.figures.window import load_window
from triage.lib.errors import BadInput
from triage.models import Assignment, Note, Project, Signature, Snooze

SNOOZE_CHOICES = [(0, "Until it gets worse"), (7, "For a week"), (30, "For a month")]


@dataclass(slots=True)
class Decisions:
    snooze: Snooze | None = None
    assignment: Assignment | None = None
    notes: list[Note] = field(default_factory=list)  # oldest first


def decisions_of(project: Project, signature_ids: Sequence[int]) -> dict[int, Decisions]:
    """Where merged signatures disagree, the latest decision holds. Snoozes that ran out are left out."""
    found: dict[int, Decisions] = defaultdict(Decisions)
    for snooze in Snooze.objects.about(signature_ids).select_related("created_by"):
        ran_out = snooze.until and project.latest_night and snooze.until <= project.latest_night
        found[snooze.subject].snooze = None if ran_out else snooze
    for assignment in Assignment.objects.about(signature_ids).select_related("created_by", "user"):
        found[assignment.subject].assignment = assignment
    for note in Note.objects.about(signature_ids).select_related("created_by"):
        found[note.subject].notes.append(note)
    return found


def snooze(project: Project, signatures: Sequence[Signature], days: int, by: User | None) -> None:
    """With 0 `days` it has no end. Either way it gives way when the signature gets worse."""
    if project.latest_night is None:
        raise BadInput("There are no results to snooze yet.")
    window = load_window(project)
    start = max(project.latest_night, project.night_of(timezone.now()))
    snoozes = []
    for pk in _subjects(signatures):
        level = trend_of(window, pk).level
        snoozes.append(
            Snooze(
                signature_id=pk,
                until=start + timedelta(days) if days else None,
                night=project.latest_night,
                failures_a_night=level.failures_a_night,
                dispersion=level.dispersion,
                created_by=by,
            )
        )
    with transaction.atomic():
        # A merged signature's own snooze stays, in case the merge is undone.
        Snooze.objects.filter(signature__in=_subjects(signatures)).delete()
        Snooze.objects.bulk_create(snoozes, ignore_conflicts=True)


def end_snooze(signatures: Sequence[Signature]) -> None:
    Snooze.objects.about(_subjects(signatures)).delete()


def assign(signatures: Sequence[Signature], user: User | None, by: User | None) -> None:
    subjects = _subjects(signatures)
    with transaction.atomic():
        (
            Assignment.objects.filter(signature__in=subjects) if user else Assignment.objects.about(subjects)
        ).delete()
        if user:
            assignments = [Assignment(signature_id=pk, user=user, created_by=by) for pk in subjects]
            Assignment.objects.bulk_create(assignments, ignore_conflicts=True)


def add_note(signatures: Sequence[Signature], text: str, by: User | None) -> None:
    Note.objects.bulk_create(Note(signature_id=pk, text=text, created_by=by) for pk in _subjects(signatures))


def _subjects(signatures: Sequence[Signature]) -> list[int]:
    return sorted({signature.merged_into_id or signature.pk for signature in signatures})
