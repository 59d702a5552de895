"""Snoozes, assignees and notes, for signatures and clusters. Callers check permissions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from triage.figures.clusters import Cluster, named_clusters
from triage.figures.signature_trends import present_outages, trend_of
from triage.figures.window import load_window
from triage.lib.errors import BadInput
from triage.models import Assignment, DecidedCluster, Note, Project, Signature, Snooze

SNOOZE_CHOICES = [(0, "Until it gets worse"), (7, "For a week"), (30, "For a month")]
# The same note from the same author within this time is a form or request that was sent twice.
REPEAT_WITHIN = timedelta(minutes=10)

Subjects = Sequence[Signature | DecidedCluster]


@dataclass(slots=True)
class Decisions:
    snooze: Snooze | None = None
    assignment: Assignment | None = None
    notes: list[Note] = field(default_factory=list)  # oldest first


def decisions_of(project: Project, signature_ids: Sequence[int]) -> dict[int, Decisions]:
    """Where merged signatures disagree, the latest decision holds. Snoozes that ran out are left out."""
    return _gather(project, *(model.objects.about(signature_ids) for model in (Snooze, Assignment, Note)))


def decisions_of_clusters(project: Project, clusters: Sequence[Cluster]) -> list[Decisions]:
    """In the order given."""
    stored = _stored(project, clusters)
    found = _of_stored(project, [each.pk for each in stored if each]) if any(stored) else {}
    return [found[each.pk] if each else Decisions() for each in stored]


def decisions_on(project: Project, subject: Signature | DecidedCluster) -> Decisions:
    if isinstance(subject, DecidedCluster):
        return _of_stored(project, [subject.pk])[subject.pk]
    (pk,) = _signature_ids([subject])
    return decisions_of(project, [pk])[pk]


def to_decide_on(project: Project, clusters: Sequence[Cluster]) -> list[DecidedCluster]:
    """The rows for decisions to point at, stored now if this is a cluster's first."""
    found = []
    with project.locked():
        for cluster, stored in zip(clusters, _stored(project, clusters), strict=True):
            stored = stored or DecidedCluster(project=project)
            stored.night, stored.title = cluster.night, cluster.title
            stored.save()
            stored.tests.set(cluster.test_ids)
            found.append(stored)
    return found


def subjects_of(project: Project, signatures: Sequence[Signature], cluster_keys: Sequence[str]) -> Subjects:
    """Raises BadInput if a key names no present cluster."""
    clusters = named_clusters(project, cluster_keys)
    return [*signatures, *(to_decide_on(project, clusters) if clusters else ())]


def snooze(project: Project, subjects: Subjects, days: int, by: User | None) -> None:
    """With 0 `days` it has no end. Either way it gives way when the row gets worse."""
    if project.latest_night is None:
        raise BadInput("There are no results to snooze yet.")
    window = load_window(project)
    start = max(project.latest_night, project.night_of(timezone.now()))
    common = {
        "until": start + timedelta(days) if days else None,
        "night": project.latest_night,
        "created_by": by,
    }
    outage_tests = {each.signature_id: each.test_count for each in present_outages(project, window)}
    snoozes = [
        Snooze(cluster=each, tests_seen=each.tests.count(), failures_a_night=0, dispersion=1, **common)
        for each in _clusters(subjects)
    ]
    for pk in _signature_ids(subjects):
        trend = trend_of(window, pk)
        seen = {"failures_seen": trend.counts[-1] or 0, "tests_seen": outage_tests.get(pk, 0)}
        snoozes.append(Snooze(signature_id=pk, **trend.level._asdict(), **seen, **common))
    with transaction.atomic():
        # A merged signature's own snooze stays, in case the merge is undone.
        Snooze.objects.filter(_own(subjects)).delete()
        Snooze.objects.bulk_create(snoozes, ignore_conflicts=True)


def end_snooze(subjects: Subjects) -> None:
    Snooze.objects.filter(_own(subjects) | _merged(subjects)).delete()


def assign(subjects: Subjects, user: User | None, by: User | None) -> None:
    with transaction.atomic():
        Assignment.objects.filter(_own(subjects) if user else _own(subjects) | _merged(subjects)).delete()
        if user:
            assignments = [Assignment(**each, user=user, created_by=by) for each in _fields(subjects)]
            Assignment.objects.bulk_create(assignments, ignore_conflicts=True)


def add_note(subjects: Subjects, text: str, by: User | None) -> None:
    if not subjects:
        return
    with subjects[0].project.locked():
        just_added = Note.objects.filter(created_at__gt=timezone.now() - REPEAT_WITHIN)
        for each in _fields(subjects):
            if not just_added.filter(**each, text=text, created_by=by).exists():
                Note.objects.create(**each, text=text, created_by=by)


def delete_note(project: Project, pk: int, by: User) -> bool:
    """False if it is another author's, or another project's. One that is gone already counts as deleted."""
    ours = Q(signature__project=project) | Q(cluster__project=project)
    Note.objects.filter(ours, pk=pk, created_by=by).delete()
    return not Note.objects.filter(pk=pk).exists()


def _of_stored(project: Project, ids: Sequence[int]) -> dict[int, Decisions]:
    return _gather(project, *(model.objects.about_clusters(ids) for model in (Snooze, Assignment, Note)))


def _gather(project: Project, snoozes: Any, assignments: Any, notes: Any) -> dict[int, Decisions]:
    found: dict[int, Decisions] = defaultdict(Decisions)
    for each in snoozes.select_related("created_by"):
        ran_out = each.until and project.latest_night and each.until <= project.latest_night
        found[each.subject].snooze = None if ran_out else each
    for each in assignments.select_related("created_by", "user"):
        found[each.subject].assignment = each
    for each in notes.select_related("created_by"):
        found[each.subject].notes.append(each)
    return found


def _stored(project: Project, clusters: Sequence[Cluster]) -> list[DecidedCluster | None]:
    if not clusters:
        return []
    oldest = min(member.last_good.night for each in clusters for member in each.members)
    rows = DecidedCluster.objects.filter(project=project, night__gte=oldest).prefetch_related("tests")
    tests = {row: {test.merged_into_id or test.pk for test in row.tests.all()} for row in rows.order_by("pk")}
    return [next((row for row in tests if each.is_same(row.night, tests[row])), None) for each in clusters]


def _signature_ids(subjects: Subjects) -> list[int]:
    return sorted({each.merged_into_id or each.pk for each in subjects if isinstance(each, Signature)})


def _clusters(subjects: Subjects) -> list[DecidedCluster]:
    return [each for each in subjects if isinstance(each, DecidedCluster)]


def _fields(subjects: Subjects) -> list[dict[str, int]]:
    signatures = [{"signature_id": pk} for pk in _signature_ids(subjects)]
    return signatures + [{"cluster_id": each.pk} for each in _clusters(subjects)]


def _own(subjects: Subjects) -> Q:
    return Q(signature__in=_signature_ids(subjects)) | Q(cluster__in=_clusters(subjects))


def _merged(subjects: Subjects) -> Q:
    return Q(signature__merged_into__in=_signature_ids(subjects))
