"""Short ways to set reports up. Histories begin on Wednesday 1 March 2023."""

from tests.histories import at
from tests.triage.tickets.arrangements import night
from triage.figures.weeks import Week
from triage.reports.content.news import gather
from triage.reports.delivery import deliver
from triage.reports.models import Mail, Subscription
from triage.reports.queueing import queue_due
from triage.reports.scope import Scope

# Nights 33 to 39 are Monday 3 to Sunday 9 April, and their report is due on the Monday after.
NIGHTS = 40
WEEK = Week(night(NIGHTS - 1))
DUE = at(night(NIGHTS), hour=8)


def ending(marks, before="."):
    """A history whose last nights are these."""
    return marks.rjust(NIGHTS, before)


def steady(count=20, nights=NIGHTS):
    return {f"TestSteady{number}": "." * nights for number in range(count)}


def news_of(project, week=WEEK, **scope):
    return gather(Scope(project, **scope), week)


def section(news, title):
    return next((each for each in news.sections if each.title == title), None)


def titles(news, title):
    return [item.title for item in section(news, title).items] if section(news, title) else []


def subscribe(project, who="team@example.com", **options):
    reader = {"list_address": who} if isinstance(who, str) else {"user": who}
    subscription = Subscription(project=project, **reader, **options)
    subscription.start()
    return subscription


def tick():
    """What beat and a worker do between them."""
    queue_due(Subscription.objects.all())
    for mail in Mail.objects.due().order_by("pk"):
        deliver(mail.pk)
