"""The tests of one suite that broke together in the week."""

from dataclasses import replace

from triage.figures.clusters import Cluster, clusters_begun
from triage.figures.run_changes import changes_at_break
from triage.figures.weeks import Week
from triage.lib.wording import plural, short_day, some_of
from triage.reports.content.sections import MOST_ITEMS, Item, Section, link, what_changed
from triage.reports.scope import Scope


def broke_together(scope: Scope, week: Week) -> Section:
    """Those with the most tests that still fail come first."""
    found = []
    for whole in clusters_begun(scope.project, *week.bounds):
        if (own := _within(scope, whole)).members:
            found.append((own, whole))
    found.sort(key=lambda pair: -len(pair[0].failing_ids))
    items = [_item(scope, week, own, whole) for own, whole in found[:MOST_ITEMS]]
    url = link(scope.project, "tests", together=week.last.isoformat(), **scope.page_filters)
    return Section("Broke together", items, len(found), url, "bad")


def _within(scope: Scope, cluster: Cluster) -> Cluster:
    if scope.is_whole:
        return cluster
    tests = set(scope.tests.filter(suite=cluster.suite).values_list("pk", flat=True))
    return replace(cluster, members=[each for each in cluster.members if each.test_id in tests])


def _item(scope: Scope, week: Week, own: Cluster, whole: Cluster) -> Item:
    project, failing = scope.project, len(own.failing_ids)
    detail = f"On {own.night:%a} {short_day(own.night, week.last)}"
    if any(len(each.failures) > 1 or not each.still_fails for each in own.members):  # some have run since
        detail += (
            f" · {failing:,} still {plural(failing, 'fails|fail')}" if failing else " · None still fails"
        )
    signature = project.signatures.get(pk=own.signature_id)
    others = own.signature_count - 1
    notes = [
        some_of(list(dict.fromkeys(each.name for each in own.failing or own.members))),
        signature.title + (f" (and {others:,} other {plural(others, 'error')})" if others else ""),
        what_changed(
            "When they broke", changes_at_break([each.series_id for each in own.members], own.night)
        ),
    ]
    title = own.title if own.test_ids == whole.test_ids else f"{own.title} with others"
    filters = scope.page_filters | {"suite": own.suite, "began": own.night.isoformat()}
    url = link(project, "tests", together=week.last.isoformat(), **filters)
    return Item(title, url, detail, notes=notes)
