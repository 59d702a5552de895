"""Every route in the URLconf, opened and posted to by every kind of visitor."""

import re
from itertools import product

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.db import transaction
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from ingest.models import Upload
from tests.ingest.uploads.samples import report
from tests.triage.accounts.routes import NEEDS, ONLY_TOKENS, TOKEN_RIGHTS, Who, addresses_of, routes
from triage.models import Note, Project, Role, Token

FOR_MAINTAINERS = (
    r"admin:(index|app_list|jsi18n|password_change|view_on_site|autocomplete"
    r"|tickets_(ticket|link|suggestion)_|triage_(test|signature)_)"
)
# Even those who may ask get a 404 here: the link is used up, or there is no page.
MISSING = {"first_admin", "join", "api:api-root"}


@pytest.fixture
def users(member):
    users = {Who(role): member(role) for role in Role}
    users[Who.SITE_ADMIN] = User.objects.create_superuser("operator")
    users[Who.OUTSIDER] = User.objects.create_user("outsider")
    Project.objects.create(name="other").memberships.create(user=users[Who.OUTSIDER], role=Role.ADMIN)
    return users


@pytest.fixture
def visitors(users):
    cookies = {Who.STRANGER: ""}
    for who, user in users.items():
        (client := Client()).force_login(user)
        cookies[who] = f"sessionid={client.cookies['sessionid'].value}"
    return cookies


@pytest.fixture
def addresses(project, users):
    return addresses_of(project, users[Who.ADMIN])


def ask(client, cookie, method, address, form=""):
    """Whatever the request changes is undone."""
    with transaction.atomic():
        response = client.generic(
            method, address, form, "application/x-www-form-urlencoded", HTTP_COOKIE=cookie
        )
        response.getvalue()
        transaction.set_rollback(True)
    return response


def hand_over_personal_things(user):
    """Another's note or upload is not found, which would pass for a refusal with no check of the role."""
    Note.objects.update(created_by=user)
    Upload.objects.update(user=user)


def is_refusal(response):
    return response.status_code in (401, 403, 404) or "/login/?next=" in response.get("Location", "")


def is_allowed(name, who, method, public):
    need = NEEDS[name][method == "POST"]
    if name in ("home", "search_everywhere") and who == Who.STRANGER:
        return public
    if name in ONLY_TOKENS:
        return False
    if public and need == Who.VIEWER:
        return method == "GET" or who > Who.STRANGER
    return who >= need


@pytest.mark.parametrize("public", [False, True], ids=["private", "public"])
def test_each_route_admits_exactly_its_roles(client, project, users, visitors, addresses, public):
    Project.objects.filter(pk=project.pk).update(public=public)
    client.raise_request_exception = False
    forms = {"merge_signature": f"target={project.signatures.first().key}"}
    wrong = []
    for who, (name, address, _), method in product(Who, addresses, ("GET", "POST")):
        if name == "load_demo" and who == Who.SITE_ADMIN:  # it is slow, and has tests of its own
            continue
        if name in ("inbox_delete_note", "upload_status") and who in users:
            hand_over_personal_things(users[who])
        response = ask(client, visitors[who], method, address, forms.get(name, ""))
        status, allowed = response.status_code, is_allowed(name, who, method, public)
        if (name.startswith("api:") and status == 405) or (name in MISSING and status == 404):
            continue
        if is_refusal(response) == allowed or (status >= 500 and name != "health"):
            wrong.append(f"{method} {name} as {who.name}: {status}")
        assert "script-src" not in (policy := response["Content-Security-Policy"]) and "default-src" in policy
    assert wrong == []


