from datetime import UTC, datetime

import pytest
from django.db import connection
from django.template import Context, Template
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from tests.histories import store_history
from tests.triage.tickets.arrangements import (
    BASIC,
    NODE,
    before_night,
    connect,
    named,
    references,
    signature_of,
    sync,
)
from triage.models import Project, Role
from triage.tickets.discovery import pending
from triage.tickets.fixes import set_state
from triage.tickets.linking import link_ticket
from triage.tickets.models import Filing, Link, TicketSettings
from triage.tickets.trackers import State


def url(name, *args):
    return reverse(f"tickets:{name}", args=["provider", *args])


@pytest.fixture(autouse=True)
def history(project):
    store_history(project, {NODE: "CCCD", BASIC: "...."})


@pytest.fixture
def maintainer(client, member):
    client.force_login(member(Role.MAINTAINER))
    return client


def test_many_signatures_are_linked_at_once_in_the_maintainers_name(project, maintainer):
    data = {
        "reference": "b/1",
        "signature": [signature_of(project, mark).pk for mark in "CD"],
        "next": "/back/",
    }
    assert maintainer.post(url("link"), data).url == "/back/"
    assert references(project) == [["b/1"]] * 4
    assert {link.created_by.username for link in Link.objects.all()} == {"maintainer"}


def test_a_viewer_can_read_and_draft_but_change_nothing(project, client, member, github):
    connect(project, github)
    link = link_ticket(project, "b/1", test=named(project))
    client.force_login(member(Role.VIEWER))
    for page in (
        url("list"),
        url("ticket", link.ticket_id),
        url("suggestions"),
        f"{url('draft')}?test={link.test_id}",
    ):
        assert client.get(page).status_code == 200
    changes = [url(name) for name in ("link", "suggestions", "draft", "sync", "setup")]
    changes += [url("unlink", link.pk), url("state", link.ticket_id), url("fix_date", link.ticket_id)]
    assert {client.post(page).status_code for page in changes} == {403}


@pytest.mark.parametrize("value", ["abc", "9" * 30, "\0", "²", "99999"])
def test_an_id_that_names_nothing_is_not_found(maintainer, value):
    assert maintainer.post(url("link"), {"reference": "b/1", "test": value}).status_code == 404
    assert maintainer.get(url("draft"), {"signature": value}).status_code == 404


def test_another_projects_tests_and_tickets_are_not_found(maintainer):
    other = Project.objects.create(name="other")
    store_history(other, {NODE: "C"})
    link = link_ticket(other, "b/1", test=named(other))
    assert maintainer.post(url("link"), {"reference": "b/2", "test": link.test_id}).status_code == 404
    assert maintainer.post(url("unlink", link.pk)).status_code == 404
    assert maintainer.get(url("ticket", link.ticket_id)).status_code == 404


def test_a_bad_reference_gets_a_message(project, maintainer):
    response = maintainer.post(url("link"), {"reference": "soon", "test": named(project).pk}, follow=True)
    assert "is not a ticket reference" in response.text


def test_the_list_gives_the_share_with_no_ticket_and_filters(project, maintainer):
    link_ticket(project, "b/1", signature=signature_of(project, "C"))
    assert "<b>25%</b><small>1 of 4</small>" in maintainer.get(url("list")).text
    assert len(maintainer.get(url("list"), {"q": "B/1", "show": "open"}).context["rows"]) == 1
    assert "No ticket matches" in maintainer.get(url("list"), {"show": "fixed"}).text


def test_the_list_takes_as_many_queries_for_one_ticket_as_for_many(project, maintainer):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            maintainer.get(url("list"))
        return len(captured)

    link_ticket(project, "b/1", signature=signature_of(project, "C"), test=named(project))
    few = queries()
    for number in range(2, 8):
        link_ticket(project, f"b/{number}", signature=signature_of(project, "C"))
    assert queries() == few


def test_a_trackers_text_stays_text(project, maintainer, github):
    github.add(f"<img src=x> {NODE}")
    sync(connect(project, github))
    pages = [
        url("suggestions"),
        url("ticket", project.tickets.get().pk),
        f"{url('draft')}?test={named(project).pk}",
    ]
    for page in pages:
        assert "&lt;img src=x&gt;" in maintainer.get(page).text


