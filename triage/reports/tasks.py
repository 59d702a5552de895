from celery import shared_task

from triage.lib.wakeups import wake
from triage.reports.delivery import deliver
from triage.reports.models import Mail, Subscription
from triage.reports.queueing import queue_due


@shared_task(name="reports.send_mail")
def send_mail(mail_id: int) -> None:
    deliver(mail_id)


@shared_task(name="reports.wake_due")
def wake_due() -> None:
    queue_due(Subscription.objects.all())
    for pk in Mail.objects.due().order_by("pk").values_list("pk", flat=True):
        wake("reports.send_mail", pk)
