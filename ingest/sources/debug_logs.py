"""Links from results to the debug logs that a suite keeps outside its CI server."""

from urllib.parse import quote

from ingest.models import Source
from ingest.servers import Build
from ingest.sources.connection import build_of
from triage.record.runs import set_log_links


def log_url_of(source: Source, build: Build) -> str:
    """The source's template for one build. `{test}` stays, and is filled in for each result."""
    values = {
        "{date}": build.started_at.astimezone(source.project.zone).date().isoformat(),
        "{build_id}": build.id,
        "{build_number}": build.number,
    }
    url = source.log_url
    for field, value in values.items():
        url = url.replace(field, quote(value, safe=""))
    return url


def relink_runs(source: Source) -> None:
    """Gives a changed template to the builds that are already loaded."""
    urls = {pk: log_url_of(source, build_of(row)) for row in source.builds.iterator() for pk in row.run_pks}
    set_log_links(source.project, urls)
