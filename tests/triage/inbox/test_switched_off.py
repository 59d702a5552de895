import random

from tests.histories import at, attempts, store, store_history
from tests.triage.inbox.reading import night
from triage.inbox.switched_off import switched_off
from triage.reported import ReportedAttempt, ReportedRun, Status
from triage.tickets.discovery import tickets_in_skip_reasons
from triage.tickets.linking import link_ticket


def skip(project, index, reasons):
    skipped = [ReportedAttempt("tpu", name, Status.SKIPPED, 0, reason) for name, reason in reasons.items()]
    store(project, ReportedRun(id=f"skips-{index}", started_at=at(night(index)), attempts=skipped))


def test_a_streak_is_the_skips_since_the_last_pass_or_failure(project):
    """Against the marks themselves, over several months."""
    chance = random.Random(1)
    history = {}
    for number in range(40):
        ran = chance.randrange(31)
        before, after = chance.choices(".Csi ", k=ran), chance.choices("sssi ", k=30 - ran)
        history[f"Test{number}"] = "".join(before + after)
    history |= {
        "TestRemoved": "..sss",
        "TestOnce": "." * 29 + "s",
        "TestBack": "s" * 29 + ".",
        "TestNeverRan": "s" * 30,
    }
    store_history(project, history, days_apart=5)
    expected = {}
    for name, marks in history.items():
        ran = max(marks.rfind("."), marks.rfind("C"))
        skips = [index for index, mark in enumerate(marks) if mark == "s" and index > ran]
        if skips and skips[-1] >= 30 - 7 and (len(skips) > 1 or ran < 0):
            expected[name] = (night(5 * skips[0]), night(5 * skips[-1]), len(skips), ran >= 0)
    assert len(expected) > 20
    assert {row.series.test.name: row.streak[1:5] for row in switched_off(project)} == expected


def test_a_test_that_another_job_ran_that_night_is_not_switched_off(project):
    store(project, ReportedRun(id="ran", started_at=at(night(0), 1), attempts=attempts("TestA", ".")))
    skip(project, 0, {"TestA": "Not on this platform, see #4"})
    assert switched_off(project) == []


def test_those_whose_tickets_are_done_come_first(project, admin_client):
    skip(project, 0, {"TestUnstable": "Unstable", "TestUnknown": "Old reason"})
    reasons = {
        "TestUnknown": "<b>See</b> team/provider#4",
        "TestOpen": "Waits for b/100001",
        "TestBoth": "Waits for b/100001 and b/100002",
        "TestDropped": "Waits for b/100003",
        "TestDone": "log\n" * 2000 + "Waits for b/100002",
    }
    skip(project, 1, reasons)
    tickets_in_skip_reasons(project)
    for reference, state in {"b/100001": "open", "b/100002": "done", "b/100003": "not_planned"}.items():
        link_ticket(project, reference, test=project.tests.first())
        project.tickets.filter(reference=reference).update(state=state)
    rows = admin_client.get("/api/v1/projects/provider/switched-off").json()["items"]
    assert [
        (row["test"], [each["state"] for each in row["tickets"]], row["can_switch_on"]) for row in rows
    ] == [
        ("TestDone", ["done"], True),
        ("TestBoth", ["open", "done"], False),
        ("TestDropped", ["not_planned"], False),
        ("TestUnknown", [None], False),
        ("TestUnstable", [], False),
        ("TestOpen", ["open"], False),
    ]
    page = admin_client.get("/p/provider/tests/switched-off/").text
    for shown in ("1 test waits only", "b/100002 · closed as done", "#4 · state not known", "&lt;b&gt;See"):
        assert shown in page