def answers_to(client, secret, address, subject):
    """One for each method that the route takes. A malformed request is refused before its token's rights."""
    fields = {
        "snoozes": {},
        "assignments": {"user": "maintainer"},
        "notes": {"text": "Seen"},
        "links": {"reference": "b/1"},
        "corrections": {"category": "capacity", "cause": "quota"},
    }.get(address.rpartition("/")[2])
    posted = {"data": subject | (fields or {}), "content_type": "application/json"}
    query = {"query_params": subject | {"reference": "b/1", "q": "capacity"}}
    requests = [
        (client.get, query),
        (client.post, {"data": {"file": report()}} if fields is None else posted),
    ]
    for send, options in [*requests, (client.delete, query)]:
        with transaction.atomic():
            response = send(address, headers={"Authorization": f"Bearer {secret}"}, **options)
            transaction.set_rollback(True)
        if response.status_code != 405:
            yield response


def test_each_route_admits_exactly_the_tokens_that_have_its_right(client, project, addresses):
    none, every = (dict.fromkeys(TOKEN_RIGHTS.values(), held) for held in (False, True))
    tokens = {
        "can_read": none,
        **{right: none | {right: True} for right in none},
        "another project's": every | {"project": Project.objects.get(name="other")},
        "revoked": every | {"revoked_at": timezone.now()},
    }
    subject, wrong = {"signature": project.signatures.first().key}, []
    for kind, fields in tokens.items():
        secret = Token.objects.issue(**{"project": project, "name": kind} | fields)
        Note.objects.update(created_by=Token.objects.get(name=kind).author())
        for name, address, filled in addresses:
            if "project" in filled:
                allowed = kind == TOKEN_RIGHTS[name] if name in TOKEN_RIGHTS else kind.startswith("can_")
            elif "slug" in filled and kind == "can_decide":  # no token opens a page
                allowed = False
            else:
                continue
            answers = list(answers_to(client, secret, address, subject))
            if {each.status_code < 300 if allowed else is_refusal(each) for each in answers} != {True}:
                wrong.append(f"{name} with {kind}: {[each.status_code for each in answers]}")
    assert wrong == []


def row_counts():
    return {model: model._base_manager.count() for model in apps.get_models()}


def test_a_projects_objects_are_not_found_through_another_project(client, users, visitors, addresses):
    hand_over_personal_things(users[Who.OUTSIDER])
    for (name, _, filled), method in product(addresses, ("GET", "POST")):
        if "slug" in filled and len(filled) > 1:
            address = reverse(name, kwargs=filled | {"slug": "other"})
            if ask(client, visitors[Who.OUTSIDER], method, address).status_code not in (404, 405):
                # Removing what is not there is no error, so that a second click does no harm.
                assert re.match("remove_|withdraw_|revoke_", name), f"{method} {name}"
                before = row_counts()
                response = client.post(address, {"confirmed": 1}, HTTP_COOKIE=visitors[Who.OUTSIDER])
                assert (response.status_code, row_counts()) == (302, before), name


def test_a_secret_in_an_address_reaches_neither_next_nor_another_site(client, project, visitors, addresses):
    Project.objects.filter(pk=project.pk).update(public=True)
    with_secrets = [(address, filled["token"]) for _, address, filled in addresses if "token" in filled]
    assert with_secrets
    for address, secret in with_secrets:
        response = ask(client, "", "GET", address)
        assert response["Referrer-Policy"] in ("strict-origin", "same-origin")
        assert secret not in response.get("Location", "")
        assert f"next={address}" not in response.text


def test_the_django_admin_opens_only_its_tickets_part_and_only_to_maintainers(client, visitors):
    fillers = {"app_label": "triage", "url": "anything"}
    for name, parameters in routes():
        if name.startswith("admin:") and name not in ("admin:login", "admin:None"):
            address = reverse(name, kwargs={each: fillers.get(each, 1) for each in parameters})
            for who, method in product(set(Who) - {Who.SITE_ADMIN}, ("GET", "POST")):
                response = ask(client, visitors[who], method, address)
                # The outsider is the admin of another project.
                is_open = who not in (Who.STRANGER, Who.VIEWER) and re.match(FOR_MAINTAINERS, name)
                is_sent_back = response.get("Location") == reverse("admin:index")  # finds no such object
                assert is_refusal(response) or is_sent_back or is_open or name == "admin:logout", (
                    f"{method} {name} as {who.name}"
                )
