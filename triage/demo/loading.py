from django.db import transaction
from django.utils import timezone

from triage.demo.decisions import add_teams, link_demo_tickets, snooze_the_hang
from triage.demo.results import made_up_runs
from triage.derive import derive
from triage.lib.errors import BadInput
from triage.lib.progress import Progress, no_progress
from triage.models import Project
from triage.record import record

NAME = "demo"


@transaction.atomic
def load_demo(progress: Progress = no_progress) -> tuple[Project, bool]:
    """The demo project, and whether it is new. One that is already there keeps what people did in it."""
    if project := Project.objects.find(NAME):
        if not project.made_up:
            raise BadInput(f"A project of real results is named “{NAME}”. Rename it to load the demo.")
        return project, False
    project = Project.objects.create(name=NAME, made_up=True)
    today = timezone.now().date()
    record(project, list(made_up_runs(today)), progress=progress)
    derive(project, progress)
    link_demo_tickets(project, today)
    snooze_the_hang(project)
    add_teams(project)
    return project, True
