"""What ends with a membership, on whichever page it is removed."""

from typing import Any

from django.db.models import Q

from triage.models import Assignment, Invitation, Membership, Owner, Team


def end_ties(instance: Membership, **_: Any) -> None:
    project, user = instance.project_id, instance.user
    Owner.objects.filter(project=project, user=user).delete()
    Assignment.objects.filter(Q(signature__project=project) | Q(cluster__project=project), user=user).delete()
    user.teams.remove(*Team.objects.filter(project=project))
    sent_to_them = Q(email__iexact=user.email) if user.email else Q()
    Invitation.objects.filter(Q(created_by=user) | sent_to_them, project=project).delete()
