"""Derives a project again from what CI reported."""

from django.db import transaction

from triage.classify import RULES_VERSION
from triage.derive import derive
from triage.models import Message, Project, Staleness
from triage.models.bulk import in_batches
from triage.progress import Progress, no_progress
from triage.record.messages import classified_fields
from triage.record.runs import night_of_run, save_in_its_night


def rebuild(project: Project, progress: Progress = no_progress) -> None:
    reclassify_messages(project, progress)
    recut_nights(project)
    derive(project, progress)


def reclassify_messages(project: Project, progress: Progress = no_progress) -> None:
    """Applies today's built-in rules to messages that an earlier version classified."""
    outdated = list(project.messages.exclude(rules_version=RULES_VERSION).values_list("pk", flat=True))
    batches = list(in_batches(outdated))
    for done, ids in enumerate(batches, start=1):
        messages = Message.objects.filter(pk__in=ids)
        fields = {pk: classified_fields(text) for pk, text in messages.values_list("pk", "text")}
        with transaction.atomic():
            project.lock()
            for pk, values in fields.items():
                Message.objects.filter(pk=pk).update(**values)
            nights = project.failures.filter(message__in=ids).values("night")
            project.nights.filter(date__in=nights).mark(Staleness.LABELS)
        progress("Classifying", done, len(batches))


def recut_nights(project: Project) -> None:
    """Puts each run in the night that the project's time zone and cut-over hour now give it."""
    with transaction.atomic():
        project.lock()
        for run in project.runs.all():
            if run.night != night_of_run(project, run):
                save_in_its_night(project, run)
        project.nights.mark(Staleness.RESULTS)
