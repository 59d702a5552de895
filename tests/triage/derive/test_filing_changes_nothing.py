"""Outages, events and verdicts come from what CI reported, however people file the failures."""

from random import Random

import pytest

from tests.histories import MESSAGES, attempts, store_history
from tests.triage.teaching.overrides import failed, signature_of, store_night
from triage.derive import derive
from triage.inbox.overview import read_inbox
from triage.models import ProjectRule, Role
from triage.teaching.corrections import correct
from triage.teaching.merging import merge, split
from triage.teaching.rules import add_rule
from triage.tickets.linking import link_ticket


def conclusions(project):
    counts = ("test_count", "failure_count")
    return (
        sorted(project.outages.values_list("pk", "first_night", "last_night", *counts)),
        sorted(project.failures.exclude(outage=None).values_list("pk", "outage")),
        set(
            project.events.values_list("series", "outage", "kind", "began_on", "known_on", "failures", "runs")
        ),
        sorted(project.series.values_list("pk", "verdict", "since", "last_good_run", "first_bad_run")),
    )


def store_suites(project, chance):
    """Two outages of twelve tests, too few in any one suite. Between them, two smaller kinds of failure."""
    for suite, small in zip("abc", "CTD", strict=True):
        marks = {f"Test{number}": f"...E..{small}...EE" for number in range(4)}
        marks |= {f"TestFlaky{number}": "".join(chance.choices("..CTE", k=12)) for number in range(2)}
        store_history(project, marks | {f"TestFine{number}": "." * 12 for number in range(8)}, suite=suite)


def file_differently(project, chance, action):
    signatures = list(project.signatures.filter(failure_count__gt=0).order_by("pk"))
    label = {"category": "capacity", "cause": "quota"}
    if action == "merge" and len(signatures) > 1:
        merge(*chance.sample(signatures, 2))
    elif action == "split":
        split(project.outages.first().signature, "suite")
    elif action == "correct":
        correct(project, signature=chance.choice(signatures), **label)
    elif action == "rule":
        pattern = MESSAGES[chance.choice("CE")][:20]
        add_rule(ProjectRule(project=project, kind="text", pattern=pattern, **label))
    derive(project)


@pytest.mark.parametrize("seed", range(3))
def test_splits_merges_corrections_and_rules_change_no_conclusion(project, seed):
    chance = Random(seed)
    store_suites(project, chance)
    before = conclusions(project)
    assert len(before[0]) == 2
    for action in chance.sample(["merge", "merge", "merge", "split", "correct", "rule"], 6):
        file_differently(project, chance, action)
        assert conclusions(project) == before, action
        assert all(each.failures.filter(signature=each.signature).exists() for each in project.outages.all())
    assert project.failures.filter(cause="quota").exists()


def test_an_outage_whose_signature_was_split_is_still_shown_whole(project, client, member):
    store_suites(project, Random(0))
    outage = project.outages.latest("last_night")
    whole = outage.signature
    split(whole, "suite")
    derive(project)

    [row] = [row for row in read_inbox(project).rows if row.outage]
    assert (row.title, row.test_count, row.suites) == (whole.title, outage.test_count, ["a", "b", "c"])
    assert sum(row.trend.counts) == outage.failure_count
    client.force_login(member(Role.ADMIN))
    assert row.signature.get_absolute_url() in client.get("/p/provider/outages/").text
    for part in whole.parts.all():
        assert "Part of an outage, still going on" in client.get(part.get_absolute_url()).text


def test_tests_that_all_fail_each_with_its_own_message_are_one_row(project, client, member):
    names = [f"Test{number}" for number in range(40)]
    store_history(project, dict.fromkeys(names[2:], "..") | dict.fromkeys(names[:2], "TT"))
    chance = Random(0)
    client.force_login(member(Role.ADMIN))
    for night in (2, 3):
        words = ["".join(chance.choices("bdfgklmnaeiou", k=7)) for _ in names]
        messages = [f"Error: the {word} looks odd" for word in words[:-3]] + [""] * 3
        store_night(project, night, *map(failed, names, messages))

        outage = project.outages.get()
        assert (outage.test_count, outage.failure_count) == (40, 40 * (night - 1))
        assert outage.signature_count > 30
        [row] = read_inbox(project).to_decide
        assert (row.title, row.test_count, row.latest_count) == (outage.title, 40, 40)
        for page in ("/p/provider/", "/p/provider/outages/", outage.get_absolute_url()):
            assert "Nearly all tests failed at once, with no common error" in client.get(page).text
        assert "Part of an outage" in client.get(outage.signature.get_absolute_url()).text

    store_night(project, 4, *(each for name in names for each in attempts(name, ".")))
    assert not [row for row in read_inbox(project).to_decide if not row.outage]
    assert set(project.series.values_list("verdict", flat=True)) <= {"healthy", "new"}


def test_an_old_ticket_does_not_hide_an_outage_with_no_common_error(project, monkeypatch):
    marks = {f"TestOld{number}": "TTT" for number in range(5)}
    for letter in "abcdefghjklm":
        monkeypatch.setitem(MESSAGES, letter, f"Error: the {letter}ozy ledger looks odd")
        marks[f"Test{letter}"] = f"..{letter}"
    store_history(project, marks)
    link_ticket(project, "b/1", signature=signature_of(project, MESSAGES["T"]))
    assert [row.outage for row in read_inbox(project).to_decide] == [project.outages.get()]
