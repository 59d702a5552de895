"""Sends mails. One is marked as sent only after the server took it, so a crash cannot lose it."""

import logging
from contextlib import suppress

from django.core.mail import get_connection
from django.utils import timezone

from triage.data.reclassifying import upgrade_and_derive
from triage.figures.weeks import Week
from triage.models import Project
from triage.models.jobs import Lease, leased
from triage.reports.backend import mail_folder
from triage.reports.content.sections import one_line
from triage.reports.message import compose
from triage.reports.models import Mail, Report, Subscription
from triage.reports.refusals import judge
from triage.reports.rendering import build_report
from triage.reports.scope import Scope

LONGEST_ERROR = 500

logger = logging.getLogger(__name__)


def deliver(mail_id: int) -> Mail | None:
    """One attempt at a scheduled mail. None if it is not due, or another worker has it."""
    with leased(Mail.objects.all(), mail_id) as lease:
        if not lease:
            return None
        subscription = lease.row.subscription
        if subscription is None or subscription.obstacle:
            reason = subscription.obstacle if subscription else "The subscription was removed."
            lease.update(state=Mail.State.CANCELLED, error=reason, next_attempt_at=None)
        else:
            lease.update(address=subscription.address)
            _attempt(lease, subscription.scope)
        return lease.row


def send_now(project: Project, address: str, week: Week, subscription: Subscription | None = None) -> Mail:
    """It is tried once, as whoever asked is waiting for the answer."""
    mail = Mail.objects.create(
        project=project,
        subscription=subscription,
        scheduled=False,
        address=address,
        last_night=week.last,
        next_attempt_at=None,
        attempts=1,
        state=Mail.State.FAILED,
        error="It was interrupted.",
    )
    _attempt(Lease(mail), subscription.scope if subscription else Scope(project))
    return mail


def _attempt(lease: Lease[Mail], scope: Scope) -> None:
    mail = lease.row
    try:
        report = mail.report or _frozen(scope, Week(mail.last_night))
        if lease.update(report=report) and lease.renew():
            _hand_over(lease, report)
    except Exception as error:  # whatever stops this mail must not stop the others
        if not isinstance(error, OSError):
            logger.exception("The report for %s could not be made", mail)
        reason, wait = judge(error, mail.attempts)
        again = timezone.now() + wait if wait and mail.scheduled else None
        state = Mail.State.WAITING if again else Mail.State.FAILED
        lease.update(state=state, error=one_line(reason, LONGEST_ERROR), next_attempt_at=again)


def _frozen(scope: Scope, week: Week) -> Report:
    upgrade_and_derive(scope.project)
    scope.project.refresh_from_db()
    report = build_report(scope, week)
    Report.objects.bulk_create([report], ignore_conflicts=True)
    return scope.project.reports.get(digest=report.digest)


def _hand_over(lease: Lease[Mail], report: Report) -> None:
    connection = get_connection()
    try:
        connection.open()
        connection.send_messages([compose(lease.row, report)])
        state = Mail.State.WRITTEN if mail_folder() else Mail.State.SENT
        lease.update(state=state, sent_at=timezone.now(), error="", next_attempt_at=None)
    finally:
        with suppress(OSError):  # a server that fumbles its goodbye has still taken the mail
            connection.close()
