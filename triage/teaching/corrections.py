"""Correcting a failure or a whole signature."""

from typing import Any

from triage.lib.errors import BadInput
from triage.models import Correction, Failure, Project, Signature
from triage.teaching.choices import LABEL_CHOICES, check_label
from triage.teaching.relabelling import User, relabel, relabel_family, with_parts

__all__ = ["LABEL_CHOICES", "correct"]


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

    If the same correction already decides them all, it is returned, so that one undo is enough.
    The failures change at once. The figures follow with the next `derive`; see `catch_up`.
    """
    check_label(category, cause)
    with project.locked():
        label = {"category": category, "cause": cause}
        if failure and not signature and failure.project_id == project.pk:
            scope = _identity_of(failure)
            failures = project.failures.filter(pk=failure.pk)
        elif signature and not failure and signature.project_id == project.pk:
            signature = signature.current()
            scope = {"signature": signature}
            family = [each.pk for each in with_parts(signature) if not each.merged_into_id]
            failures = Failure.objects.filter(signature__in=family)
            project.signatures.filter(pk__in=family).update(**label)
        else:
            raise BadInput("Choose either one failure or one signature of this project.")
        last = Correction.objects.live().filter(**{"ci_id": ""} | scope).order_by("created_at", "pk").last()
        same = last and (last.category, last.cause) == (category, cause)
        if last and same and not failures.exclude(rule=last.rule_id).exists():
            return last
        correction = Correction.objects.create(project=project, created_by=user, **label, **scope)
        failures.update(rule=correction.rule_id, **label)
        if signature:
            relabel_family(signature)
        else:
            relabel(project, failures)
        return correction


def _identity_of(failure: Failure) -> dict[str, Any]:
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
