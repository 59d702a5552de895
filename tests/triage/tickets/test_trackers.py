import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.loopback import Reply
from tests.shared_data import SHARED, needs_shared
from tests.triage.tickets.arrangements import connect
from tests.triage.tickets.stand_ins import CLOUD_ID, TOKEN
from triage.lib.remote import FinalError, TemporaryError
from triage.tickets.references import Reference, TrackerKind, parse_home, parse_jira_gateway
from triage.tickets.trackers import State
from triage.tickets.trackers import github as github_api
from triage.tickets.trackers import jira as jira_api
from triage.tickets.trackers.clients import CLIENTS

CLOSED = datetime(2023, 4, 1, 9, 30, tzinfo=UTC)


def client_of(server, token=TOKEN):
    kind = TrackerKind(server.kind)
    return CLIENTS[kind](parse_home(kind, server.page), token, server.user)


def read(server, issue):
    return client_of(server).read(Reference(server.reference(issue)))


def recorded(name):
    return json.loads((SHARED / "api" / "recorded" / name).read_text())


def test_a_ticket_is_read_with_title_assignee_and_closing_time(server):
    issue = server.add("No TPUs", "Since Monday", assignee="maintainer")
    server.close(issue, CLOSED)
    ticket = read(server, issue)
    assert (ticket.title, ticket.body, ticket.assignee) == ("No TPUs", "Since Monday", "maintainer")
    assert (ticket.state, ticket.closed_at) == (State.DONE, CLOSED)


def test_a_reopened_ticket_is_open_whatever_its_resolution(server):
    issue = server.add("No TPUs")
    server.close(issue, CLOSED)
    server.reopen(issue)
    assert (read(server, issue).state, read(server, issue).closed_at) == (State.OPEN, None)


@pytest.mark.parametrize(
    ("tracker", "reason", "state"),
    [
        ("github", None, State.DONE),
        ("github", "not_planned", State.NOT_PLANNED),
        ("github", "duplicate", State.DUPLICATE),
        ("jira", "Done", State.DONE),
        ("jira", "Won't Do", State.NOT_PLANNED),
        ("jira", "Cannot Reproduce", State.NOT_PLANNED),
        ("jira", "Not A Problem", State.NOT_PLANNED),
        ("jira", "Duplicate", State.DUPLICATE),
    ],
)
def test_closed_does_not_mean_fixed(request, tracker, reason, state):
    server = request.getfixturevalue(tracker)
    issue = server.add("No TPUs")
    server.close(issue, CLOSED, reason)
    assert read(server, issue).state == state


def test_a_moved_ticket_comes_back_under_its_new_reference(server):
    issue = server.add("No TPUs")
    old = Reference(server.reference(issue))
    server.move(issue, "acme/modules" if server.kind == "github" else "CLOUD")
    assert client_of(server).read(old).reference.text == server.reference(issue) != old.text


def test_open_tickets_with_any_of_the_labels_are_listed_once_across_pages(server):
    for number in range(5):
        server.add(f"Wanted {number}", labels=["test-failure", "flaky"][number % 2 :])
    server.add("A feature", labels=["enhancement"])
    server.close(server.add("Old"), CLOSED)
    titles = [ticket.title for ticket in client_of(server).open_tickets("test-failure, flaky")]
    assert sorted(titles) == [f"Wanted {number}" for number in range(5)]


def test_pull_requests_are_not_listed_and_an_unmerged_one_is_no_fix(github):
    pull = github.add("Retry the create", pull_request=True)
    assert list(client_of(github).open_tickets("")) == []
    github.close(pull, CLOSED)
    assert read(github, pull).state == State.NOT_PLANNED


def test_jql_is_kept_inside_the_project_and_loses_its_ordering(jira):
    list(client_of(jira).open_tickets("labels = flaky OR priority = High order by rank"))
    assert jira.requests[-1].query["jql"] == (
        'project = "OPS" AND statusCategory != Done '
        "AND (labels = flaky OR priority = High) ORDER BY created ASC"
    )


def test_a_created_ticket_is_among_the_recent_ones(server):
    server.add("Old", created_at=CLOSED)
    client = client_of(server)
    reference = client.create("Failing", "The body", ["test-failure"], "Bug")
    recent = list(client.created_since(datetime.now(UTC) - timedelta(minutes=5)))
    assert [(ticket.reference, ticket.body) for ticket in recent] == [(reference, "The body")]


