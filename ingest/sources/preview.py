"""Which builds a source selects, before it is saved."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from ingest.models import Source
from ingest.servers import Build
from ingest.sources.connection import server_of

RECENT = timedelta(days=8)
SHOWN = 10


@dataclass
class SourcePreview:
    since: datetime
    builds: list[Build]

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


def preview(source: Source, patience: float) -> SourcePreview:
    """Lists the last week's builds, which is quick. If there are none, lists from the source's first day."""
    server = server_of(source, patience)
    for since in sorted({max(source.start, timezone.now() - RECENT), source.start}, reverse=True):
        found = SourcePreview(
            since, [build for build in server.list_builds(since) if build.started_at >= since]
        )
        if found.selected:
            break
    return found
