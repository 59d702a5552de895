"""Adding and changing sources, for the form and the command alike."""

import re
from collections.abc import Iterable
from datetime import date, timedelta

from django.utils import timezone

from ingest.models import Source
from ingest.sources.debug_logs import relink_runs
from ingest.sources.left_out import NOT_AT_THIS_URL
from ingest.sources.polling import poll_afresh
from ingest.sources.removed_builds import runs_of
from ingest.sources.stored_builds import same_source, same_url
from ingest.sources.variants import move_runs
from triage.lib.errors import BadInput
from triage.lib.wakeups import wake
from triage.models import Project, Variant
from triage.models.bulk import id_list
from triage.models.projects import DEFAULT_VARIANT, checked_name
from triage.record.unused import drop_unused_variants

BACKFILL = timedelta(days=90)
NARROWING = ["branch", "tag", "exclude", "since", "count_all", "matrix_variants", "log_url", "parameters"]
OPTIONS = ["token_env", *NARROWING]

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


def default_matrix_variants(kind: str, variant_name: str) -> str:
    """A Jenkins matrix usually runs the same tests in each cell. On other servers, cells are often shards."""
    return ".+" if kind == Source.Kind.JENKINS and variant_name.lower() == DEFAULT_VARIANT else ""


def add_source(source: Source, project_name: str, variant_name: str, update: bool = True) -> bool:
    """Saves a new source and returns True. If it is there already, `update` gives that one its options."""
    checked_name(variant_name or DEFAULT_VARIANT, "variant")  # before a new project is made
    source.project = Project.objects.named_or_new(project_name)
    with source.project.locked():  # a form may be sent twice at once
        source.variant = source.project.variant_or_new(variant_name)
        existing = same_source(source, source.variant.name)
        if existing is None:
            source.matrix_variants = source.matrix_variants or default_matrix_variants(
                source.kind, source.variant.name
            )
            source.save()
            return True
        source.pk, source.since = existing.pk, min(source.since, existing.since)
        if update:
            change_source(source, source.variant.name, OPTIONS)
    source.refresh_from_db()
    return False


def change_source(source: Source, variant_name: str, fields: Iterable[str]) -> int:
    """Saves these fields and no others. Returns how many runs followed it into another variant."""
    project = source.project
    with project.locked():
        before = project.sources.select_related("variant").filter(pk=source.pk).first()
        if before is None:
            raise BadInput("The source has been removed.")
        source.variant = project.variant_or_new(variant_name)
        row = project.sources.filter(pk=source.pk)
        row.update(variant=source.variant, **{name: getattr(source, name) for name in fields})
        source.refresh_from_db()
        if not same_url(source.url, before.url):
            source.builds.settled().update(left_out=NOT_AT_THIS_URL)  # until the next listing finds them
            source.builds.exclude(left_out=NOT_AT_THIS_URL).filter(run_pks=[]).delete()
        if (source.url, source.token_env) != (before.url, before.token_env):
            row.update(quiet_until=timezone.now())  # a rate limit is that of one token on one server
        moved = _follow_variant(source, before.variant) if source.variant != before.variant else 0
        apply_changes(source)
    return moved


def apply_changes(source: Source) -> None:
    """Call after an edit. It updates log links and lists all builds again, as others may now count."""
    relink_runs(source)
    poll_afresh(source, whole=True)


def set_paused(source: Source, paused: bool) -> None:
    if Source.objects.filter(pk=source.pk, paused=not paused).update(paused=paused) and not paused:
        poll_afresh(source)


def _follow_variant(source: Source, old: Variant) -> int:
    runs = runs_of(source)
    # Runs that another source loads too stay where they are, so this source reads their builds again.
    shared = set(runs.shared.values_list("pk", flat=True))
    rows = source.builds.values_list("pk", "run_pks")
    source.builds.filter(pk__in=id_list(pk for pk, run_pks in rows if shared.intersection(run_pks))).delete()
    moved = move_runs(source, runs.own.select_related("variant"), old.name)
    drop_unused_variants(source.project, [old.pk])
    wake("triage.derive_project", source.project_id)
    return moved
