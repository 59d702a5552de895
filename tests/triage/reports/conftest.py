from datetime import timedelta

import pytest
import time_machine
from django.core.cache import cache

from tests.triage.reports.arrangements import DUE
from tests.triage.reports.mail_server import MailServer


@pytest.fixture(autouse=True)
def empty_cache():
    cache.clear()


@pytest.fixture
def clock():
    """It starts an hour before the report is due."""
    with time_machine.travel(DUE - timedelta(hours=1)) as traveller:
        yield traveller


@pytest.fixture
def smtp(settings):
    server = MailServer()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
    server.start()
    yield server
    server.stop()
