import pytest
from lxml import html

from tests.histories import store_history
from tests.triage.inbox.reading import many, night, rows, store_suites
from tests.triage.web.inbox.test_actions import post
from tests.triage.web.inbox.test_front_page import INBOX, text_of
from triage.decisions import signatures as decisions
from triage.models import Note
from triage.tickets.models import Link

pytestmark = pytest.mark.usefixtures("maintainer")


@pytest.fixture
def key(client, project):
    sound = many(60, "." * 9, "TestSound")
    store_suites(project, {"sql": {"TestOld": "C" * 9, **sound}, "tpu": many(4, "." * 8 + "C")})
    return html.fromstring(client.get(INBOX).content).xpath("//input[@name='cluster']/@value")[0]


def test_a_cluster_is_snoozed_assigned_and_noted(client, project, maintainer, key):
    title = "“4 tests in tpu broke together”"
    assert post(client, "inbox/snooze/", cluster=key, days=0) == f"Snoozed {title} until it gets worse."
    post(client, "inbox/assign/", cluster=key, user=maintainer.pk)
    post(client, "inbox/notes/", cluster=key, text="Asked the cloud")
    (row,) = (each for each in rows(project) if each.cluster)
    assert (row.is_snoozed, row.decisions.assignment.user) == (True, maintainer)
    assert "Asked the cloud" in text_of(client.get(INBOX))
    post(client, f"inbox/notes/{Note.objects.get().pk}/delete/")
    post(client, "inbox/end-snooze/", cluster=key)
    assert (Note.objects.count(), rows(project)[0].placement.group) == (0, "together")


def test_a_cluster_is_drafted_and_linked_test_by_test(client, key):
    draft = client.get(f"{INBOX}tickets/draft/", {"cluster": key}).context["draft"].body
    assert all(name in draft for name in many(4, ""))
    assert "TestOld" not in draft
    assert post(client, "tickets/link/", cluster=key, reference="b/1") == "Linked b/1 to 4 tests."
    assert sorted(Link.objects.values_list("signature", "test__name")) == [
        (None, name) for name in many(4, "")
    ]


def test_a_cluster_that_has_ended_or_never_was_changes_nothing(client, project, key):
    store_history(project, many(4, "."), first=night(9))
    for each in (key, "x", "2023-03-09.\x00"):
        assert "no longer a row" in post(client, "inbox/snooze/", cluster=each, days=0)
        assert "no longer a row" in post(client, "tickets/link/", cluster=each, reference="b/1")
        assert client.get(f"{INBOX}tickets/draft/", {"cluster": each}).status_code == 302


def test_a_row_lists_all_its_tests(client, project):
    store_history(project, many(40, "....E"))

    def names(**query):
        return html.fromstring(client.get(INBOX, query).content).xpath(
            "//*[contains(@class, 'row-tests')]//a"
        )

    assert names()[-1].text == "Show all 40"
    assert {each.text_content() for each in names(tests=rows(project)[0].key)} == set(many(40, ""))


def test_a_woken_rows_page_does_not_say_snoozed(client, project):
    store_history(project, {"TestOld": "C" * 8, "TestA": "." * 8})
    signature = project.signatures.get()
    decisions.snooze(project, [signature], 0, None)
    assert "Snoozed Until it gets worse" in text_of(client.get(signature.get_absolute_url()))
    store_history(project, {"TestOld": "CC", "TestA": "CC"}, first=night(8))
    page = text_of(client.get(signature.get_absolute_url()))
    assert ("Snoozed" in page, "back in the inbox" in page) == (False, True)
