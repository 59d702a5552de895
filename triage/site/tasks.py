import sqlite3
from contextlib import closing

from celery import shared_task
from django.conf import settings

from triage.data import retention
from triage.data.catching_up import is_in_a_burst
from triage.data.reclassifying import awaits_upgrade, due_reclassifications, run_reclassification
from triage.derive import derive
from triage.derive.latest_night import projects_behind_the_clock
from triage.lib.wakeups import wake
from triage.models import Night, Project


@shared_task(name="triage.derive_project")
def derive_project(project_id: int) -> None:
    for project in Project.objects.filter(pk=project_id):
        if not awaits_upgrade(project):  # the reclassification ends by deriving
            derive(project)


@shared_task(name="triage.derive_stale_projects")
def derive_stale_projects() -> None:
    stale = set(Night.objects.stale().values_list("project_id", flat=True).distinct())
    stale -= {project.pk for project in Project.objects.exclude(uploaded_at=None) if is_in_a_burst(project)}
    for project_id in stale | {project.pk for project in projects_behind_the_clock()}:
        wake("triage.derive_project", project_id)


@shared_task(name="triage.reclassify_project")
def reclassify_project(reclassification_id: int) -> None:
    run_reclassification(reclassification_id)


@shared_task(name="triage.reclassify_outdated_projects")
def reclassify_outdated_projects() -> None:
    for reclassification_id in due_reclassifications():
        wake("triage.reclassify_project", reclassification_id)


@shared_task(name="site.drop_old_logs")
def drop_old_logs() -> None:
    for project in Project.objects.exclude(keep_logs_days=None):
        retention.drop_old_logs(project)


@shared_task(name="site.clear_delivered_messages")
def clear_delivered_messages() -> None:
    """The SQLite broker only hides a message that it has delivered, so its file would grow for ever."""
    if settings.REDIS_URL:
        return
    path = settings.CELERY_BROKER_URL.removeprefix("sqla+sqlite:///")
    with closing(sqlite3.connect(path, timeout=30)) as broker, broker:
        broker.execute("DELETE FROM kombu_message WHERE NOT visible")
