"""Why tests failed: signatures with no ticket, and the top findings."""

from django.conf import settings

from triage.classify.categories import Category
from triage.figures.weeks import Week
from triage.findings import capacity_findings, drift_findings, timeout_findings
from triage.lib.wording import counted
from triage.models import Project
from triage.reports.content.sections import MOST_ITEMS, Item, Section, link
from triage.reports.scope import Scope
from triage.stats.rates import Rate
from triage.tickets.coverage import Coverage
from triage.tickets.unticketed import UnticketedKind, unticketed

MOST_FINDINGS = 2
FINDINGS = (
    (Category.CAPACITY, capacity_findings, "capacity"),
    (Category.PLAN_DRIFT, drift_findings, "drift"),
    (Category.TIMEOUT, timeout_findings, "timeouts"),
)


def without_ticket(scope: Scope, week: Week, coverage: Coverage) -> tuple[Section, Rate]:
    """The largest such signatures, and their share of all failures."""
    project = scope.project
    found = unticketed(coverage, scope.failures(week))
    share, items = found.share, [_item(project, week, each) for each in found.largest(MOST_ITEMS)]
    of_all = f"the week's {counted(share.runs, 'failure')}"
    note = f"They account for {share.failures:,} of {of_all}."
    if share.failures == share.runs:
        note = f"No ticket covers {of_all}."
    url = link(project, "inbox", **(scope.page_filters if scope.share else {}))
    return Section("Signatures with no ticket", items, len(found.by_kind), url, note=note), share


def _item(project: Project, week: Week, kind: UnticketedKind) -> Item:
    signature, figure = kind.signature, counted(kind.failures, "failure")
    detail = counted(kind.tests, "test") if kind.tests else "Failure of the run"
    if kind.outage:
        return Item(kind.outage.title, settings.TRIAGE_URL + kind.outage.get_absolute_url(), detail, figure)
    detail += " · first seen this week" if signature.first_seen in week else ""
    url = link(project, "signature", signature.key)
    return Item(signature.title, url, detail, figure, signature.category)


def findings(scope: Scope, week: Week) -> list[Section]:
    narrow = scope.concern_filter
    sections = []
    for category, find, route in FINDINGS:
        found = find(scope.project, week.first, week.last, narrow)
        url = link(scope.project, route, until=week.last.isoformat(), **scope.page_filters)
        items = [
            Item(each.statement, link(scope.project, "signature", each.signature_key), each.conclusion)
            for each in found[:MOST_FINDINGS]
        ]
        sections.append(Section(f"{category.label} findings", items, len(found), url))
    return sections
