"""Such an outage is listed under one of its signatures, but told of and decided on as a whole."""

from itertools import permutations

import pytest

from tests.histories import at, store, store_history
from tests.triage.inbox.reading import many, night, only_row
from tests.triage.reports.arrangements import news_of, section, titles
from triage.api.listings import failures_of
from triage.figures.weeks import Week
from triage.inbox.overview import read_inbox
from triage.reported import ReportedAttempt, ReportedRun, Status
from triage.tickets.failure_rows import failure_rows
from triage.tickets.fixes import set_state
from triage.tickets.trackers import State

TITLE = "Nearly all tests failed at once, with no common error"
SUITES, TESTS = ("sql", "tpu", "emr"), many(5, "....")


@pytest.fixture
def fail_on(project):
    """Fails every test on some nights, each time with a message that was never seen."""
    words = map("".join, permutations("ghijkl"))

    def failure(suite, name):
        return ReportedAttempt(suite, name, Status.FAILED, 1, f"Error: {next(words)} is not as it should be")

    def fail(*nights):
        runs = [ReportedRun(id=f"bad-{index}", started_at=at(night(index))) for index in nights]
        for run in runs:
            run.attempts += [failure(suite, name) for suite in SUITES for name in TESTS]
        store(project, *runs)

    for suite in SUITES:
        store_history(project, TESTS, suite=suite)
    fail(4)
    return fail


def decide(client, project, route, **fields):
    fields["signature"] = only_row(project).signature.pk
    return client.post(project.url(route), fields, follow=True).text


def test_the_mail_and_the_tickets_page_count_it_as_one_thing_without_a_ticket(project, fail_on, admin_client):
    listed = section(news_of(project, Week(night(4))), "Signatures with no ticket")
    assert [(each.title, each.figure, each.detail) for each in listed.items] == [
        (TITLE, "15 failures", "15 tests")
    ]
    assert listed.total == 1
    assert TITLE in admin_client.get(project.url("tickets:list")).text


def test_a_ticket_covers_all_of_it_and_its_fix_fails_if_it_goes_on(project, fail_on, admin_client):
    assert f"Linked b/1 to “{TITLE}”" in decide(admin_client, project, "tickets:link", reference="b/1")
    fail_on(5)
    assert only_row(project).placement.group == "handled"
    assert titles(news_of(project, Week(night(5))), "Signatures with no ticket") == []
    assert [row["tickets"] for row in failure_rows(project, failures_of(project))] == [["b/1"]] * 30
    set_state(project.tickets.get(), State.DONE, at(night(5), hour=12))
    fail_on(6, 7, 8)
    assert only_row(project).placement.group == "outage"


def test_a_snooze_holds_for_all_of_it(project, fail_on, admin_client):
    assert f"Snoozed “{TITLE}”" in decide(admin_client, project, "inbox_snooze", days=0)
    fail_on(5, 6)
    assert only_row(project).is_snoozed


def test_its_row_outlasts_the_signature_that_it_is_listed_under(project, fail_on):
    fail_on(*range(5, 21))
    assert [row.title for row in read_inbox(project).to_decide] == [TITLE]
