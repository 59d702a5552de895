"""Files tickets for newly broken signatures, where an admin has asked for that."""

from collections import Counter
from uuid import uuid4

from triage.figures.nights import latest_nights
from triage.models import Failure, Project, Signature
from triage.stats.verdict_names import Verdict
from triage.tickets.drafts.compose import compose
from triage.tickets.evidence import gather, likely_duplicates, scope_of
from triage.tickets.filing import request_filing
from triage.tickets.models import Filing, TicketSettings, Tracker
from triage.tickets.scopes import Lineage
from triage.tickets.verification import FixState

# A test takes several nights to count as broken, and the nightly cap can delay its ticket further.
NEW_FOR_NIGHTS = 14


def file_newly_broken(tracker: Tracker) -> None:
    """Run it after discovery, so that tickets that people have filed are known."""
    project = tracker.project
    filings = Filing.objects.filter(tracker__project=project)
    room = tracker.nightly_cap - filings.filter(night=project.latest_night).count()
    lineage = Lineage(project)
    # A filing also stands for the signatures that its own was merged into or divided into.
    scopes = [lineage.scope(pk, None) for pk in filings.values_list("signature", flat=True)]
    filed = {pk for scope in scopes for pk in (scope.signature_id, *scope.part_ids)}
    for signature in _newly_broken(project):
        if room <= 0:
            return
        scope = scope_of(project, signature, None)
        # File a second ticket only if the first one's fix was verified. A failed fix needs a person.
        duplicates = [
            ticket for ticket, _ in likely_duplicates(project, scope) if ticket.fix_state != FixState.FIXED
        ]
        if duplicates or signature.pk in filed:
            continue
        template = TicketSettings.of(project).ticket_template
        draft = compose(gather(project, scope), template, tracker.client_class.markup)
        request_filing(tracker, draft, uuid4(), signature=signature, night=project.latest_night)
        room -= 1


def _newly_broken(project: Project) -> list[Signature]:
    """The signatures of newly broken tests' latest failures, the one with the most tests first."""
    nights = latest_nights(project, NEW_FOR_NIGHTS)
    if not nights:
        return []
    broken = project.series.filter(verdict=Verdict.BROKEN, since__gte=nights[0])
    failures = Failure.objects.listed().filter(
        project=project, night__in=nights, series__in=broken, outage=None
    )
    latest = dict(failures.order_by("night", "run__started_at").values_list("series", "signature"))
    counts = Counter(latest.values())
    return sorted(project.signatures.filter(pk__in=counts), key=lambda each: (-counts[each.pk], each.pk))
