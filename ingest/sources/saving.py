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
    """False if it only changed a source that was already there."""
    source.project = Project.objects.named_or_new(project_name)
    source.variant = source.project.variant_or_new(variant_name)
    if source.kind == Source.Kind.JENKINS and source.variant.name == DEFAULT_VARIANT:
        # Jenkins' axes are ways of running the same tests. Elsewhere a matrix is as often a list of shards.
        source.matrix_variants = source.matrix_variants or ".+"
    twin = source.variant.sources.filter(url=source.url, branch=source.branch, tag=source.tag).first()
    if twin:
        source.pk, source.since = twin.pk, min(source.since, twin.since)
        source.log_url = source.log_url or twin.log_url
    source.save()
    if twin:
        apply_changes(source)
    return twin is None


def apply_changes(source: Source) -> None:
    """After an edit, since other builds may count now."""
    relink_runs(source)
    poll_afresh(source, whole=True)
