"""Adding and changing sources, for the form and the command alike."""

import re
from datetime import date, timedelta

from django.db import transaction
from django.utils import timezone

from ingest.models import Source
from ingest.sources.debug_logs import relink_runs
from ingest.sources.polling import poll_afresh
from triage.models import Project
from triage.models.projects import DEFAULT_VARIANT

BACKFILL = timedelta(days=90)

_SIGNS = {
    Source.Kind.GITLAB: r"/-/",
    Source.Kind.GITHUB: r"//github\.com/|/actions(/|$)",
    Source.Kind.JENKINS: r"/(job|view)/",
    Source.Kind.TEAMCITY: r"/(project|buildConfiguration)/|(projectId|buildTypeId)=",
}


def default_since() -> date:
    return timezone.localdate() - BACKFILL


def kind_of(url: str) -> str:
    """The kind of server that a page's URL suggests, or nothing."""
    return next((kind.value for kind, sign in _SIGNS.items() if re.search(sign, url)), "")


@transaction.atomic
def add_source(source: Source, project_name: str, variant_name: str) -> bool:
    """Saves a new source and returns True, or updates a matching one and returns False."""
    source.project = Project.objects.named_or_new(project_name)
    source.variant = source.project.variant_or_new(variant_name)
    if source.kind == Source.Kind.JENKINS and source.variant.name == DEFAULT_VARIANT:
        # A Jenkins matrix usually runs the same tests in each cell. On other servers, cells are often shards.
        source.matrix_variants = source.matrix_variants or ".+"
    existing = source.variant.sources.filter(url=source.url, branch=source.branch, tag=source.tag).first()
    if existing:
        source.pk, source.since = existing.pk, min(source.since, existing.since)
        source.log_url = source.log_url or existing.log_url
        source.parameters = source.parameters or existing.parameters
    source.save()
    if existing:
        apply_changes(source)
    return existing is None


def apply_changes(source: Source) -> None:
    """Call after an edit. It updates log links and lists all builds again, as others may now count."""
    relink_runs(source)
    poll_afresh(source, whole=True)