def test_the_panel_of_a_test_has_the_tickets_of_its_signatures_and_no_others(project, rf):
    link_ticket(project, "b/11", signature=signature_of(project, "C"))
    link_ticket(project, "b/22", test=named(project, BASIC))
    context = Context({"project": project, "test": named(project), "request": rf.get("/")})
    html = Template("{% load tickets %}{% ticket_panel project test=test %}").render(context)
    assert ("b/11" in html, "b/22" in html, "Unlink" in html) == (True, False, False)


def test_suggestions_are_dismissed_and_accepted_in_bulk(project, maintainer, github):
    for title in (NODE, NODE, "TestAccTPUNode_*"):
        github.add(title)
    sync(connect(project, github))
    last = max(each.pk for each in pending(project))
    maintainer.post(
        url("suggestions"), {"action": "dismiss", "suggestion": pending(project).filter(exact=True)[0].pk}
    )
    maintainer.post(url("suggestions"), {"action": "accept_exact", "last": last})
    assert Link.objects.count() == 1
    maintainer.post(url("suggestions"), {"action": "accept_all", "last": last})
    assert (Link.objects.count(), pending(project).count()) == (3, 0)


def test_a_preview_files_nothing_and_its_form_sent_twice_files_the_edited_text_once(
    project, maintainer, github
):
    connect(project, github)
    page = f"{url('draft')}?test={named(project).pk}"
    data = maintainer.get(page).context["form"].initial | {"title": "TPUs are scarce"}
    assert not Filing.objects.exists()
    assert maintainer.post(page, data).url == maintainer.post(page, data).url
    assert Filing.objects.get().title == "TPUs are scarce"


def test_a_fix_date_is_read_in_the_projects_time_zone_and_must_be_past(project, maintainer):
    Project.objects.update(time_zone="Asia/Tokyo")
    ticket = link_ticket(project, "b/1", test=named(project)).ticket
    set_state(ticket, State.DONE, before_night(4))
    maintainer.post(url("fix_date", ticket.pk), {"fixed_at": "2023-03-04T09:00"})
    for absurd in ("0001-01-01T00:00", "9999-12-31T23:59", "soon"):
        assert (
            "notice error"
            in maintainer.post(url("fix_date", ticket.pk), {"fixed_at": absurd}, follow=True).text
        )
    ticket.refresh_from_db()
    assert (ticket.fixed_at, ticket.status) == (datetime(2023, 3, 4, tzinfo=UTC), "failed_again")


def test_a_projects_admin_can_opt_in_but_not_say_where_a_token_goes(project, client, member, github):
    tracker = connect(project, github)
    client.force_login(member(Role.ADMIN))
    data = {"kind": "jira", "url": f"{github.url}/browse/OPS", "token_env": "OTHER_TOKEN", "nightly_cap": 2}
    data |= {"issue_type": "Bug", "keeps_comment": "on"}
    assert client.post(url("add_tracker"), data).status_code == 403
    client.post(url("tracker", tracker.pk), data)
    tracker.refresh_from_db()
    assert (tracker.url, tracker.token_env, tracker.keeps_comment) == (github.page, "STAND_IN_TOKEN", True)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"url": "https://example.com"}, "Give the repository"),
        ({"token_env": "ghp_abc123"}, "not the token"),
        ({"token_env": "SECRET_KEY"}, "own secrets"),
        ({"api_url": "https://example.com"}, "Leave this empty"),
        ({"kind": "jira", "url": "https://example.com/browse/OPS", "api_url": "acme"}, "cloud id"),
    ],
)
def test_a_badly_described_tracker_is_refused(project, admin_client, github, change, cause):
    data = {"kind": "github", "url": github.page, "issue_type": "Bug", "nightly_cap": 3}
    assert cause in admin_client.post(url("add_tracker"), data | change).text
    assert not project.trackers.exists()


def test_a_projects_template_is_checked_and_then_used(project, admin_client):
    assert (
        "$nope is not available" in admin_client.post(url("setup"), {"title": "$nope", "body": "$tests"}).text
    )
    assert not TicketSettings.objects.exists()
    admin_client.post(url("setup"), {"title": "[$category] $suite", "body": "$tests"})
    assert (
        admin_client.get(url("draft"), {"test": named(project).pk}).context["draft"].title == "[capacity] tpu"
    )
