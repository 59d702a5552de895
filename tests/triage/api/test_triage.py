"""A script reads the inbox, decides on its rows, and takes that back."""

import pytest
import time_machine
from django.utils import timezone

from tests.histories import MESSAGES, store_history
from tests.triage.api.test_uploading import bearer
from tests.triage.inbox.reading import many, night, rows, store_suites
from triage.decisions.owners import maintainers_of
from triage.decisions.signatures import REPEAT_WITHIN, add_note
from triage.inbox.listing import INBOX_COLUMNS
from triage.models import Assignment, Correction, Note, Project, Role, Snooze, Token
from triage.teaching.merging import merge
from triage.tickets.models import Link

API = "/api/v1/projects/provider"
NOTHING = {"snooze": None, "assignment": None, "notes": []}


class Script:
    def __init__(self, client, project):
        self.client, self.headers = client, bearer(project, can_decide=True)
        self.name = f"ci (token {project.tokens.latest('pk').pk})"

    def send(self, method, route, **fields):
        sent = {"data": fields, "content_type": "application/json"}
        sent = sent if method == "post" else {"query_params": fields}
        return getattr(self.client, method)(f"{API}/{route}", headers=self.headers, **sent)

    def get(self, route, **fields):
        answer = self.send("get", route, **fields)
        assert answer.status_code == 200, answer.text
        return answer.json()

    def twice(self, method, route, **fields):
        answers = [self.send(method, route, **fields) for _ in range(2)]
        assert all(each.status_code in (200, 204) for each in answers), answers[-1].text
        return answers[0].content and answers[0].json()


@pytest.fixture
def script(client, project):
    return Script(client, project)


@pytest.fixture
def key(project):
    store_history(project, {"TestA": "....CC", "TestB": "...r.D"})
    return project.signatures.get(category="capacity").key


HISTORIES = {
    "new": {"tpu": {"TestA": "." * 8 + "C"}},
    "together": {
        "sql": {"TestOld": "C" * 9, **many(60, "." * 9, "TestSound")},
        "tpu": many(4, "." * 8 + "C"),
    },
    "outage": {"tpu": many(40, "....E")},
}


@pytest.mark.parametrize("group", HISTORIES)
def test_each_kind_of_row_is_decided_once_and_undone(script, project, member, group):
    store_suites(project, HISTORIES[group])
    user = member(Role.MAINTAINER)
    (row,) = script.get("inbox", group=group)["items"]
    name = "cluster" if row["cluster"] else "signature"
    subject = {name: row[name]}
    assert (row["needs_a_decision"], name == "cluster") == (True, group == "together")

    def now():
        return next(each for each in script.get("inbox")["items"] if each["title"] == row["title"])

    script.twice("post", "snoozes", **subject, days=7)
    script.twice("post", "assignments", **subject, user=user.username.upper())
    answer = script.twice("post", "notes", **subject, text=" Asked the cloud\n")
    assert [model.objects.count() for model in (Snooze, Assignment, Note)] == [1, 1, 1]
    assert (now()["group"], now()["decisions"]) == ("handled", answer)
    assert (answer["assignment"]["user"], answer["notes"][0]["text"]) == (user.username, "Asked the cloud")
    assert {each["by"] for each in (answer["snooze"], answer["assignment"], *answer["notes"])} == {
        script.name
    }

    script.twice("delete", f"notes/{answer['notes'][0]['id']}")
    script.twice("delete", "assignments", **subject)
    assert script.twice("delete", "snoozes", **subject) == NOTHING
    assert now() == row

    made = script.twice("post", "links", **subject, reference="b/1")
    assert (now()["group"], now()["tickets"]) == ("handled", ["b/1"])
    assert Link.objects.count() == len(made["links"]) == (4 if row["cluster"] else 1)
    removed = script.twice("delete", "links", **subject, reference="b/1")
    assert (len(removed["links"]), now()) == (len(made["links"]), row)


