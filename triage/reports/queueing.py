"""Turns each subscription that is due into one mail."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from triage.figures.weeks import finished_week
from triage.reports.models import Mail, Subscription

# A report that is due later than this was scheduled while the clock was wrong.
FURTHEST_AHEAD = timedelta(days=8)


def queue_due(subscriptions: QuerySet[Subscription]) -> None:
    now = timezone.now()
    to_move = subscriptions.filter(Q(next_due_at__lte=now) | Q(next_due_at__gt=now + FURTHEST_AHEAD))
    for subscription in to_move.select_related("project", "user").order_by("pk"):
        _queue(subscription, now)


@transaction.atomic
def _queue(subscription: Subscription, now: datetime) -> None:
    """After a stop of several weeks, only the latest week is sent."""
    was_due_at, schedule = subscription.next_due_at, subscription.schedule
    # Of two schedulers, only one finds the row as it read it.
    unchanged = Subscription.objects.filter(pk=subscription.pk, next_due_at=was_due_at)
    moved = unchanged.update(next_due_at=schedule.next_after(now))
    if not (moved and was_due_at and was_due_at <= now) or subscription.obstacle:
        return
    week = finished_week(subscription.project, max(was_due_at, schedule.latest_by(now)))
    Mail.objects.get_or_create(
        subscription=subscription,
        scheduled=True,
        last_night=week.last,
        defaults={"project": subscription.project, "address": subscription.address},
    )
