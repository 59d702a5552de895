import pytest
from lxml import html

from triage.models import Role


@pytest.fixture
def viewer(client, member):
    user = member(Role.VIEWER)
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    return user


@pytest.fixture
def visit(client, viewer, project):
    """Opens one of the project's pages, and parses it."""

    def open_page(path, **parameters):
        response = client.get(f"/p/{project.slug}/{path}", parameters)
        assert response.status_code == 200
        return html.fromstring(response.text)

    return open_page
