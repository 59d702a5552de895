from typing import Any
from urllib.parse import urlencode

from django.urls import reverse

from triage.models import Project


def address(project: Project, route: str, *args: Any, **parameters: Any) -> str:
    """A page's address, without the parameters that have no value."""
    query = urlencode({name: value for name, value in parameters.items() if value})
    return reverse(route, args=[project.slug, *args]) + (f"?{query}" if query else "")


def extended(url: str) -> str:
    """The address, ready to take one more parameter."""
    return url + ("&" if "?" in url else "?")
