from celery import shared_task

from triage.alerts.delivery import deliver, due_alerts
from triage.alerts.models import Destination
from triage.alerts.queueing import queue_news
from triage.lib.wakeups import wake
from triage.models import Project


@shared_task(name="alerts.send_alert")
def send_alert(alert_id: int) -> None:
    deliver(alert_id)


@shared_task(name="alerts.tell_project")
def tell_project(project_id: int) -> None:
    try:
        for project in Project.objects.filter(pk=project_id):
            queue_news(project)
    finally:
        for pk in due_alerts().filter(destination__project=project_id).values_list("pk", flat=True):
            wake("alerts.send_alert", pk)


@shared_task(name="alerts.wake_due")
def wake_due() -> None:
    for project_id in set(Destination.objects.values_list("project", flat=True)):
        wake("alerts.tell_project", project_id)
