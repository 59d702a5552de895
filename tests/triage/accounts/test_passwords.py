import re
from datetime import timedelta

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from tests.conftest import PASSWORD
from triage.models import Role

NEW = {"new_password1": "a different long password", "new_password2": "a different long password"}


@pytest.fixture
def user(member):
    user = member(Role.VIEWER)
    user.is_staff = True
    user.save()
    return user


def sign_in(password, address="/accounts/login/", **request):
    return Client().post(address, {"username": "viewer", "password": password}, **request).status_code


@pytest.mark.parametrize("address", ["/accounts/login/", "/admin/login/"])
def test_five_wrong_passwords_lock_that_name_and_address_for_a_while(user, address):
    assert [sign_in("wrong", address) for _ in range(5)] == [200, 200, 200, 200, 429]
    assert sign_in(PASSWORD, address) == 429
    assert sign_in(PASSWORD, address, headers={"X-Forwarded-For": "192.0.2.9"}) == 429
    assert sign_in(PASSWORD, address, REMOTE_ADDR="192.0.2.9") == 302
    with time_machine.travel(timezone.now() + timedelta(minutes=16)):
        assert sign_in(PASSWORD, address) == 302


def test_behind_a_proxy_the_lock_goes_by_the_address_that_the_proxy_saw(user, behind_proxy):
    for made_up in range(5):
        sign_in("wrong", headers={"X-Forwarded-For": f"198.51.100.{made_up}, 192.0.2.1"})
    assert sign_in(PASSWORD, headers={"X-Forwarded-For": "192.0.2.1"}) == 429
    assert sign_in(PASSWORD, headers={"X-Forwarded-For": "192.0.2.2"}) == 302


def test_odd_text_in_a_failed_sign_in_is_only_a_failed_sign_in(client, user):
    form = {"username": "viewer", "password": "wrong", "next": "\0", "\0": "x" * 5000}
    assert client.post("/accounts/login/?a=%00", form).status_code == 200


def test_scripts_can_sign_in_without_a_request(client, user):
    assert not client.login(username="viewer", password="wrong")
    assert client.login(username="viewer", password=PASSWORD)


def test_changing_a_password_signs_the_other_browsers_out(client, user):
    other = Client()
    client.force_login(user)
    other.force_login(user)
    client.post("/accounts/password/", NEW | {"old_password": PASSWORD})
    assert (client.get("/").status_code, other.get("/").status_code) == (200, 302)


def test_a_reset_link_has_the_sites_address_works_once_and_ends_a_lock(client, user, settings, mailoutbox):
    settings.TRIAGE_URL, settings.ALLOWED_HOSTS = "http://triage.example.com", ["*"]
    for _ in range(5):
        sign_in("wrong")
    client.post("/accounts/reset/", {"email": user.email}, headers={"Host": "forged.example.com"})
    link = re.search(r"http://triage\.example\.com(/\S+)", mailoutbox[0].body)[1]

    client.post(client.get(link).url, NEW)
    assert sign_in(NEW["new_password1"]) == 302
    assert "no longer works" in client.get(link).text


def test_asking_for_a_reset_does_not_tell_who_has_an_account(client, user, mailoutbox):
    known, unknown = (
        client.post("/accounts/reset/", {"email": email}, follow=True)
        for email in (user.email, "nobody@example.com")
    )
    assert all("If an account has that address" in page.text for page in (known, unknown))
    assert len(mailoutbox) == 1


def test_an_account_is_sent_only_three_reset_links_an_hour(client, user, mailoutbox):
    answers = {client.post("/accounts/reset/", {"email": user.email.upper()}).url for _ in range(60)}
    assert (len(mailoutbox), answers) == (3, {"/accounts/login/"})
    with time_machine.travel(timezone.now() + timedelta(minutes=61)):
        client.post("/accounts/reset/", {"email": user.email})
    assert len(mailoutbox) == 4


def test_changing_the_e_mail_address_needs_the_password(user, client):
    client.force_login(user)
    for password, address in (("wrong", "viewer@example.com"), (PASSWORD, "new@example.com")):
        client.post("/accounts/email/", {"email": "new@example.com", "password": password})
        user.refresh_from_db()
        assert user.email == address
    assert sign_in(PASSWORD) == 302
