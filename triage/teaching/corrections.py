"""Correcting a failure or a whole signature, and taking that back."""

from typing import Any

from django.db import transaction

from triage.errors import BadInput
from triage.models import Correction, Failure, Project, Signature
from triage.teaching.choices import LABEL_CHOICES, check_label
from triage.teaching.relabelling import User, mark_undone, relabel

__all__ = ["LABEL_CHOICES", "correct", "undo_correction"]


@transaction.atomic
def correct(
    project: Project,
    *,
    category: str,
    cause: str,
    signature: Signature | None = None,
    failure: Failure | None = None,
    user: User = None,
) -> Correction:
    """Labels one failure, or a signature's past and future ones. Raises BadInput.

    The failures change at once. The figures follow with the next `derive`; see `catch_up`.
    """
    check_label(category, cause)
    project.lock()
    label = {"category": category, "cause": cause}
    if failure and not signature and failure.project_id == project.pk:
        scope = _naming(failure)
        failures = project.failures.filter(pk=failure.pk)
    elif signature and not failure and signature.project_id == project.pk:
        signature.refresh_from_db()
        whole = signature.merged_into or signature
        scope = {"signature": whole}
        family = [each.pk for each in with_parts(whole)]
        failures = Failure.objects.filter(signature__in=family)
        project.signatures.filter(pk__in=family).update(**label)
    else:
        raise BadInput("Choose either one failure or one signature of this project.")
    correction = Correction.objects.create(project=project, created_by=user, **label, **scope)
    failures.update(rule=correction.rule_id, **label)
    relabel(project, failures)
    if signature:
        relabel(project, Failure.objects.filter(signature__in=_merged_away(family)))
    return correction


@transaction.atomic
def undo_correction(correction: Correction, user: User = None) -> None:
    project = correction.project
    project.lock()
    mark_undone(correction, user)
    relabel(project, project.failures.filter(rule=correction.rule_id))


def with_parts(signature: Signature) -> list[Signature]:
    """The signature, and those that an admin split off it and that still stand alone."""
    parts = signature.parts.exclude(part_by="").filter(merged_into=None)
    return [signature, *(each for part in parts for each in with_parts(part))]


def _merged_away(family: list[int]) -> list[int]:
    """Where the parts that were merged into other signatures went. Their share of those is corrected too."""
    parts = Signature.objects.filter(split_from__in=family).exclude(part_by="").exclude(merged_into=None)
    return list(parts.values_list("merged_into", flat=True))


def _naming(failure: Failure) -> dict[str, Any]:
    run = failure.run
    return {
        "signature_id": failure.signature_id,
        "variant_id": run.variant_id,
        "origin": run.origin,
        "ci_id": run.ci_id,
        "build_key": run.build_key,
        "suite": failure.suite,
        "test_id": failure.result.test_id if failure.result else None,
        "message_id": failure.message_id,
    }
