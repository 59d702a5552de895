"""Scraped results that belong to no source any more."""

from collections import defaultdict
from typing import NamedTuple

from ingest.models import SourceBuild
from ingest.sources.stored_builds import possible_build_ids
from triage.models import Project, Run
from triage.models.bulk import id_list


class Leftover(NamedTuple):
    origin: str
    variant: str
    run_pks: list[int]

    @property
    def server(self) -> str:
        return self.origin.partition(":")[2]


def leftovers(project: Project) -> list[Leftover]:
    """By server and variant. A run that a source is about to take up again is not left over."""
    builds = SourceBuild.objects.filter(source__project=project)
    scraped = project.runs.exclude(origin="")
    unheld = set(scraped.values_list("pk", flat=True)) - builds.run_pks()
    awaited = set(builds.unsettled().values_list("ci_id", "source__variant__name"))
    groups = defaultdict(list)
    runs = Run.objects.filter(pk__in=id_list(unheld))
    for pk, ci_id, origin, variant in runs.values_list("pk", "ci_id", "origin", "variant__name"):
        if not any((each, variant) in awaited for each in possible_build_ids(ci_id)):
            groups[origin, variant].append(pk)
    return [Leftover(*key, pks) for key, pks in sorted(groups.items())]
