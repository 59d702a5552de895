"""Short ways to set tickets up."""

from datetime import timedelta

from django.utils import timezone

from tests.histories import FIRST_NIGHT, MESSAGES, at, store_history
from triage.classify import classify
from triage.tickets.catalogue import save_tracker
from triage.tickets.coverage import Coverage
from triage.tickets.models import Tracker
from triage.tickets.sync import sync_tracker

NODE = "TestAccTPUNode_tpuNodeFullExample"
BASIC = "TestAccTPUNode_tpuNodeBasicExample"
MARCH = "C..C..C..C..C..C..C..C..C...C.."
TOKEN_VARIABLE = "STAND_IN_TOKEN"


def night(index):
    return FIRST_NIGHT + timedelta(days=index)


def before_night(index):
    return at(night(index), hour=0)


def add_nights(project, marks_by_test, **options):
    """Continues the project's history."""
    return store_history(project, marks_by_test, first=project.latest_night + timedelta(days=1), **options)


def signature_of(project, mark):
    return project.signatures.get(key=classify(MESSAGES[mark]).signature)


def named(project, name=NODE):
    return project.tests.get(name=name)


def references(project):
    """The tickets of each failure, oldest first."""
    coverage = Coverage(project)
    failures = project.failures.order_by("night", "test__name").values_list("signature", "test", "suite")
    return [[ticket.reference for ticket in coverage.tickets_for(*failure)] for failure in failures]


def sentences(ticket):
    return {each.variant.name: each.sentence for each in ticket.verifications.all()}


def connect(project, server, **options):
    tracker = Tracker(
        project=project,
        kind=server.kind,
        url=server.page,
        token_env=TOKEN_VARIABLE,
        account=server.user,
        **options,
    )
    tracker.full_clean()
    save_tracker(tracker)
    return tracker


def sync(tracker):
    """Also ends any pause for a rate limit."""
    Tracker.objects.update(paused_until=timezone.now())
    assert sync_tracker(tracker)
    return tracker.error