def test_comments_are_added_edited_and_listed_across_pages(server):
    reference, client = Reference(server.reference(server.add("No TPUs"))), client_of(server)
    ids = [client.add_comment(reference, text) for text in "abc"]
    client.edit_comment(reference, ids[2], "z")
    assert list(client.comments(reference)) == list(zip(ids, "abz", strict=True))


def test_a_rate_limit_is_temporary_and_names_its_wait(server):
    issue = server.add("No TPUs")
    server.limit_rate(seconds=600)
    with pytest.raises(TemporaryError) as raised:
        read(server, issue)
    assert raised.value.retry_after == pytest.approx(600, abs=30)


def test_a_read_that_is_cut_off_is_repeated_but_a_write_is_not(server):
    server.cut_off_next_answer()
    assert read(server, server.add("No TPUs")).title == "No TPUs"
    server.lose_next_answer("POST")
    with pytest.raises(TemporaryError):
        client_of(server).create("Failing", "The body", [], "Bug")
    assert len(server.writes) == 1


def test_a_wrong_token_is_an_error_and_never_an_empty_list(server):
    with pytest.raises(FinalError, match="token"):
        list(client_of(server, token="stale").open_tickets(""))


def test_an_answer_from_some_other_product_is_a_clear_error(server):
    server.fault = lambda request: Reply({"hello": "world"})
    with pytest.raises(FinalError, match="Check the tracker's URL"):
        list(client_of(server).open_tickets(""))


@pytest.mark.parametrize(
    ("site", "api"),
    [
        ("https://github.com", "https://api.github.com"),
        ("https://git.example.com", "https://git.example.com/api/v3"),
        ("https://acme.ghe.com", "https://api.acme.ghe.com"),
    ],
)
def test_the_api_is_found_from_the_site(site, api):
    assert github_api.api_url(site) == api


@needs_shared
def test_recorded_github_issues_are_read():
    closed = github_api.ticket_from(recorded("github/issue_closed_not_planned.json"), "https://github.com")
    assert closed.reference.url == recorded("github/issue_closed_not_planned.json")["html_url"]
    assert (closed.state, closed.closed_at.isoformat()) == (State.NOT_PLANNED, "2024-02-14T10:21:49+00:00")
    listed = [
        github_api.ticket_from(row, "https://github.com")
        for row in recorded("github/issues_list_with_prs.json")
    ]
    assert {ticket.state for ticket in listed} == {State.OPEN}


@needs_shared
def test_recorded_jira_issues_are_read():
    site = "https://example.atlassian.net"
    assert jira_api.ticket_from(recorded("jira/cloud_issue_v2.json"), site).reference.text == "NTEST-3079"
    resolved_but_open = jira_api.ticket_from(recorded("jira/issue_page_agile.json")["issues"][0], site)
    assert (resolved_but_open.state, resolved_but_open.closed_at) == (State.OPEN, None)


def test_a_github_issue_may_name_only_one_assignee_and_no_closing_time():
    issue = {
        "repository_url": "https://api.github.com/repos/acme/provider",
        "number": 1,
        "title": "Failing test",
        "state": "closed",
        "assignee": {"login": "maintainer"},
    }
    ticket = github_api.ticket_from(issue, "https://github.com")
    assert (ticket.assignee, ticket.state, ticket.closed_at) == ("maintainer", State.DONE, None)


def test_a_scoped_token_goes_to_the_gateway_and_links_stay_on_the_site(project, jira):
    jira.scoped = True
    with pytest.raises(FinalError, match="API URL"):
        list(client_of(jira).open_tickets(""))
    client = connect(project, jira, api_url=f"{jira.gateway}/rest/api/3/").client()
    reference = client.create("Failing", "The body", [], "Bug")
    assert [ticket.reference for ticket in client.open_tickets("")] == [reference]
    assert reference.url == f"{jira.url}/browse/OPS-1"


@pytest.mark.parametrize(
    "pasted",
    [f" {CLOUD_ID.upper()}", f'{{"cloudId":"{CLOUD_ID}"}}', f"https://api.atlassian.com/ex/jira/{CLOUD_ID}/"],
)
def test_the_gateway_is_found_from_what_people_paste(pasted):
    assert parse_jira_gateway(pasted) == f"https://api.atlassian.com/ex/jira/{CLOUD_ID}"


def test_a_secret_in_a_trackers_error_is_masked(server):
    server.fault = lambda request: Reply({"message": "The hook refused ghp_" + "Zq7x" * 9}, 400)
    with pytest.raises(FinalError, match="The hook refused") as raised:
        client_of(server).create("Failing", "The body", [], "Bug")
    assert "Zq7x" not in str(raised.value)
