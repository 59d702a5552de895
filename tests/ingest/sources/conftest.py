from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import call_command
from django.utils import timezone

from ingest.models import Source
from tests.ingest.servers.stand_ins import TeamCityStandIn
from triage.models import Role


@pytest.fixture
def maintainer(client, member):
    client.force_login(member(Role.MAINTAINER))
    return client


@pytest.fixture
def ci():
    with TeamCityStandIn() as stand_in:
        yield stand_in


@pytest.fixture
def ago():
    midnight = timezone.now().replace(hour=0, minute=30, second=0, microsecond=0)
    return lambda days: midnight - timedelta(days=days)


@pytest.fixture
def waits(monkeypatch):
    """Records the pauses between tries instead of sitting through them."""
    asked = []
    monkeypatch.setattr("time.sleep", asked.append)
    return asked


@pytest.fixture
def command(db):
    def run(*arguments):
        output = StringIO()
        call_command(*arguments, stdout=output, stderr=output)
        return output.getvalue()

    return run


@pytest.fixture
def add_source(command):
    def add(stand_in, *flags):
        command("add_source", stand_in.kind, stand_in.page_url, "--project", "provider", *flags)
        return Source.objects.last()

    return add
