"""Every form of every page is sent twice, with each of its buttons, and must have one effect."""

from copy import deepcopy
from urllib.parse import urljoin

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode
from lxml import html

from tests.histories import store_history
from tests.triage.accounts.routes import addresses_of
from triage.accounts.first_admin import setup_path
from triage.models import Invitation, Merge
from triage.teaching.merging import merge

REPORT = b'<testsuite><testcase classname="tpu" name="TestAccNode"/></testsuite>'
TYPED = {
    "reference": "b/77",
    "text": "team,suite\ndata,tpu",
    "name": "typed",
    "project": "typed",
    "url_env": "TYPED",
    "email": "typed@example.com",
    "address": "typed@example.com",
    "suite": "emr",
}
# Signing out has its own test, and connecting a source would ask its server.
NOT_SENT = ("/logout/", "/connect/")


def contents():
    models = (model for model in apps.get_models() if model._meta.app_label != "sessions")
    rows = {model._meta.label: list(model._base_manager.order_by("pk").values()) for model in models}
    for project in rows["triage.Project"]:
        del project["edition"]
    return rows


def submissions(page, address):
    for form in page.xpath("//form[@method='post']"):
        data = {}
        for name, value in form.form_values():
            data.setdefault(name, []).append(value or TYPED.get(name, ""))
        for field in form.xpath(".//input[not(@value)][@name] | .//select[@required or @name='label']"):
            if field.tag == "select":
                data[field.name] = [data.get(field.name, [""])[0] or field.value_options[-1]]
            elif field.type != "file" and field.type != "checkbox":
                data[field.name] = [TYPED.get(field.name, "")]
        files = form.xpath(".//input[@type='file' and @name='results']/@name")
        for button in form.xpath(".//button[not(@type='button' or @disabled)]"):
            pressed = {button.get("name"): [button.get("value", "")]} if button.get("name") else {}
            yield (
                urljoin(address, button.get("formaction") or form.get("action") or ""),
                data | pressed,
                files,
            )


def test_each_has_one_effect(project, admin_user, mailoutbox):
    client = Client(enforce_csrf_checks=True)
    client.force_login(admin_user)
    forms = {}
    for _, address, _ in addresses_of(project, admin_user):
        if (page := client.get(address)).status_code == 200 and "html" in page["Content-Type"]:
            for target, data, files in submissions(html.fromstring(page.text), address):
                forms.setdefault((target, *sorted(data)), (target, data, files))
    before, acted = contents(), set()
    for target, data, files in forms.values():
        if any(part in target for part in NOT_SENT):
            continue
        with transaction.atomic():
            seen = []
            for _ in range(2):
                sent = {name: SimpleUploadedFile("report.xml", REPORT) for name in files}
                answer = client.post(target, data | sent)
                seen.append((answer.status_code, answer.get("Location"), len(mailoutbox), contents()))
            assert seen[0] == seen[1], target
            assert seen[0][0] in (200, 302), target
            acted |= {target} if seen[0][-1] != before else set()
            transaction.set_rollback(True)
    assert len(acted) >= 35, sorted(acted)


def test_a_reloaded_invitation_is_not_revived(project, admin_client):
    form = {"role": 1, "request_key": "once"}
    links = [admin_client.post(project.url("members"), form).context["link"] for _ in range(2)]
    assert links[0] == links[1]
    Invitation.objects.get().delete()
    admin_client.post(project.url("members"), form)
    assert not Invitation.objects.exists()


def test_a_merge_page_that_was_left_open_merges_nothing_else(project, admin_client):
    store_history(project, {"TestA": "CDT"})
    opened, elsewhere, target = project.signatures.all()
    merge(opened, elsewhere)
    answer = admin_client.post(
        project.url("merge_signature", opened.key), {"target": target.key}, follow=True
    )
    assert "Nothing changed" in answer.text
    assert Merge.objects.count() == 1


def invitation_link(project):
    admin = User.objects.create_superuser("admin")
    client = Client()
    client.force_login(admin)
    return client.post(project.url("members"), {"role": 1, "request_key": "once"}).context["link"]


def reset_link(project):
    user = User.objects.get(username="maria")
    return reverse(
        "password_reset_confirm",
        args=[urlsafe_base64_encode(b"%d" % user.pk), default_token_generator.make_token(user)],
    )


SIGNED_OUT = {
    "the first admin": (lambda project: setup_path(), "sam", "/"),
    "joining": (invitation_link, "sam", "/p/"),
    "asking for a reset": (lambda project: reverse("password_reset"), "maria", "/accounts/login/"),
    "a new password": (reset_link, "maria", "/accounts/login/"),
    "signing in": (lambda project: reverse("login"), "maria", "/"),
}


@pytest.mark.parametrize("form", SIGNED_OUT)
def test_a_signed_out_visitors_form_has_one_effect(project, mailoutbox, settings, form):
    settings.HAS_MAIL_SERVER = True
    address_of, name, destination = SIGNED_OUT[form]
    password = "a horse, correctly stapled"
    User.objects.create_user("maria", "maria@example.com", password)
    client = Client(enforce_csrf_checks=True)
    page = client.get(address_of(project), follow=True)
    [(target, data, _)] = submissions(html.fromstring(page.text), page.request["PATH_INFO"])
    data |= {field: password for field in data if "password" in field}
    data |= {"username": name, "email": f"{name}@example.com"}
    cookies, before, seen = deepcopy(client.cookies), contents(), []
    for _ in range(2):
        client.cookies = deepcopy(cookies)  # a double click drops the first answer
        answer = client.post(target, data)
        seen.append((answer.status_code, answer.get("Location"), len(mailoutbox), contents()))
    assert seen[0][-1] != before
    assert seen[1][0] == 302 and seen[1][1].startswith(destination)
    if form == "signing in":  # both are noted as sign-ins, and the browser keeps the second session
        assert client.get(reverse("password_change")).status_code == 200
    else:
        assert seen[0] == seen[1]


@pytest.mark.parametrize("route", ["logout", "password_change"])
def test_a_form_that_ends_its_own_session_gets_the_same_answer(db, route):
    old, new = "a horse, correctly stapled", "a staple, correctly horsed"
    client = Client(enforce_csrf_checks=True)
    client.force_login(User.objects.create_user("maria", password=old))
    data = {"old_password": old, "new_password1": new, "new_password2": new}
    data["csrfmiddlewaretoken"] = str(client.get(reverse("password_change")).context["csrf_token"])
    cookies, places = deepcopy(client.cookies), []
    for _ in range(2):
        client.cookies = deepcopy(cookies)
        places.append(client.post(reverse(route), data)["Location"])
    assert places == ["/", "/"]


def test_signing_out_of_a_session_that_has_ended_leads_home(client, db):
    assert client.post(reverse("logout")).url == reverse("home")
