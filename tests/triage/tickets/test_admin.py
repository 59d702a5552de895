import pytest
from django.contrib import admin
from django.contrib.auth.models import Permission

from tests.histories import store_history
from tests.triage.accounts.routes import furnish
from tests.triage.tickets.arrangements import BASIC, NODE, connect, named, references, signature_of
from triage.models import Project, Role
from triage.tickets.linking import link_ticket
from triage.tickets.models import Link


@pytest.fixture(autouse=True)
def history(project):
    store_history(project, {NODE: "C", BASIC: "D"})


def staff(client, user):
    user.is_staff = True
    user.save()
    user.user_permissions.set(Permission.objects.all())
    client.force_login(user)
    return client


def act(client, page, action, rows, **data):
    return client.post(page, {"action": action, "_selected_action": [row.pk for row in rows], **data})


@pytest.mark.parametrize("model", ["test", "signature"])
def test_a_ticket_is_linked_to_selected_tests_or_signatures(project, admin_client, model):
    page, rows = f"/admin/triage/{model}/", getattr(project, f"{model}s").all()
    assert "Link ticket" in act(admin_client, page, "link_a_ticket", rows).text
    assert "not a ticket reference" in act(admin_client, page, "link_a_ticket", rows, reference="soon").text
    act(admin_client, page, "link_a_ticket", rows, reference="b/1")
    assert references(project) == [["b/1"], ["b/1"]]


def test_a_link_is_added_found_unlinked_and_restored(project, admin_client, admin_user):
    page = "/admin/tickets/link/"
    assert "Choose a signature" in admin_client.post(f"{page}add/", {"reference": "b/1"}).text
    data = {"reference": "b/1", "signature": signature_of(project, "C").pk, "test": named(project).pk}
    admin_client.post(f"{page}add/", data)
    link = Link.objects.get(created_by=admin_user)
    assert list(admin_client.get(page, {"q": "FullExample"}).context["cl"].result_list) == [link]
    assert admin_client.get(f"{page}{link.pk}/change/").status_code == 200
    act(admin_client, page, "unlink", [link])
    assert references(project) == [[], []]
    act(admin_client, page, "link_again", [link])
    assert references(project) == [[], ["b/1"]]


def test_closing_in_bulk_starts_verification_and_leaves_synced_tickets_alone(project, admin_client, github):
    connect(project, github)
    tickets = [link_ticket(project, reference, test=named(project)).ticket for reference in ("b/1", "#2")]
    act(admin_client, "/admin/tickets/ticket/", "close_as_done", tickets)
    assert [ticket.status for ticket in project.tickets.order_by("pk")] == ["verifying", "open"]
    assert admin_client.get(f"/admin/tickets/ticket/{tickets[0].pk}/change/").status_code == 200


def test_staff_see_and_link_only_in_projects_that_they_maintain(project, client, member):
    other = Project.objects.create(name="other")
    store_history(other, {NODE: "C"})
    link_ticket(other, "b/777", test=named(other))
    staff(client, member(Role.MAINTAINER))
    for model in ("ticket", "link", "suggestion", "tracker"):
        assert "b/777" not in client.get(f"/admin/tickets/{model}/").text
    client.post("/admin/tickets/link/add/", {"reference": "b/1", "test": named(other).pk})
    act(client, "/admin/triage/test/", "link_a_ticket", [named(other)], reference="b/1")
    assert references(other) == [["b/777"]]


def test_only_a_superuser_says_where_a_token_goes(project, client, member, github):
    tracker = connect(project, github)
    staff(client, member(Role.ADMIN))
    assert client.get("/admin/tickets/tracker/add/").status_code == 403
    data = {"url": f"{github.url}/acme/other", "token_env": "OTHER", "issue_type": "Task", "nightly_cap": 1}
    client.post(f"/admin/tickets/tracker/{tracker.pk}/change/", data)
    tracker.refresh_from_db()
    assert (tracker.url, tracker.token_env, tracker.issue_type) == (github.page, "STAND_IN_TOKEN", "Task")


def test_a_maintainer_links_tickets_with_no_permission_granted_by_hand(project, client, member):
    client.force_login(member(Role.MAINTAINER))
    listed = [
        model["object_name"] for app in client.get("/admin/").context["app_list"] for model in app["models"]
    ]
    assert sorted(listed) == ["Link", "Signature", "Suggestion", "Test", "Ticket"]
    picker = {"app_label": "tickets", "model_name": "link", "field_name": "test", "term": "Full"}
    assert [each["text"] for each in client.get("/admin/autocomplete/", picker).json()["results"]] == [
        f"{NODE} (tpu, provider)"
    ]
    client.post("/admin/tickets/link/add/", {"reference": "b/1", "test": named(project).pk})
    assert references(project) == [[], ["b/1"]]


def test_no_list_or_filter_shows_another_project(project, client, member, admin_user):
    hidden = Project.objects.create(name="hidden-project")
    furnish(hidden, admin_user)
    staff(client, member(Role.ADMIN, "lead"))
    for model in admin.site._registry:
        if model._meta.app_label not in ("auth", "axes"):
            page = client.get(f"/admin/{model._meta.app_label}/{model._meta.model_name}/")
            assert "hidden-project" not in page.text, model
            own = {"Project": 1, "Run": 1, "Test": 2, "Signature": 2}.get(model.__name__, 0)
            assert page.context["cl"].result_count == own, model


def test_a_future_date_and_an_empty_link_are_refused_in_words(project, admin_client):
    ticket = link_ticket(project, "b/1", test=named(project)).ticket
    form = {"state": "done", "edited_fix_at_0": "2999-01-01", "edited_fix_at_1": "00:00"}
    form |= {"links-TOTAL_FORMS": 0, "links-INITIAL_FORMS": 0}
    assert (
        "between 1970 and now" in admin_client.post(f"/admin/tickets/ticket/{ticket.pk}/change/", form).text
    )
    assert "has_a_target" not in admin_client.post("/admin/tickets/link/add/", {}).text
