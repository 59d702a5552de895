from collections import Counter
from datetime import date
from typing import NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from triage.figures.weeks import Week
from triage.models import Project, Signature, Test
from triage.tickets.coverage import Coverage, load_verifications
from triage.tickets.discovery import pending
from triage.tickets.filing import UNFINISHED
from triage.tickets.models import Filing, Link, Ticket
from triage.tickets.unticketed import unticketed
from triage.web.access import project_view
from triage.web.filters import paged

PAGE_SIZE = 50
LARGEST = 5
# Each tab's statuses. In the whole list they come in this order: what needs a decision first.
TABS = {
    "attention": ("Needs a look", ("failed_again", "passing", "skipped")),
    "verifying": ("Verifying", ("verifying",)),
    "open": ("Open", ("open",)),
    "fixed": ("Fixed", ("fixed",)),
    "closed": ("Otherwise closed", ("done", "not_planned", "duplicate")),
}
ORDER = [status for _, statuses in TABS.values() for status in statuses]


class ListedTicket(NamedTuple):
    ticket: Ticket
    links: list[Link]
    failures: int


@project_view()
def ticket_list(request: HttpRequest, project: Project) -> HttpResponse:
    coverage = Coverage(project)
    last_week = Week(project.latest_night or date.max)
    week = unticketed(coverage, project.failures.listed().filter(night__range=last_week.bounds))
    rows = _rows(coverage, week.by_ticket)
    counts = Counter(row.ticket.status for row in rows)
    tab, search = request.GET.get("show", ""), request.GET.get("q", "").strip()
    _, statuses = TABS.get(tab, ("", ORDER))
    shown = [row for row in rows if row.ticket.status in statuses and search.lower() in _words(row)]
    page = paged(request, shown, PAGE_SIZE)
    load_verifications([row.ticket for row in page])
    filings = Filing.objects.filter(tracker__project=project, stage__in=UNFINISHED)
    context = {
        "rows": page,
        "total": len(rows),
        "counts": counts,
        "tabs": [(key, label, sum(counts[each] for each in group)) for key, (label, group) in TABS.items()],
        "tab": tab if tab in TABS else "",
        "search": search,
        "week": week,
        "largest": week.largest(LARGEST),
        "suggested": pending(project).values("ticket").distinct().count(),
        "trackers": project.trackers.all(),
        "filings": filings.select_related("tracker")[:10],
    }
    return render(request, "tickets/list.html", context)


def _rows(coverage: Coverage, failures: Counter[int]) -> list[ListedTicket]:
    live = Link.objects.live().filter(ticket__project=coverage.project)
    signatures = {each.pk: each for each in Signature.objects.filter(pk__in=live.values("signature"))}
    tests = {each.pk: each for each in Test.objects.filter(pk__in=live.values("test"))}
    rows: dict[Ticket, ListedTicket] = {}
    for link in coverage.scopes:
        link.signature, link.test = signatures.get(link.signature_id or 0), tests.get(link.test_id or 0)
        rows.setdefault(link.ticket, ListedTicket(link.ticket, [], failures[link.ticket_id])).links.append(
            link
        )
    return sorted(
        rows.values(), key=lambda row: (ORDER.index(row.ticket.status), -row.failures, -row.ticket.pk)
    )


def _words(row: ListedTicket) -> str:
    ticket = row.ticket
    return " ".join(
        [ticket.reference, ticket.title, ticket.assignee, *(link.target for link in row.links)]
    ).lower()
