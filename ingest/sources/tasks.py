from celery import shared_task

from ingest.sources import background


@shared_task(name="ingest.wake_sources")
def wake_sources() -> None:
    background.wake_due_work()


@shared_task(name="ingest.poll_source")
def poll_source(source_id: int) -> None:
    background.poll_if_due(source_id)


@shared_task(name="ingest.load_build")
def load_build(build_id: int) -> None:
    background.load_if_due(build_id)
