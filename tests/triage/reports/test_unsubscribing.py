from urllib.parse import urlsplit

import pytest
from django.test import Client

from tests.triage.reports.arrangements import DUE, subscribe, tick
from tests.triage.reports.mail_server import part
from triage.reports.models import Subscription


@pytest.fixture
def message(project, clock, smtp, settings):
    settings.TRIAGE_URL = "https://flake-triage.engineering.departments.example.com"
    subscribe(project)
    clock.move_to(DUE)
    tick()
    return smtp.messages[0]


def path_in(message):
    return urlsplit(message["List-Unsubscribe"].strip("<> ")).path


def test_the_link_is_in_the_headers_and_in_both_parts(message):
    url = Subscription.objects.get().unsubscribe_url
    assert dict(message.raw_items())["List-Unsubscribe"].strip() == f"<{url}>"
    assert message["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"
    assert url in part(message, "plain") and url in part(message, "html")


def test_opening_the_link_changes_nothing(message, client):
    assert "Unsubscribe?" in client.get(path_in(message)).text
    assert Subscription.objects.get().next_due_at


def test_one_click_needs_no_cookie_and_can_be_repeated(message):
    for _ in range(2):
        response = Client(enforce_csrf_checks=True).post(path_in(message), {"List-Unsubscribe": "One-Click"})
        assert response.status_code == 200
    assert Subscription.objects.get().next_due_at is None


def test_another_token_changes_nothing(message, client):
    assert client.post(path_in(message)[:-3] + "/").status_code == 404
    assert Subscription.objects.get().next_due_at
