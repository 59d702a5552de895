import pytest
from django.contrib.auth.models import User
from django.test import Client

from triage.accounts.first_admin import setup_path
from triage.models import Role

PAGE = "/p/provider/tests/"


def through_proxy(name, **headers):
    return Client(headers={"X-Forwarded-User": name, **headers})


def test_the_header_signs_a_member_in(behind_proxy, member):
    member(Role.VIEWER)
    assert through_proxy("viewer").get(PAGE).status_code == 200


def test_the_header_means_nothing_from_another_address(behind_proxy, member):
    member(Role.VIEWER)
    visitor = through_proxy("viewer", **{"X-Forwarded-For": "127.0.0.1"})
    assert visitor.get(PAGE, REMOTE_ADDR="192.0.2.1").status_code == 302


def test_the_header_means_nothing_unless_it_is_set_up(member):
    member(Role.VIEWER)
    assert through_proxy("viewer").get(PAGE, REMOTE_USER="viewer").status_code == 302


def test_a_new_name_gets_an_account_with_no_role_and_no_password(behind_proxy, project):
    assert through_proxy("new", **{"X-Forwarded-Email": "new@example.com"}).get(PAGE).status_code == 404
    user = User.objects.get()
    assert (user.email, user.has_usable_password()) == ("new@example.com", False)


def test_the_session_follows_the_header(behind_proxy, member, client):
    member(Role.VIEWER)
    names = ["viewer", "other", "viewer"]
    statuses = [client.get(PAGE, headers={"X-Forwarded-User": name}).status_code for name in names]
    assert [*statuses, client.get(PAGE).status_code] == [200, 404, 200, 302]


@pytest.mark.parametrize("name", ["", "x" * 151, "deactivated"])
def test_a_name_that_cannot_sign_in_stays_a_stranger(behind_proxy, project, name):
    User.objects.create_user("deactivated", is_active=False)
    assert through_proxy(name).get(PAGE).status_code == 302


def test_the_first_admin_can_be_someone_whom_the_proxy_signed_in(behind_proxy, db):
    through_proxy("operator").post(setup_path())
    assert User.objects.get(is_superuser=True).username == "operator"
