import pytest
import time_machine
from django.utils import timezone

from triage.models import Token
from triage.web.tokens.views import SHOWN_AGAIN_WITHIN

PAGE = "/p/provider/tokens/"


@pytest.fixture
def form(admin_client, project):
    return {"name": "bot", "request_key": admin_client.get(PAGE).context["form"]["request_key"].value()}


def test_a_double_click_makes_one_token_and_shows_it(admin_client, form):
    first, second = (admin_client.post(PAGE, form).context for _ in range(2))
    assert first["secret"] == second["secret"]
    assert Token.objects.matching(second["secret"]) == Token.objects.get()
    admin_client.post(PAGE, form | {"request_key": second["form"]["request_key"].value()})
    assert Token.objects.count() == 2


def test_a_later_reload_neither_makes_nor_shows_a_token(admin_client, form):
    secret = admin_client.post(PAGE, form).context["secret"]
    with time_machine.travel(timezone.now() + SHOWN_AGAIN_WITHIN * 2):
        page = admin_client.post(PAGE, form, follow=True).text
    assert ("already created" in page, secret in page, Token.objects.count()) == (True, False, 1)


def test_a_token_may_decide_only_if_that_was_ticked(admin_client, form):
    admin_client.post(PAGE, form | {"can_upload": "on"})
    admin_client.post(PAGE, form | {"can_decide": "on"})
    assert [each.rights for each in Token.objects.order_by("pk")] == [["read", "upload"], ["read", "decide"]]


def test_revoking_asks_first_and_neither_a_second_click_nor_a_reload_undoes_it(admin_client, form):
    secret = admin_client.post(PAGE, form).context["secret"]
    revoke = f"{PAGE}{Token.objects.get().pk}/revoke/"
    assert "Revoke “bot”?" in admin_client.get(revoke).text
    assert Token.objects.matching(secret)
    for _ in range(2):
        assert "no longer works" in admin_client.post(revoke, {"confirmed": "yes"}, follow=True).text
    admin_client.post(PAGE, form)
    assert not Token.objects.filter(revoked_at=None).exists()
