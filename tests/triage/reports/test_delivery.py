from datetime import timedelta

import pytest
from django.conf import settings

from tests.histories import store_history
from tests.triage.reports.arrangements import DUE, NIGHTS, WEEK, ending, subscribe, tick
from tests.triage.tickets.arrangements import night
from triage.models import Role
from triage.models.jobs import claim
from triage.reports import delivery, queueing
from triage.reports.delivery import deliver
from triage.reports.models import Mail, Report, Subscription
from triage.reports.refusals import MOST_ATTEMPTS

HOUR, A_WEEK = timedelta(hours=1), timedelta(weeks=1)


@pytest.fixture
def subscription(project, clock):
    """Its report is due."""
    subscription = subscribe(project)
    clock.move_to(DUE)
    return subscription


def test_it_is_sent_at_its_hour_and_once_a_week(project, clock, smtp):
    subscribe(project)
    counts = []
    for moment in (DUE - HOUR, DUE, DUE + HOUR, DUE + A_WEEK - HOUR, DUE + A_WEEK):
        clock.move_to(moment)
        tick()
        counts.append(len(smtp.messages))
    assert counts == [0, 1, 1, 1, 2]


def test_two_schedulers_that_read_the_same_row_queue_one_mail(subscription):
    for stale in [Subscription.objects.get(), Subscription.objects.get()]:
        queueing._queue(stale, DUE)
    assert Mail.objects.count() == 1


def test_a_redelivered_task_sends_nothing(subscription, smtp, clock):
    tick()
    clock.shift(2 * settings.LEASE)
    assert deliver(Mail.objects.get().pk) is None
    assert len(smtp.messages) == 1


def test_a_clock_that_is_set_back_sends_nothing_again(subscription, smtp, clock):
    for moment in (DUE, DUE - HOUR, DUE, DUE - 3 * A_WEEK / 7, DUE + HOUR):
        clock.move_to(moment)
        tick()
    assert len(smtp.messages) == 1


def test_a_clock_that_ran_ahead_does_not_silence_later_reports(subscription, clock):
    for moment in (DUE + 50 * A_WEEK, DUE + HOUR, DUE + A_WEEK):
        clock.move_to(moment)
        tick()
    assert Mail.objects.first().last_night == WEEK.after.last


def test_a_later_hour_on_the_same_day_does_not_repeat_the_week(subscription, smtp, clock):
    tick()
    subscription.refresh_from_db()
    subscription.hour = 10
    subscription.start()
    clock.shift(3 * HOUR)
    tick()
    assert len(smtp.messages) == 1


@pytest.mark.parametrize(("days_down", "week"), [(3, WEEK), (16, WEEK.after.after)])
def test_a_site_that_was_down_sends_the_latest_week_that_it_missed(subscription, clock, days_down, week):
    clock.shift(timedelta(days_down))
    tick()
    assert list(Mail.objects.values_list("last_night", "state")) == [(week.last, "sent")]


def test_a_worker_that_died_loses_nothing(subscription, smtp, clock):
    queueing.queue_due(Subscription.objects.all())
    claim(Mail.objects.all(), Mail.objects.get().pk)
    tick()
    assert smtp.messages == []
    clock.shift(settings.LEASE)
    tick()
    assert len(smtp.messages) == 1


def test_a_worker_that_outlasted_its_lease_leaves_the_mail_to_the_next(subscription, smtp, clock):
    queueing.queue_due(Subscription.objects.all())
    slow = claim(Mail.objects.all(), Mail.objects.get().pk)
    clock.shift(settings.LEASE)
    tick()
    delivery._attempt(slow, subscription.scope)
    assert len(smtp.messages) == 1


@pytest.mark.parametrize("answer", ["451 Try later", "554 Not today", None])
def test_a_refusing_server_is_retried_with_the_report_as_first_written(
    project, subscription, smtp, clock, answer
):
    if answer:
        smtp.answer = answer
    else:
        smtp.stop()
    tick()
    tick()
    mail = Mail.objects.get()
    assert (mail.state, mail.attempts) == ("waiting", 1)
    assert (answer or "refused") in mail.error

    store_history(project, {"TestNode": ending("")})
    smtp.answer = "250 OK"
    if not answer:
        smtp.start()
    clock.shift(HOUR)
    tick()
    assert [message["Subject"] for message in smtp.messages] == [mail.report.subject]
    assert list(Mail.objects.values_list("state", "error")) == [("sent", "")]


def test_it_gives_up_in_the_end_and_can_be_tried_again(subscription, smtp, clock):
    smtp.answer = "451 Try later"
    tick()
    Mail.objects.update(attempts=MOST_ATTEMPTS - 1)
    clock.shift(HOUR)
    tick()
    assert Mail.objects.get().state == "failed"
    smtp.answer = "250 OK"
    Mail.objects.get().try_again()
    tick()
    assert len(smtp.messages) == 1


def test_a_bad_address_fails_alone(project, clock, smtp):
    for name in ("gone", "busy", "team"):
        subscribe(project, f"{name}@example.com")
    smtp.refused_addresses = {"gone@example.com": "550 No such user", "busy@example.com": "450 Greylisted"}
    clock.move_to(DUE)
    tick()
    assert [mail.state for mail in Mail.objects.order_by("address")] == ["waiting", "failed", "sent"]
    assert Report.objects.count() == 1


def test_an_error_after_the_server_took_it_is_no_reason_to_send_again(subscription, smtp):
    smtp.goodbye = "421 Closing"
    tick()
    assert Mail.objects.get().state == "sent"


@pytest.mark.parametrize("queued_first", [False, True])
@pytest.mark.parametrize("loss", ["membership", "account", "subscription"])
def test_whoever_loses_access_or_leaves_gets_no_more(project, member, clock, smtp, loss, queued_first):
    user = member(Role.VIEWER)
    subscription = subscribe(project, user)
    clock.move_to(DUE)
    if queued_first:
        queueing.queue_due(Subscription.objects.all())
    if loss == "membership":
        project.memberships.all().delete()
    elif loss == "account":
        project.public, user.is_active = True, False
        project.save()
        user.save()
    else:
        subscription.end()
    tick()
    assert smtp.messages == []
    assert [mail.state for mail in Mail.objects.all()] == ["cancelled"] * queued_first


def test_a_kept_report_is_frozen(project, subscription):
    store_history(project, {"TestNode": ending("")})
    tick()
    store_history(project, {"TestLate": "DDDDD"}, first=night(NIGHTS - 5), suite="emr")
    assert Report.objects.get().subject == "provider: a quiet week, failure rate 0% (was 0%)"
