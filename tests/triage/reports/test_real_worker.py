"""Real schedulers, a real worker and a real SMTP server, each in a process or thread of its own."""

import json

from tests.programs import wait_for
from tests.triage.reports.mail_server import part

PRELUDE = """
import json
from datetime import timedelta
from django.contrib.auth.models import User
from django.utils import timezone
from triage.models import Project
from triage.reports.models import Mail, Subscription
from triage.site.celery import app
"""
# The site was down when these fell due, two days ago.
SUBSCRIBE = """
project, due = Project.objects.create(name="provider"), timezone.now() - timedelta(days=2)
when = {"weekday": due.weekday(), "hour": due.hour, "next_due_at": due}
for name in ("gone", "busy", "team"):
    project.subscriptions.create(list_address=f"{name}@example.com", **when)
project.subscriptions.create(user=User.objects.create_user("former", "former@example.com"), **when)
"""
REDELIVER_AND_RETRY = """
Mail.objects.filter(state="waiting").update(next_attempt_at=timezone.now())
for mail in [*Mail.objects.all()] * 3:
    app.send_task("reports.send_mail", [mail.pk])
app.send_task("reports.wake_due")
"""
STATES = 'print(json.dumps({m.address.split("@")[0]: [m.state, bool(m.error)] for m in Mail.objects.all()}))'


def test_two_schedulers_send_each_overdue_report_once_past_a_bad_address_and_a_refusal(site, smtp):
    def shell(code):
        return site.run("shell", "--verbosity", "0", "--command", PRELUDE + code).stdout

    def wait_for_states(**expected):
        wait_for(lambda: json.loads(shell(STATES)) == expected, f"mails to be {expected}")

    site.env["EMAIL_URL"] = smtp.url
    smtp.refused_addresses = {"gone@example.com": "550 No such user", "busy@example.com": "451 Try later"}
    site.run("migrate")
    shell(SUBSCRIBE)
    for command in ("beat", "beat", "worker"):
        site.start(command)

    wait_for(lambda: smtp.messages, "the first mail")
    wait_for_states(gone=["failed", True], busy=["waiting", True], team=["sent", False])
    del smtp.refused_addresses["busy@example.com"]
    shell(REDELIVER_AND_RETRY)
    wait_for_states(gone=["failed", True], busy=["sent", False], team=["sent", False])

    assert smtp.recipients == ["busy@example.com", "team@example.com"]
    assert "No test results this week" in part(smtp.messages[0], "html")
