import re
from datetime import timedelta

import pytest
import time_machine
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from tests.conftest import PASSWORD
from tests.programs import free_port
from triage.models import Role

MEMBERS = "/p/provider/members/"
NEW_USER = {"username": "newcomer", "password1": PASSWORD, "password2": PASSWORD}


@pytest.fixture
def admin(client, member):
    client.force_login(member(Role.ADMIN))
    return client


def invite(admin, role=Role.MAINTAINER, email=""):
    return admin.post(MEMBERS, {"role": role.value, "email": email}).context["link"]


def accept(link, visitor=None, form=NEW_USER):
    visitor = visitor or Client()
    opened = visitor.get(link)
    return visitor.post(opened.url, form) if opened.status_code == 302 else opened


def test_a_link_creates_one_account_with_its_role(admin, project):
    link = invite(admin)
    assert accept(link).url == project.get_absolute_url()
    assert project.role_of(User.objects.get(username="newcomer")) == Role.MAINTAINER
    assert accept(link, form=NEW_USER | {"username": "second"}).status_code == 404


def test_under_single_sign_on_a_link_cannot_claim_a_name(admin, project, behind_proxy):
    link = invite(admin)
    assert accept(link).url.startswith("/accounts/login/")
    assert not User.objects.filter(username="newcomer").exists()
    accept(link, Client(headers={"X-Forwarded-User": "newcomer"}), form={})
    assert project.role_of(User.objects.get(username="newcomer")) == Role.MAINTAINER


def test_of_two_who_opened_a_link_only_the_first_joins(admin):
    link, late = invite(admin), Client()
    form_url = late.get(link).url
    accept(link)
    assert late.post(form_url, NEW_USER | {"username": "second"}).status_code == 404
    assert not User.objects.filter(username="second").exists()


def test_a_refused_form_does_not_use_the_link_up(admin):
    link = invite(admin)
    assert accept(link, form=NEW_USER | {"password2": "another"}).status_code == 200
    assert accept(link).status_code == 302


def test_someone_with_an_account_signs_in_first_and_the_secret_stays_out_of_next(admin, project):
    user, visitor, link = User.objects.create_user("colleague", password=PASSWORD), Client(), invite(admin)
    page = visitor.get(link, follow=True)
    assert link.split("/")[-2] not in page.text + page.redirect_chain[-1][0]

    sign_in = re.search(r'href="(/accounts/login/[^"]*)"', page.text)[1]
    visitor.post(visitor.post(sign_in, {"username": "colleague", "password": PASSWORD}).url)
    assert project.role_of(user) == Role.MAINTAINER


def test_accepting_never_lowers_a_role(admin, project):
    accept(invite(admin, Role.VIEWER), admin)
    assert project.memberships.get().role == Role.ADMIN


def test_a_link_ends_after_a_week(admin):
    link = invite(admin)
    with time_machine.travel(timezone.now() + timedelta(days=7, minutes=1)):
        assert accept(link).status_code == 404


def test_a_link_ends_when_it_is_withdrawn(admin, project):
    link = invite(admin)
    admin.post(f"/p/provider/invitations/{project.invitations.get().pk}/withdraw/")
    assert accept(link).status_code == 404


def test_a_link_ends_with_its_makers_role(admin, project):
    link = invite(admin, Role.ADMIN)
    project.memberships.all().delete()
    assert accept(link).status_code == 404


def test_the_mail_links_to_the_sites_own_address(admin, settings, mailoutbox):
    settings.HAS_MAIL_SERVER, settings.TRIAGE_URL = True, "http://triage.example.com"
    link = invite(admin, email="newcomer@example.com")
    assert link.startswith("http://triage.example.com/accounts/join/")
    assert [(mail.to, link in mail.body) for mail in mailoutbox] == [(["newcomer@example.com"], True)]


def test_the_link_is_still_shown_when_the_mail_server_is_down(admin, settings):
    settings.HAS_MAIL_SERVER, settings.EMAIL_BACKEND = True, "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    page = admin.post(MEMBERS, {"role": Role.VIEWER.value, "email": "newcomer@example.com"})
    assert "could not be sent" in page.text
    assert accept(page.context["link"]).status_code == 302