def test_the_inbox_has_the_commands_rows_and_says_why_it_is_not_clear(script, project, key):
    inbox = script.get("inbox")
    assert [each["signature"] for each in inbox["items"]] == [each.signature.key for each in rows(project)]
    assert tuple(inbox["items"][0])[: len(INBOX_COLUMNS)] == INBOX_COLUMNS
    assert (inbox["night"], inbox["all_clear"]) == (str(night(5)), False)
    for narrowed in ({"category": "capacity"}, {"q": "testa"}):
        assert [each["signature"] for each in script.get("inbox", **narrowed)["items"]] == [key]


def test_an_empty_inbox_is_not_all_clear(script):
    assert script.get("inbox")["why_not_clear"] == ["There are no results yet."]


def test_a_signature_leads_to_a_failures_full_text(script, key):
    script.twice("post", "links", signature=key, test="TestA", reference="b/1")
    signature = script.get(f"signatures/{key}")
    (test,) = signature["tests"]
    assert (test["test"], test["failures"], test["runs"], signature["tickets"]) == ("TestA", 2, 6, ["b/1"])
    failure = script.get(f"failures/{signature['latest_failures'][0]}")
    assert (failure["text"], failure["night"], failure["attempts"]) == (MESSAGES["C"], str(night(5)), [])
    (retried,) = script.get("failures", category="service_error")["items"]
    attempts = script.get(f"failures/{retried['id']}")["attempts"]
    assert [(each["outcome"], each["text"]) for each in attempts] == [
        ("failed", MESSAGES["E"]),
        ("passed", ""),
    ]


def test_a_merged_signatures_key_stands_for_the_one_it_joined(script, project, key):
    target = project.signatures.get(category="plan_drift")
    merge(project.signatures.get(key=key), target)
    assert script.twice("post", "notes", signature=key, text="Seen")["notes"]
    found = script.get(f"signatures/{key}")
    assert (found["signature"], len(found["decisions"]["notes"])) == (target.key, 1)


def test_events_and_outages_tell_what_changed(script, project):
    store_history(project, many(40, "....E....") | {"TestLate": "......DDD"})
    (outage,) = script.get("outages")["items"]
    assert (outage["status"], outage["tests"], outage["first_night"]) == ("over", 40, str(night(4)))
    assert script.get(f"signatures/{outage['signature']}")["outages"] == [outage]
    events = script.get("events")["items"]
    assert [each["kind"] for each in events] == ["outage_began", "outage_ended", "began_to_fail", "broke"]
    assert events[0]["signature"] == outage["signature"]
    (broke,) = script.get("events", since=night(7), test="TestLate", kind="broke")["items"]
    assert (broke["began_on"], broke["known_on"], broke["failures"]) == (str(night(6)), str(night(8)), 3)


@pytest.mark.parametrize("whole", [True, False], ids=["signature", "failure"])
def test_a_correction_sent_twice_needs_one_undo(script, project, key, whole):
    def categories():
        return [each["category"] for each in script.get("failures", signature=key)["items"]]

    target = (
        {"signature": key} if whole else {"failure": script.get(f"signatures/{key}")["latest_failures"][0]}
    )
    made = script.twice("post", "corrections", **target, category="crash", cause="panic")
    assert (categories(), Correction.objects.count()) == (["crash" if whole else "capacity", "crash"], 1)
    assert script.get(f"signatures/{key}")["corrections"] == ([made] if whole else [])
    script.twice("delete", f"corrections/{made['id']}")
    assert (categories(), str(Correction.objects.get().undone_by)) == (["capacity"] * 2, script.name)


def test_the_same_correction_is_made_again_once_another_has_overruled_it(script, project, key):
    failure = project.failures.filter(signature__key=key).first()
    script.twice("post", "corrections", signature=key, category="crash", cause="panic")
    script.twice("post", "corrections", failure=failure.pk, category="capacity", cause="quota")
    script.twice("post", "corrections", signature=key, category="crash", cause="panic")
    assert script.get(f"failures/{failure.pk}")["category"] == "crash"


