"""Every route in the URLconf, opened and posted to by every kind of visitor."""

from itertools import product

import pytest
from django.contrib.auth.models import User
from django.db import transaction
from django.test import Client
from django.urls import reverse

from tests.triage.accounts.routes import NEEDS, Who, furnish, routes
from triage.models import Project, Role

# Even those who may ask can get a 404 here: the link is used up, the thing is another's, or a form is empty.
MAY_BE_MISSING = {
    "first_admin",
    "join",
    "upload_status",
    "api:api-root",
    "inbox_delete_note",
    "merge_signature",
}


@pytest.fixture
def visitors(member):
    users = {Who(role): member(role) for role in Role}
    users[Who.SITE_ADMIN] = User.objects.create_superuser("operator")
    users[Who.OUTSIDER] = User.objects.create_user("outsider")
    Project.objects.create(name="other").memberships.create(user=users[Who.OUTSIDER], role=Role.ADMIN)
    cookies = {Who.STRANGER: ""}
    for who, user in users.items():
        (client := Client()).force_login(user)
        cookies[who] = f"sessionid={client.cookies['sessionid'].value}"
    return cookies


@pytest.fixture
def addresses(project, visitors):
    """The address of each of the site's own routes."""
    values = furnish(project, User.objects.get(username="admin"))
    found = []
    for name, parameters in routes():
        if not name.startswith("admin:"):
            filled = {each: values.get((name, each), values.get(each)) for each in parameters}
            assert name in NEEDS, f"say in routes.py who may use {name}"
            assert None not in filled.values(), f"say in routes.py how to fill {name}: {filled}"
            found.append((name, reverse(name, kwargs=filled), filled))
    return found


def ask(client, cookie, method, address):
    """Whatever the request changes is undone."""
    with transaction.atomic():
        response = client.generic(method, address, HTTP_COOKIE=cookie)
        response.getvalue()
        transaction.set_rollback(True)
    return response


def is_refusal(response):
    return response.status_code in (401, 403, 404) or "/login/?next=" in response.get("Location", "")


def is_allowed(name, who, method, public):
    need = NEEDS[name][method == "POST"]
    if name == "home" and who == Who.STRANGER:
        return public
    if name == "api:upload_run":  # it takes only tokens
        return False
    if public and need == Who.VIEWER:
        return method == "GET" or who > Who.STRANGER
    return who >= need


@pytest.mark.parametrize("public", [False, True], ids=["private", "public"])
def test_each_route_admits_exactly_its_roles(client, project, visitors, addresses, public):
    Project.objects.filter(pk=project.pk).update(public=public)
    client.raise_request_exception = False
    wrong = []
    for (name, address, _), who, method in product(addresses, Who, ("GET", "POST")):
        if name == "load_demo" and who == Who.SITE_ADMIN:  # it is slow, and has tests of its own
            continue
        response = ask(client, visitors[who], method, address)
        status, allowed = response.status_code, is_allowed(name, who, method, public)
        if (name.startswith("api:") and status == 405) or (name in MAY_BE_MISSING and status == 404):
            continue
        if is_refusal(response) == allowed or (status >= 500 and name != "health"):
            wrong.append(f"{method} {name} as {who.name}: {status}")
        assert "script-src" not in (policy := response["Content-Security-Policy"]) and "default-src" in policy
    assert wrong == []


def test_a_projects_objects_are_not_found_through_another_project(client, visitors, addresses):
    for (name, _, filled), method in product(addresses, ("GET", "POST")):
        if "slug" in filled and len(filled) > 1:
            response = ask(
                client, visitors[Who.OUTSIDER], method, reverse(name, kwargs=filled | {"slug": "other"})
            )
            assert response.status_code in (404, 405), f"{method} {name}"


def test_a_secret_in_an_address_reaches_neither_next_nor_another_site(client, project, visitors, addresses):
    Project.objects.filter(pk=project.pk).update(public=True)
    with_secrets = [(address, filled["token"]) for _, address, filled in addresses if "token" in filled]
    assert with_secrets
    for address, secret in with_secrets:
        response = ask(client, "", "GET", address)
        assert response["Referrer-Policy"] in ("strict-origin", "same-origin")
        assert secret not in response.get("Location", "")
        assert f"next={address}" not in response.text


def test_the_django_admin_is_closed_to_every_project_role(client, visitors):
    fillers = {"app_label": "triage", "url": "anything"}
    for name, parameters in routes():
        if name.startswith("admin:") and name not in ("admin:login", "admin:None"):
            address = reverse(name, kwargs={each: fillers.get(each, 1) for each in parameters})
            for who, method in product(set(Who) - {Who.SITE_ADMIN}, ("GET", "POST")):
                response = ask(client, visitors[who], method, address)
                assert is_refusal(response) or name == "admin:logout", f"{method} {name} as {who.name}"
