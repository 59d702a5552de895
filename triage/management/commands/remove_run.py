from argparse import ArgumentParser
from typing import Any

from triage.data.reclassifying import upgrade_and_derive
from triage.lib.errors import BadInput
from triage.lib.wording import day, some_of
from triage.management.base import DatabaseCommand
from triage.models import Project, Run
from triage.models.naming import named_variant
from triage.record.removal import remove_runs
from triage.record.text import storable


class Command(DatabaseCommand):
    help = (
        "Removes a run that was stored by mistake, and counts its night again. "
        "Example: remove_run 412 --project google --variant Btea"
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("id", metavar="ID", help="the run's id, as `failures` and the run's page show it")
        parser.add_argument("--project", required=True, help="the project's name")
        parser.add_argument("--variant", default="", help="needed if several variants have this id")

    def handle(self, *args: Any, **options: Any) -> None:
        project = Project.objects.named(options["project"])
        run = _find(project, storable(options["id"]).strip(), options["variant"])
        removal = remove_runs([run])
        upgrade_and_derive(project)
        self.stderr.write(f"{removal} The night of {day(run.night)} was counted again.")


def _find(project: Project, ci_id: str, variant: str) -> Run:
    runs = named_variant(project, variant).runs.all() if variant else project.runs.all()
    found = list(runs.filter(project=project, ci_id=ci_id).select_related("variant"))
    if not found:
        raise BadInput(f"{project} has no run “{ci_id}”{f' in {variant}' if variant else ''}.")
    if len(variants := sorted({run.variant.name for run in found})) > 1:
        raise BadInput(f"Run {ci_id} is in {some_of(variants, 10)}. Choose one with --variant.")
    if len(found) > 1:
        pages = some_of([project.url("run", run.pk) for run in found], 10)
        raise BadInput(f"Runs from several sources have the id {ci_id}. Remove one on its page: {pages}.")
    return found[0]
