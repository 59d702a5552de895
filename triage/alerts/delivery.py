"""Sends alerts. One is marked as sent only after its destination took it, so a crash cannot lose it."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from triage.alerts import transport
from triage.alerts.messages import Message
from triage.alerts.models import Alert
from triage.lib.errors import RemoteError
from triage.lib.token_variables import token_in
from triage.models.jobs import backoff, leased

FIRST_WAIT = timedelta(seconds=10)
# By then the next night has its own message.
TOO_LATE = timedelta(hours=20)


def due_alerts() -> QuerySet[Alert]:
    """Each waits for its destination's earlier ones, so that an update never comes before its night."""
    waiting = Alert.objects.filter(state=Alert.State.WAITING)
    earlier = waiting.filter(destination=OuterRef("destination"), pk__lt=OuterRef("pk"))
    return waiting.due().filter(Q(is_test=True) | ~Exists(earlier)).order_by("pk")


def deliver(alert_id: int) -> Alert | None:
    """One attempt. None if it is not due, or another worker has it."""
    with leased(due_alerts(), alert_id) as lease:
        if not lease:
            return None
        alert, now = lease.row, timezone.now()
        if now - alert.created_at > TOO_LATE:
            error = f"{alert.error} It is too old to send now.".strip()
            lease.update(state=Alert.State.FAILED, error=error, next_attempt_at=None)
            return alert
        try:
            transport.send(
                token_in(alert.destination.url_env), Message(alert.title, alert.body, alert.colour)
            )
        except RemoteError as error:  # even a missing variable can be put right in time
            again = None if alert.is_test else now + backoff(alert.attempts, FIRST_WAIT)
            state = Alert.State.WAITING if again else Alert.State.FAILED
            lease.update(state=state, error=str(error), next_attempt_at=again)
        else:
            lease.update(state=Alert.State.SENT, sent_at=timezone.now(), error="", next_attempt_at=None)
        return alert