def test_the_same_note_on_a_later_day_is_a_new_one(script, key):
    script.twice("post", "notes", signature=key, text="Still failing")
    with time_machine.travel(timezone.now() + REPEAT_WITHIN * 2):
        assert len(script.twice("post", "notes", signature=key, text="Still failing")["notes"]) == 2


def test_pages_name_the_token_even_after_it_is_revoked(script, admin_client, project, key):
    script.twice("post", "snoozes", signature=key)
    script.twice("post", "notes", signature=key, text="Seen")
    script.twice("post", "corrections", signature=key, category="crash", cause="panic")
    link = script.twice("post", "links", signature=key, reference="b/1")
    Token.objects.update(revoked_at=timezone.now())
    page = admin_client.get(project.url("signature", key)).text
    assert (page.count(f"By {script.name}"), f"Corrected by {script.name}" in page) == (2, True)
    ticket = project.tickets.get(reference=link["reference"])
    assert f"Linked by {script.name}" in admin_client.get(ticket.get_absolute_url()).text


def test_a_tokens_author_is_nobody_who_can_sign_in_or_be_assigned(script, project):
    author = Token.objects.get().author()
    assert (author.is_active, author.has_usable_password(), project.role_of(author)) == (False, False, None)
    assert author not in maintainers_of(project)


def test_a_token_cannot_reach_anothers_note_or_another_projects_things(client, script, project, member, key):
    add_note([project.signatures.get(key=key)], "Mine", member(Role.MAINTAINER))
    made = script.twice("post", "corrections", signature=key, category="crash", cause="panic")
    note, failure = Note.objects.get().pk, project.failures.first().pk
    assert script.send("delete", f"notes/{note}").status_code == 404
    other = bearer(Project.objects.create(name="other"), can_decide=True)
    for send, route in [
        *((client.get, route) for route in (f"signatures/{key}", f"failures/{failure}")),
        *((client.delete, route) for route in (f"notes/{note}", f"corrections/{made['id']}")),
    ]:
        assert send(f"/api/v1/projects/other/{route}", headers=other).status_code == 404
    assert (Note.objects.count(), Correction.objects.live().count()) == (1, 1)


def test_bad_requests_name_their_cause_and_change_nothing(script, project, member, key):
    viewer, about = member(Role.VIEWER), {"signature": key}
    label = {"category": "crash", "cause": "panic"}
    for route, fields, status, cause in [
        ("snoozes", {}, 400, "either `signature` or `cluster`"),
        ("snoozes", about | {"cluster": "x"}, 400, "either `signature` or `cluster`"),
        ("snoozes", {"signature": "nope"}, 400, "no signature"),
        ("snoozes", {"cluster": "2023-03-09.1"}, 400, "no longer a row"),
        ("snoozes", about | {"day": 7}, 422, "day"),
        ("snoozes", about | {"days": 10**9}, 422, "days"),
        ("assignments", about | {"user": viewer.username}, 400, "no maintainer"),
        *(("notes", about | {"text": text}, 422, "text") for text in (" ", "a\x00", "\ud800", "a" * 2001)),
        ("links", about | {"reference": "the ticket"}, 400, "not a ticket reference"),
        ("links", about | {"reference": "b/1", "test": ""}, 400, "no test named"),
        ("links", about | {"reference": "b/1", "suite": "tpu"}, 400, "`suite` goes with `test`"),
        ("corrections", about | {"category": "crash", "cause": "quota"}, 400, "panic"),
        ("corrections", about | label | {"failure": 10**6}, 400, "no failure"),
        ("corrections", label | {"failure": 10**30}, 422, "failure"),
        ("corrections", label, 400, "either one failure or one signature"),
    ]:
        answer = script.send("post", route, **fields)
        assert (answer.status_code, cause in str(answer.json()["detail"])) == (status, True), fields
    for route in ("signatures/%00", f"failures/{10**30}"):
        assert script.send("get", route).status_code == 422
    assert not any(model.objects.exists() for model in (Snooze, Assignment, Note, Link, Correction))
