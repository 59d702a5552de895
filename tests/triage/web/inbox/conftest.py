import pytest

from triage.models import Role


@pytest.fixture
def maintainer(client, member):
    user = member(Role.MAINTAINER)
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    return user
