import json

import pytest
from django.core.management import CommandError, call_command

from tests.histories import store_history
from tests.triage.inbox.reading import many
from triage.tickets.linking import link_ticket


def printed(project, capsys):
    call_command("inbox", project=project.slug, format="json")
    out, err = capsys.readouterr()
    return json.loads(out), err


def test_every_row_is_printed_in_order(project, capsys):
    store_history(project, {"TestOld": "D" * 12, "TestNew": "." * 11 + "C"})
    link_ticket(project, "b/1", signature=project.signatures.get(category="plan_drift"))
    signature = project.signatures.get(category="capacity")
    (new, handled), warnings = printed(project, capsys)
    assert new | {"reason": ""} == {
        "group": "new",
        "title": signature.title,
        "signature": signature.key,
        "category": "capacity",
        "tests": [{"suite": "tpu", "test": "TestNew"}],
        "since": "2023-03-12",
        "reason": "",
        "tickets": [],
        "changed": [{"name": "commit", "before": "c230311", "after": "c230312"}],
    }
    assert (handled["group"], handled["tickets"], warnings) == ("handled", ["b/1"], "")


def test_an_outage_lists_all_its_tests(project, capsys):
    store_history(project, many(60, "....E"))
    (row,), _ = printed(project, capsys)
    assert (row["group"], {each["test"] for each in row["tests"]}) == ("outage", set(many(60, "")))


def test_a_project_without_results_has_no_rows_and_says_why(project, capsys):
    assert printed(project, capsys) == ([], "Warning: There are no results yet.\n")


def test_an_unknown_project_is_an_error(project):
    with pytest.raises(CommandError, match="nowhere"):
        call_command("inbox", project="nowhere")


def test_the_table_names_tests_and_changes_in_words(project, capsys):
    store_history(project, many(60, "....E"))
    call_command("inbox", project=project.slug)
    _, row = capsys.readouterr().out.splitlines()
    assert " and 59 more " in row and row.endswith("commit c230304 → c230305")
