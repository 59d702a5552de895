"""Scraped results that belong to no source any more."""

from collections import defaultdict
from typing import NamedTuple

from ingest.models import SourceBuild
from ingest.sources.stored_builds import possible_build_ids
from triage.models import Project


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
    held = builds.run_pks()
    unsettled = builds.exclude(pk__in=builds.settled())
    awaited = set(unsettled.values_list("ci_id", "source__variant__name"))
    groups = defaultdict(list)
    for pk, ci_id, origin, variant in project.runs.exclude(origin="").values_list(
        "pk", "ci_id", "origin", "variant__name"
    ):
        if pk not in held and not any((each, variant) in awaited for each in possible_build_ids(ci_id)):
            groups[origin, variant].append(pk)
    return [Leftover(*key, pks) for key, pks in sorted(groups.items())]
