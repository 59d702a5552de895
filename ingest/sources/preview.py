"""Which builds a source selects, before it is saved."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from ingest.models import Source
from ingest.servers import Build
from ingest.sources.connection import server_of
from ingest.sources.errors import as_remote_errors
from ingest.sources.left_out import MOST_PASSED_OVER, why_none_counts
from ingest.sources.stored_builds import Overlap, last_stored_before, overlap_of

RECENT = timedelta(days=8)
SHOWN = 10


@dataclass
class SourcePreview:
    source: Source
    since: datetime
    builds: list[Build]
    overlap: Overlap
    is_cut_short: bool  # even more are left out

    @property
    def why_none_counts(self) -> str:
        return "" if self.selected else why_none_counts(self.source, self.builds)

    @property
    def selected(self) -> list[Build]:
        return [build for build in self.builds if not build.left_out]

    @property
    def latest(self) -> list[Build]:
        return self.selected[:SHOWN]

    @property
    def branches(self) -> list[tuple[str, int]]:
        return Counter(build.branch for build in self.selected if build.branch).most_common(SHOWN)

    @property
    def left_out(self) -> list[tuple[str, int, Build]]:
        """Each reason, with its number of builds and the latest of them."""
        example = {build.left_out: build for build in reversed(self.builds)}
        counts = Counter(build.left_out for build in self.builds if build.left_out)
        return [(reason, count, example[reason]) for reason, count in counts.most_common()]


def preview(source: Source, patience: float, variant: str) -> SourcePreview:
    """Lists the last week's builds, which is quick. If there are none, lists from the source's first day."""
    recent = timezone.now() - RECENT
    if stored := last_stored_before(source, recent):
        recent = stored - timedelta(days=1)  # far enough back to notice if these are the same builds
    with as_remote_errors(source):
        server = server_of(source, patience)
        for since in sorted({max(source.start, recent), source.start}, reverse=True):
            builds = [build for build in server.list_builds(since) if build.started_at >= since]
            if not all(build.left_out for build in builds):
                break
        passed_over = server.list_passed_over(since, MOST_PASSED_OVER)
    builds += [build for build in passed_over if build.started_at >= since]
    overlap = overlap_of(source, variant, server, [build for build in builds if not build.left_out])
    return SourcePreview(source, since, builds, overlap, len(passed_over) == MOST_PASSED_OVER)
