"""Turns each destination's news into one alert."""

from dataclasses import asdict

from django.db import transaction
from django.utils import timezone

from triage.alerts import messages
from triage.alerts.audience import Audience, Morning
from triage.alerts.models import Alert, Destination
from triage.alerts.news import News
from triage.data.reclassifying import awaits_upgrade
from triage.lib.wakeups import wake
from triage.models import Project


def queue_news(project: Project) -> None:
    destinations = list(project.destinations.select_related("team"))
    project.refresh_from_db()
    if not destinations or _is_changing(project) or awaits_upgrade(project):
        return
    morning = Morning(project, timezone.now())
    found = [(each, News(each, Audience(morning, each.team))) for each in destinations]
    if not _is_changing(project):  # or the news may mix two states
        for destination, news in found:
            if news.parts or asdict(news.memory) != destination.memory:
                _queue(destination, news)


def queue_trial(destination: Destination) -> None:
    message = messages.trial(Audience(Morning(destination.project, timezone.now()), destination.team))
    with destination.project.locked():
        waiting = destination.alerts.filter(is_test=True, state=Alert.State.WAITING).first()
        alert = waiting or destination.alerts.create(is_test=True, **message._asdict())
        wake("alerts.send_alert", alert.pk)


def _is_changing(project: Project) -> bool:
    as_read = Project.objects.filter(pk=project.pk, derived_at=project.derived_at)
    return project.nights.stale().exists() or not as_read.exists()


@transaction.atomic
def _queue(destination: Destination, news: News) -> None:
    # Of two workers, only one finds the row as it read it.
    as_read = Destination.objects.filter(pk=destination.pk, revision=destination.revision)
    if as_read.update(memory=asdict(news.memory), revision=destination.revision + 1) and news.parts:
        message = messages.joined(news.parts)
        destination.alerts.create(night=destination.project.latest_night, **message._asdict())
