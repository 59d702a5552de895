"""When stored results are derived. An API upload leaves that for later, so a burst is derived once."""

from datetime import timedelta

from django.utils import timezone

from triage.data.reclassifying import upgrade_and_derive
from triage.lib.heartbeats import silence_of
from triage.models import Project

PAUSE_THAT_ENDS_A_BURST = timedelta(seconds=2)
LONGEST_WAIT = timedelta(seconds=30)


def defer_deriving(project: Project) -> None:
    """Call it in the transaction that stores the results."""
    if project.nights.stale().exists():
        Project.objects.filter(pk=project.pk).update(uploaded_at=timezone.now())


def is_in_a_burst(project: Project) -> bool:
    """Then a worker waits, though never for long."""
    now, uploaded_at, derived_at = timezone.now(), project.uploaded_at, project.derived_at
    return bool(
        uploaded_at
        and derived_at
        and now - uploaded_at < PAUSE_THAT_ENDS_A_BURST
        and now - derived_at < LONGEST_WAIT
    )


def for_a_script(project: Project) -> Project:
    """A script that has uploaded must find its results counted. It need not wait for a scraper's."""
    if project.uploaded_at:
        upgrade_and_derive(project)
    return project


def for_a_page(project: Project) -> Project:
    """A reader waits only if there is no worker to do it in a moment."""
    return for_a_script(project) if project.uploaded_at and silence_of("worker") else project


def for_a_command(project: Project) -> Project:
    """Also finishes what a killed import left."""
    if project.nights.stale().exists():
        upgrade_and_derive(project)
    return project
