from celery import shared_task

from triage.derive import derive
from triage.models import Night, Project
from triage.teaching.reclassifying import due_reclassifications, run_reclassification
from triage.wakeups import wake


@shared_task(name="triage.derive_project")
def derive_project(project_id: int) -> None:
    for project in Project.objects.filter(pk=project_id):
        derive(project)


@shared_task(name="triage.derive_stale_projects")
def derive_stale_projects() -> None:
    for project_id in Night.objects.stale().values_list("project_id", flat=True).distinct():
        wake("triage.derive_project", project_id)


@shared_task(name="triage.reclassify_project")
def reclassify_project(reclassification_id: int) -> None:
    run_reclassification(reclassification_id)


@shared_task(name="triage.reclassify_outdated_projects")
def reclassify_outdated_projects() -> None:
    for reclassification_id in due_reclassifications():
        wake("triage.reclassify_project", reclassification_id)
