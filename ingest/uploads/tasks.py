from celery import shared_task

from ingest.models import Upload
from ingest.uploads import processing
from triage.lib.wakeups import wake


@shared_task(name="ingest.process_upload")
def process_upload(upload_id: int) -> None:
    processing.process_upload(upload_id)


@shared_task(name="ingest.wake_due_uploads")
def wake_due_uploads() -> None:
    for upload_id in Upload.objects.due().values_list("pk", flat=True):
        wake("ingest.process_upload", upload_id)
