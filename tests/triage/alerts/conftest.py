import pytest

from tests.triage.alerts.webhook import VARIABLE, Webhook


@pytest.fixture
def hook(monkeypatch):
    with Webhook() as webhook:
        monkeypatch.setenv(VARIABLE, webhook.apprise_url)
        yield webhook


@pytest.fixture
def destination(project, hook):
    return project.destinations.create(name="chat", url_env=VARIABLE)
