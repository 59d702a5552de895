"""Builds that the project already has, through another source, variant or host name.

A build is recognised by its id and the moment at which it was queued, as ids alone recur on other servers.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import accumulate
from urllib.parse import urlsplit

from django.db.models import Max, QuerySet

from ingest.models import Source, SourceBuild
from ingest.servers import SERVERS, Build, Server
from ingest.sources.variants import variant_name
from triage.lib.dates import days_before
from triage.lib.wording import counted, plural, some_of
from triage.models import Run
from triage.models.bulk import in_batches


@dataclass
class Overlap:
    sources: list[Source] = field(default_factory=list)  # others with its URL or some of its builds
    kept: int = 0  # builds that are stored just where it would store them
    doubled: int = 0  # builds that are stored only in other variants
    variants: set[str] = field(default_factory=set)  # those variants

    @property
    def warnings(self) -> list[str]:
        found = []
        if self.sources:
            names = some_of([f"{'paused, ' * each.paused}in {each.variant}" for each in self.sources])
            found.append(
                f"{counted(len(self.sources), 'source already has|sources already have')} this URL or some "
                f"of these builds ({names}). To correct a source's URL, variant or options, edit it instead."
            )
        if self.doubled:
            variants = f"{plural(len(self.variants), 'variant')} {some_of(sorted(self.variants))}"
            found.append(f"{_are_stored(self.doubled)} in the {variants}, and would count twice.")
        return found

    @property
    def note(self) -> str:
        return f"{_are_stored(self.kept)} in this variant, and will not count twice." if self.kept else ""


def overlap_of(source: Source, variant: str, server: Server, builds: Sequence[Build]) -> Overlap:
    """What the source, which need not be saved, would share with others if it stored into `variant`."""
    if not source.project.pk:
        return Overlap()
    overlap = Overlap()
    if source.pk:
        own = set(source.builds.settled().values_list("ci_id", "queued_at"))
        builds = [build for build in builds if (build.id, build.queued_at) not in own]
    else:
        listing = {row.source_id for row in _rows_of(source, builds)}
        overlap.sources = [
            each for each in _others(source) if each.pk in listing or same_url(each.url, source.url)
        ]
    for build, runs in _runs_of(source, builds):
        cells = (run.label.removeprefix(build.label).removeprefix(" (").removesuffix(")") for run in runs)
        planned = {variant_name(variant, server.selection.variant_of(cell)).lower() for cell in cells}
        if any(run.variant.name.lower() in planned for run in runs):
            overlap.kept += 1
        else:
            overlap.doubled += 1
            overlap.variants.update(run.variant.name for run in runs)
    return overlap


def last_stored_before(source: Source, moment: datetime) -> datetime | None:
    """The latest build of a variant that was no longer being scraped by then, as after a removal or pause."""
    if not source.project.pk:
        return None
    runs = _scraped_runs(source).filter(night__gte=days_before(source.since, 1))
    ends = runs.values("variant").annotate(end=Max("started_at")).values_list("end", flat=True)
    return max((end for end in ends if end < moment), default=None)


def origin_for(row: SourceBuild, build: Build, server: Server) -> str:
    """The name under which the build was first met, so that a server's second host name doubles nothing."""
    source = row.source
    runs = list(source.project.runs.filter(pk__in=row.run_pks))
    origins = {run.origin for run in runs or next(_runs_of(source, [build]), (build, []))[1]}
    if origins:
        return server.origin if server.origin in origins else min(origins)
    # Two sources may be loading it at this moment, so both follow the one that listed it first.
    first = min([row, *_rows_of(source, [build])], key=lambda each: each.pk)
    return server.origin if first is row else SERVERS[source.kind](first.source.url).origin


def same_source(source: Source, variant: str) -> Source | None:
    """The project's other source with this URL, branch and tag in that variant."""
    if not source.project.pk:
        return None
    alike = _others(source).filter(variant__name__iexact=variant, branch=source.branch, tag=source.tag)
    return next((other for other in alike if same_url(other.url, source.url)), None)


def same_url(one: str, other: str) -> bool:
    return _plain_url(one) == _plain_url(other)


def possible_build_ids(run_id: str) -> Iterator[str]:
    """A run has its build's id, perhaps followed by a slash and a part's name. Either may hold slashes."""
    return accumulate(run_id.split("/"), lambda start, step: f"{start}/{step}")


def _are_stored(builds: int) -> str:
    return f"{counted(builds, 'of these builds is|of these builds are')} already stored"


def _plain_url(url: str) -> tuple[str, ...]:
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        return (url,)
    return parts.scheme, parts.netloc.lower(), parts.path.rstrip("/"), parts.query


def _others(source: Source) -> QuerySet[Source]:
    return source.project.sources.filter(kind=source.kind).exclude(pk=source.pk).select_related("variant")


def _scraped_runs(source: Source) -> QuerySet[Run]:
    return source.project.runs.filter(origin__startswith=f"{source.kind}:")


def _rows_of(source: Source, builds: Sequence[Build]) -> Iterator[SourceBuild]:
    """Other sources' rows for these builds."""
    queued = {build.id: build.queued_at for build in builds}
    rows = SourceBuild.objects.selected().filter(source__in=_others(source)).defer("listing")
    for ids in in_batches(queued):
        yield from (row for row in rows.filter(ci_id__in=ids) if row.queued_at == queued[row.ci_id])


def _runs_of(source: Source, builds: Sequence[Build]) -> Iterator[tuple[Build, list[Run]]]:
    """Each build that is stored, with its runs."""
    project, found = source.project, defaultdict(list)
    nights = {project.night_of(min(build.queued_at, build.started_at)) for build in builds}
    for batch in in_batches(nights):
        for run in _scraped_runs(source).filter(night__in=batch).select_related("variant"):
            for build_id in possible_build_ids(run.ci_id):
                found[build_id, run.queued_at].append(run)
    return ((build, runs) for build in builds if (runs := found.get((build.id, build.queued_at))))
