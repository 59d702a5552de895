import json
import re
from datetime import timedelta

import pytest
import time_machine
from django.core.management import CommandError, call_command
from django.utils import timezone

from tests.histories import store
from tests.loopback import Reply
from tests.triage.alerts.webhook import SECRET, VARIABLE
from triage.alerts.delivery import deliver
from triage.alerts.models import Alert
from triage.models import Role
from triage.reported import ReportedAttempt, ReportedRun, Status

PINGS = "panic: @channel <!here> <users/all> [a](https://example.com) `b` <at>c</at>"


@pytest.fixture(autouse=True)
def tonight(project):
    passed = ReportedAttempt("@all", "Test`@here`", Status.PASSED)
    failed = passed._replace(status=Status.FAILED, message=PINGS)
    now = timezone.now()
    store(
        project,
        ReportedRun([passed], id="1", started_at=now - timedelta(1)),
        ReportedRun([failed], id="2", started_at=now),
    )


@pytest.mark.parametrize("scheme", ["json://{}/hook", "mmost://{}/3ccdd113474722377935511fc85d3dd4"])
def test_log_text_pings_nobody_and_links_nowhere(hook, scheme):
    call_command("send_alerts", project="provider", to=scheme.format(hook.url.removeprefix("http://")))
    (sent,) = hook.messages
    text = json.dumps(sent, ensure_ascii=False)
    assert "channel" in text
    assert re.findall(r"@\w|<[!\w/]", text) == []
    assert set(re.findall(r"\w+://[\w.]+", text)) == {"http://127.0.0.1"}


def test_a_refusal_is_tried_again_and_never_shows_the_url(destination, hook, caplog):
    hook.fault = lambda request: Reply(f"No such hook: {SECRET}", 404)
    with pytest.raises(CommandError, match="1 alert of 1 could not be sent"):
        hook.news()
    assert "404" in Alert.objects.get().error
    assert SECRET not in Alert.objects.get().error + caplog.text
    hook.fault = None
    assert hook.news() == []
    with time_machine.travel(timezone.now() + timedelta(minutes=1)):
        assert len(hook.news()) == 1


def test_a_message_that_could_not_be_sent_all_day_is_given_up(destination, hook, monkeypatch):
    monkeypatch.delenv(VARIABLE)
    with pytest.raises(CommandError):
        hook.news()
    with time_machine.travel(timezone.now() + timedelta(hours=21)):
        alert = deliver(Alert.objects.get().pk)
    assert (alert.state, hook.requests) == ("failed", [])
    assert f"{VARIABLE} is not set" in alert.error


@pytest.mark.parametrize("url", ["", "nonsense", f"https://127.0.0.1:1/{SECRET}"])
def test_a_url_that_is_not_understood_is_not_repeated(url):
    with pytest.raises(CommandError, match="write jsons://") as refusal:
        call_command("send_alerts", project="provider", to=url)
    assert SECRET not in str(refusal.value)


def test_the_test_button_sends_one_message_and_the_log_shows_it(project, destination, hook, admin_client):
    project.destinations.update(topics=["fix"])
    for _ in range(2):
        admin_client.post(project.url("test_destination", destination.pk))
    assert hook.news() == ["A test from Flake Triage"]
    page = admin_client.get(project.url("alerts")).text
    assert "A test from Flake Triage" in page
    assert SECRET not in page
    assert "<at>" not in page


def test_only_a_superuser_names_the_variable(project, destination, client, admin_client, member):
    form = {"name": "ops", "url_env": "OTHER", "topics": ["night"]}
    client.force_login(member(Role.ADMIN, "lead"))
    client.post(project.url("destination", destination.pk), form)
    assert list(project.destinations.values_list("name", "url_env", "topics")) == [
        ("ops", VARIABLE, ["night"])
    ]
    for name in ("SECRET_KEY", "jsons://example.com/hook"):
        admin_client.post(project.url("add_destination"), form | {"name": "new", "url_env": name})
    assert project.destinations.count() == 1
