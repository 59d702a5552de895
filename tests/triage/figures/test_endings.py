"""A failure that is gone has stopped only if its tests pass."""

import re

import pytest
from django.utils.html import strip_tags

from tests.histories import FIRST_NIGHT, MESSAGES, store_history
from tests.triage.teaching.overrides import signature_of
from tests.triage.tickets.arrangements import before_night
from triage.figures.endings import signature_endings
from triage.figures.signature_history import history_of
from triage.figures.signature_span import span_of
from triage.findings import capacity_findings
from triage.models import Role
from triage.tickets.fixes import set_state
from triage.tickets.linking import link_ticket
from triage.tickets.trackers import State

REWORDED = "Error: The zone 'us-central1-b' does not have enough resources available to fulfill the request"


@pytest.fixture(autouse=True)
def _reworded(monkeypatch):
    monkeypatch.setitem(MESSAGES, "W", REWORDED)


@pytest.fixture
def read(client, member):
    client.force_login(member(Role.ADMIN))
    return lambda url: client.get(url).text


def words(html):
    return re.sub(r"\s+", " ", strip_tags(html))


def signature(project, mark):
    return signature_of(project, MESSAGES[mark])


@pytest.mark.parametrize(
    ("rows", "stopped", "followed_by"),
    [
        (["CCCCCC...."], True, None),
        (["CCCCCCWWWW"], False, "W"),
        (["CCCCCCTTTT"], False, "T"),
        (["CCCCCCT..."], True, None),
        (["CCCCCCWWWWWWWW..."], False, "W"),
        (["CCCCCCWWWW", "CCCCCCWWWW", "CCCCCC...."], False, "W"),
        (["CCCCCCWWWW", "CCCCCC....", "CCCCCC...."], True, None),
        (["CCCCCCTTTT", "CCCCCCDDDD", "CCCCCCEEEE"], False, None),
        (["C.CC.C.W.W..W."], False, "W"),
        (["C.CC.C.T.T..T."], True, None),
        (["CWCC.C.W.W..W."], True, None),
    ],
)
def test_what_its_tests_did_next_decides(project, rows, stopped, followed_by):
    store_history(project, {f"Test{number}": marks for number, marks in enumerate(rows)})
    [ending] = signature_endings(project, [signature(project, "C")]).values()
    assert (ending.gone, ending.stopped) == (True, stopped)
    assert ending.followed_by == (followed_by and signature(project, followed_by))


def test_a_reworded_error_is_linked_both_ways_and_the_merge_is_offered(project, read):
    store_history(project, {"TestNode": "CCCCCCWWWW"})
    old, new = signature(project, "C"), signature(project, "W")
    offer = f"{old.get_absolute_url()}merge/?q={new.key}"

    pages = [(old.get_absolute_url(), new), (new.get_absolute_url(), old)]
    pages.append(("/p/provider/?show=stopped", new))
    for url, other in pages:
        html = read(url)
        assert other.get_absolute_url() in html
        assert offer in html
        assert not re.search(r"Stopped after|It stopped|stopped-title", html)
    assert f'name="target" value="{new.key}"' in read(offer)


def test_a_finding_names_the_error_that_took_its_place(project, read):
    store_history(project, {"TestNode": "CCCCCCTTTT"})
    old, new = signature(project, "C"), signature(project, "T")
    [finding] = capacity_findings(project, FIRST_NIGHT, project.latest_night)
    assert finding.conclusion.startswith("Not fixed: after 6 Mar 2023 its tests failed another way")
    assert new.title in finding.conclusion
    assert f"{old.get_absolute_url()}merge/?q={new.key}" in read("/p/provider/capacity/")


@pytest.mark.parametrize("closed", [True, False])
@pytest.mark.parametrize(
    ("marks", "fixed"),
    [("CCCCCCWWWW", False), ("C.CC.C.W.W..W..W...W.", False), ("CCCCCC" + "W" * 8 + "." * 8, True)],
)
def test_a_ticket_is_not_fixed_while_its_tests_fail_another_way(project, marks, fixed, closed):
    store_history(project, {"TestNode": marks})
    ticket = link_ticket(project, "b/1", signature=signature(project, "C")).ticket
    if closed:
        set_state(ticket, State.DONE, before_night(6))
    found = ticket.verifications.get()
    assert (found.state in ("fixed", "passing")) == fixed
    assert (found.sentence == "not fixed: its tests now fail another way") != fixed
    assert (signature(project, "W").title in found.reason) != fixed


def test_tests_that_ran_and_failed_in_an_outage_were_tested(project, read):
    store_history(project, {"TestNode": "CCCCCCEEE"} | {f"Test{number}": "......EEE" for number in range(12)})
    text = words(read(signature(project, "C").get_absolute_url()))
    assert "Hidden by an outage after 6 Mar 2023" in text
    assert "Not tested" not in text
    span = span_of(project, signature(project, "C"), "nights")
    assert history_of(signature(project, "C"), span, []).tested == set(span.nights[:6])


def test_a_weekly_suite_is_told_of_weeks(project, read):
    store_history(project, {"TestNode": "CCCCCC...."}, days_apart=7)
    assert "in the next 4 weeks" in words(read(signature(project, "C").get_absolute_url()))
