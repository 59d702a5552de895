"""A build that is both imported and scraped counts once, whichever comes first.

A test that is in both counts under the scraped run, which knows more, and keeps the imported log link.
Tests are matched by name alone, because the server and the file may spell a suite differently.
"""

from collections.abc import Mapping
from dataclasses import replace

from triage.classify.secrets import mask_name
from triage.models import Project, Result, Run
from triage.models.bulk import in_batches, update_rows
from triage.record.attributes import AttributeWriter
from triage.record.identity import IncomingRun
from triage.record.runs import describe, mark_changed
from triage.record.text import web_link
from triage.record.unused import drop_unused_series


def leave_out_scraped(
    project: Project, arrivals: list[IncomingRun], writer: AttributeWriter
) -> tuple[list[IncomingRun], list[Run]]:
    """Returns the import without the results that were already scraped, and the scraped runs."""
    by_key = {key: arrival for arrival in arrivals if (key := arrival.first("build_key"))}
    scraped = [
        run
        for keys in in_batches(by_key)
        for run in project.runs.filter(build_key__in=keys).exclude(origin="")
    ]
    for run in scraped:
        arrival = by_key[run.build_key]
        describe(run, arrival.attributes, arrival.given_commit, writer)
        links = {
            mask_name(each.test): web_link(each.log_url)
            for part in arrival.parts.values()
            for each in part.attempts
        }
        names = _take_log_links(run, links)
        arrival.parts = {
            digest: replace(part, attempts=rest)
            for digest, part in arrival.parts.items()
            if (rest := [attempt for attempt in part.attempts if mask_name(attempt.test) not in names])
        }
    return [arrival for arrival in arrivals if arrival.parts], scraped


def replace_imported(scraped: Run, writer: AttributeWriter) -> None:
    if not (scraped.origin and scraped.build_key):
        return
    for imported in Run.objects.filter(project=scraped.project_id, build_key=scraped.build_key, origin=""):
        describe(scraped, imported.attributes, "", writer)
        results = list(imported.results.select_related("test"))
        names = _take_log_links(scraped, {result.test.name: result.log_url for result in results})
        for doubled in in_batches(result for result in results if result.test.name in names):
            tests = [result.test_id for result in doubled]
            imported.failures.filter(result__in=doubled).delete()
            imported.attempts.filter(test__in=tests).delete()
            imported.results.filter(test__in=tests).delete()
            drop_unused_series(scraped.project, [result.series_id for result in doubled])
        mark_changed(imported, imported.night)
        if not imported.results.exists():
            imported.delete()


def _take_log_links(scraped: Run, links: Mapping[str, str]) -> set[str]:
    """Fills in missing log links, and returns the name of every test in the scraped run."""
    results = list(scraped.results.values_list("pk", "test__name", "log_url"))
    update_rows(
        Result, ["log_url"], [(links[name], pk) for pk, name, url in results if name in links and not url]
    )
    return {name for _, name, _ in results}
