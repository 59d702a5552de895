from datetime import date

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from lxml import html

from tests.histories import MESSAGES, at, store_history
from tests.triage.inbox.reading import many, night, store_suites
from triage.decisions import signatures as decisions
from triage.tickets.linking import link_ticket

INBOX = "/p/provider/"
WORDS = ["disk", "node", "pool", "bucket", "queue", "topic", "route"]

pytestmark = pytest.mark.usefixtures("maintainer")


def text_of(response):
    assert response.status_code == 200
    return " ".join(html.fromstring(response.content.decode()).find(".//main").text_content().split())


def categories(response):
    return [row.signature.category for section in response.context["sections"] for row in section.rows]


def store_signatures(project, monkeypatch, count, nights):
    titles = [f"Error: the {one} of the {other} is not valid" for one in WORDS for other in WORDS][:count]
    for number, title in enumerate(titles):
        monkeypatch.setitem(MESSAGES, chr(0x100 + number), title)
    store_history(project, {f"Test{number}": chr(0x100 + number) * nights for number in range(count)})


def test_a_project_without_results_says_so(client):
    assert "No results yet" in text_of(client.get(INBOX))


def test_only_a_whole_night_is_all_clear(client, project):
    store_suites(project, {"tpu": {"TestA": "....."}, "sql": {"TestB": "...."}})
    page = text_of(client.get(INBOX))
    assert "1 of 2 suites in" in page
    assert "All clear" not in page
    store_suites(project, {"sql": {"TestB": "....."}})
    assert "All clear" in text_of(client.get(INBOX))


def test_stale_data_is_flagged_but_an_old_history_is_only_dated(client, project, maintainer, time_machine):
    store_history(project, {"TestA": "." * 10})
    time_machine.move_to(at(night(13)))
    assert "3 nights are missing from the usual schedule" in text_of(client.get(INBOX))
    time_machine.move_to(at(night(300)))
    page = text_of(client.get(INBOX))
    assert "where this history ends" in page
    assert "missing" not in page


def test_mine_is_what_i_own_or_am_assigned(client, project, maintainer):
    store_suites(project, {"tpu": {"TestA": "CC"}, "sql": {"TestB": "DD"}, "emr": {"TestC": "TT"}})
    assert "Nothing that matches" in text_of(client.get(INBOX, {"mine": "on"}))
    project.owners.create(user=maintainer, suite="tpu")
    decisions.assign(project.signatures.filter(category="timeout"), maintainer, maintainer)
    assert sorted(categories(client.get(INBOX, {"mine": "on"}))) == ["capacity", "timeout"]


@pytest.mark.parametrize("query", [{"q": "testb"}, {"q": "TENSORFLOW sql"}, {"category": "plan_drift"}])
def test_rows_can_be_searched_and_filtered(client, project, query):
    store_suites(project, {"tpu": {"TestA": "CC"}, "sql": {"TestB": "DD"}})
    assert categories(client.get(INBOX, query)) == ["plan_drift"]


def test_a_long_group_shows_a_handful_and_is_paged(client, project, monkeypatch):
    store_signatures(project, monkeypatch, 45, 3)
    assert len(categories(client.get(INBOX))) == 5
    assert "Show all 45" in text_of(client.get(INBOX))
    assert len(categories(client.get(INBOX, {"show": "ongoing", "page": 2}))) == 5


def test_what_has_stopped_is_listed_and_a_skip_does_not_pass_for_a_fix(client, project):
    store_history(
        project,
        {"TestFixed": "T" * 9 + "." * 9, "TestSkipped": "D" * 9 + "s" * 9, "TestOnce": ".C" + "." * 16},
    )
    stopped = client.get(INBOX).context["stopped"]
    told = {each.signature.category: each.ending.stopped for each in stopped}
    assert told == {"timeout": True, "plan_drift": False}
    assert "Its tests no longer run" in text_of(client.get(INBOX, {"show": "stopped"}))


def test_an_outage_that_is_over_is_one_past_event(client, project):
    store_history(project, many(30, ".....EE...."))
    response = client.get(INBOX)
    assert (len(response.context["past_outages"]), response.context["stopped"]) == (1, [])


def test_the_number_of_queries_does_not_grow_with_the_rows(client, project, maintainer, monkeypatch):
    def queries(count, nights):
        store_signatures(project, monkeypatch, count, nights)
        signatures = list(project.signatures.all())
        decisions.snooze(project, signatures, 0, maintainer)
        decisions.assign(signatures, maintainer, maintainer)
        decisions.add_note(signatures, "Seen", maintainer)
        for signature in signatures[::2]:
            link_ticket(project, f"b/{signature.pk}", signature=signature)
        with CaptureQueriesContext(connection) as captured:
            client.get(INBOX, {"show": "handled"})
        return len(captured)

    assert queries(2, 3) == queries(14, 6)


def test_logs_and_notes_stay_text(client, project, maintainer, monkeypatch):
    monkeypatch.setitem(MESSAGES, "X", "Error: <script>alert(x)</script> is not valid")
    store_history(project, {"Test<img src=x>": "XX"})
    decisions.add_note(project.signatures.all(), "<script>alert(y)</script>", maintainer)
    main = html.fromstring(client.get(INBOX).content).find(".//main")
    assert main.xpath(".//script | .//img") == []
    assert "<script>alert(y)</script>" in main.text_content()


@pytest.mark.parametrize("path", [INBOX, f"{INBOX}skip-list/", f"{INBOX}owners/"])
def test_a_bad_address_is_no_error(client, project, path):
    store_history(project, {"TestA": "CCCCCC"})
    for value in ("\0", "9" * 40, "nonsense"):
        query = dict.fromkeys(["q", "category", "show", "page", "variant", "suite", "verdict"], value)
        assert client.get(path, query).status_code == 200


def test_results_dated_in_the_future_are_pointed_out(client, project):
    store_history(project, {"TestA": ".C"}, first=date(2099, 1, 1))
    assert "is dated in the future (1 Jan 2099), as is 1 more" in client.get(INBOX).text


def test_a_visitor_to_a_public_project_reads_but_is_offered_no_action(client, project):
    store_history(project, {"TestA": ".C"})
    project.public = True
    project.save()
    client.logout()
    response = client.get(INBOX, {"mine": "on"})
    assert categories(response) == ["capacity"]
    assert b'method="post"' not in response.content


def test_a_night_of_only_skips_is_not_all_clear(client, project):
    store_history(project, {"TestA": "..s"})
    page = text_of(client.get(INBOX))
    assert "No test passed or failed" in page
    assert "All clear" not in page


def test_broken_tests_are_counted_as_on_the_page_that_lists_them(client, project):
    for variant in ("GA", "Beta"):
        store_history(project, {"TestA": "C" * 12}, variant=variant)
    assert "2 broken" in text_of(client.get(INBOX))
    assert "Broken 2" in text_of(client.get(f"{INBOX}tests/"))


@pytest.mark.parametrize(("count", "shown"), [(6, 6), (8, 5)])
def test_a_group_is_only_cut_short_to_save_several_rows(client, project, monkeypatch, count, shown):
    store_signatures(project, monkeypatch, count, nights=2)
    assert len(categories(client.get(INBOX))) == shown
