"""What a script reads in order to triage: the inbox, a signature, a failure, events and outages."""

from collections.abc import Iterable, Iterator
from datetime import date
from functools import partial
from typing import Any

from django.db.models import Q
from django.http import HttpRequest
from ninja import Path, Query, Router
from ninja.errors import HttpError

from triage.api import inbox_schemas as schemas
from triage.api.access import TOKEN_OR_VISITOR, project_to_read
from triage.api.listings import decided, signed
from triage.api.paging import given, page_of
from triage.api.schemas import DatedFilter, Page, Paging, Text
from triage.classify.categories import Category
from triage.decisions.signatures import decisions_on
from triage.figures.events import notable_events
from triage.figures.outages import latest_outages, outage_states, outages_of
from triage.figures.signature_span import span_of
from triage.figures.signature_tests import failures_by_series, with_results
from triage.inbox.filtering import Filters
from triage.inbox.groups import Group
from triage.inbox.listing import listed
from triage.inbox.overview import read_inbox
from triage.inbox.rows import InboxRow
from triage.models import Correction, Event, EventKind, Outage, Project, Signature
from triage.models.bulk import in_batches
from triage.reported.outcomes import Outcome
from triage.teaching.explain import describe_rule_id
from triage.tickets.coverage import links_about
from triage.tickets.failure_rows import failure_rows

LATEST_FAILURES = 10

router = Router(tags=["Read"], auth=TOKEN_OR_VISITOR)


@router.get("/projects/{project}/inbox", response=schemas.InboxPage)
def inbox(
    request: HttpRequest,
    project: str,
    query: Query[Paging],
    group: Group | None = None,
    category: Category | None = None,
    q: Text = "",
) -> dict[str, Any]:
    """Every row of the inbox, in the page's order."""
    readable = project_to_read(request, project)
    read = read_inbox(readable)
    rows = Filters(readable, q, category or "").narrow_rows(read.rows)
    rows = [row for row in rows if group in (None, row.placement.group)]
    whole: dict[str, Any] = {
        "night": readable.latest_night,
        "all_clear": read.all_clear,
        "why_not_clear": read.why_not_clear,
    }
    if night := read.colour:
        whole |= {"colour": night.colour, "colour_reason": night.reason}
    return whole | page_of(request, query, rows, partial(map, _inbox_row))


@router.get("/projects/{project}/signatures/{key}", response=schemas.SignatureDetail)
def signature(request: HttpRequest, project: str, key: Text) -> dict[str, Any]:
    """One way of failing, with its tests, tickets and decisions."""
    readable = project_to_read(request, project)
    named = readable.signatures.filter(key=key).first()
    if named is None:
        raise HttpError(404, f"{readable} has no signature “{key}”.")
    found = named.current()
    latest = found.failures.listed().order_by("-night", "-pk")[:LATEST_FAILURES]
    own = Q(signature=found) | Q(signature__merged_into=found)
    corrections = Correction.objects.live().filter(own, ci_id="").order_by("created_at", "pk")
    return vars(found) | {
        "signature": found.key,
        "url": request.build_absolute_uri(found.get_absolute_url()),
        "failures": found.failure_count,
        "latest_failures": list(latest.values_list("pk", flat=True)),
        **_tests_of(readable, found),
        "outages": list(_outage_rows(readable, outages_of(found))),
        "tickets": list(dict.fromkeys(link.ticket.reference for link in links_about(readable, found, None))),
        "decisions": decided(decisions_on(readable, found)),
        "corrections": [signed(each) for each in corrections.select_related("created_by")],
    }


@router.get("/projects/{project}/failures/{failure_id}", response=schemas.FailureDetail)
def failure(request: HttpRequest, project: str, failure_id: Path[schemas.Id]) -> dict[str, Any]:
    """One failure, with its full text."""
    readable = project_to_read(request, project)
    named = readable.failures.filter(pk=failure_id)
    found = named.to_show().defer(None).first()
    if found is None:
        raise HttpError(404, f"{readable} has no failure {failure_id}.")
    return next(failure_rows(readable, named)) | {
        "night": found.night,
        "url": request.build_absolute_uri(readable.url("failure", found.pk)),
        "run_url": found.run.url,
        "commit": found.run.commit,
        "text": found.message.text,
        "log_dropped": found.message.log_dropped,
        "decided_by": describe_rule_id(found.rule),
        "attempts": [
            {
                "outcome": Outcome(each.outcome).name.lower(),
                "duration": each.duration,
                "text": each.message.text if each.message else "",
            }
            for each in found.attempts()
        ],
    }


@router.get("/projects/{project}/events", response=Page[schemas.EventRow])
def events(
    request: HttpRequest, project: str, query: Query[DatedFilter], kind: EventKind | None = None
) -> dict[str, Any]:
    """What changed, oldest first. `since` and `until` go by `known_on`."""
    readable = project_to_read(request, project)
    found = notable_events(readable, query.since or date.min, query.until or date.max).filter(
        **given(
            kind=kind,
            series__test__suite=query.suite,
            series__test__name=query.test,
            series__variant__name=query.variant,
        )
    )
    related = found.select_related("series__test", "series__variant", "outage__signature")
    return page_of(request, query, related.order_by("known_on", "series", "pk"), partial(map, _event_row))


@router.get("/projects/{project}/outages", response=Page[schemas.OutageRow])
def outages(request: HttpRequest, project: str, query: Query[Paging]) -> dict[str, Any]:
    """The latest first, each with what became of it."""
    readable = project_to_read(request, project)
    return page_of(request, query, latest_outages(readable), partial(_outage_rows, readable))


def _inbox_row(row: InboxRow) -> dict[str, Any]:
    return listed(row) | {
        "cluster": row.cluster and row.cluster.key,
        "fault": row.fault,
        "needs_a_decision": row.needs_a_decision,
        # A snooze that has given way is no longer in force.
        "decisions": decided(row.decisions) | ({} if row.is_snoozed else {"snooze": None}),
    }


def _tests_of(project: Project, signature: Signature) -> dict[str, Any]:
    span = span_of(project, signature, "nights")
    if span is None:
        return {"counted_from": None, "counted_to": None, "tests": []}
    tests = [
        {
            "suite": each.series.test.suite,
            "test": each.series.test.name,
            "variant": each.series.variant.name,
            "verdict": each.series.verdict,
            "failures": each.rate.failures,
            "runs": each.rate.runs,
            "last_night": each.failures.last,
        }
        for batch in in_batches(failures_by_series(signature, span))
        for each in with_results(signature, span, list(batch))
    ]
    return {"counted_from": span.first, "counted_to": span.last, "tests": tests}


def _event_row(event: Event) -> dict[str, Any]:
    row: dict[str, Any] = {"kind": event.kind, "began_on": event.began_on, "known_on": event.known_on}
    if event.outage:
        row |= {"outage": event.outage.title, "signature": event.outage.signature.key}
    if series := event.series:
        row |= {"suite": series.test.suite, "test": series.test.name, "variant": series.variant.name}
        row |= {"verdict": event.verdict, "previous_verdict": event.previous_verdict or None}
        row |= {"failures": event.failures, "runs": event.runs}
    return row


def _outage_rows(project: Project, found: Iterable[Outage]) -> Iterator[dict[str, Any]]:
    for state in outage_states(project, found):
        yield {
            "title": state.outage.title,
            "signature": state.outage.signature.key,
            "first_night": state.outage.first_night,
            "last_night": state.last_night,
            "tests": state.outage.test_count,
            "failures": state.outage.failure_count,
            "status": state.status,
            "sentence": state.sentence,
            "ended_on": state.ended_on,
        }
