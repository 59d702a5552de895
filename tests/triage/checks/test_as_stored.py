"""A check sees a report as storing it would, and stores nothing."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.histories import FIRST_NIGHT, at, store, store_history
from tests.triage.checks.reports import PANIC, failing, only_row, report, rows
from triage.checks import check_results
from triage.checks.markdown import as_markdown
from triage.decisions.renames import merge_tests
from triage.derive import derive
from triage.models import ProjectRule
from triage.reported import ReportedRun, ReportedRunFailure
from triage.teaching.corrections import correct
from triage.teaching.merging import merge, split
from triage.teaching.rules import add_rule
from triage.tickets.linking import link_ticket

ODD = "the widget has seven legs"


def signature_of(project, category):
    return project.failures.filter(category=category).first().signature


@pytest.fixture
def taught(project):
    """A project with one override of each kind, and a report that meets them all."""
    store_history(project, {"TestNode": ".CC.", "TestDisk": "D.D.", "TestZone": ".E.T"})
    capacity, drift, service, wait = (
        signature_of(project, each) for each in ("capacity", "plan_drift", "service_error", "timeout")
    )
    merge(service, capacity)
    split(drift, "suite")
    correct(project, category="capacity", cause="quota", signature=wait)
    add_rule(
        ProjectRule(project=project, kind="text", pattern="seven legs", category="permission", cause="denied")
    )
    link_ticket(project, "b/1", signature=drift)
    derive(project)
    run = report(TestNode="E", TestDisk="D", TestAdded="T", TestOdd=ODD, TestCrash=PANIC)
    run.attempts.append(failing("TestDisk", "D", suite="compute"))
    run.failures.append(ReportedRunFailure("", "FAIL example.com/dns [build failed]"))
    return run


def test_labels_are_those_that_storing_gives(project, taught):
    checked = {(row["suite"], row["test"]): row for row in rows(project, taught)}

    [run] = store(project, taught, started_at=at(FIRST_NIGHT + timedelta(4))).runs

    assert {name: (row["category"], row["signature"]) for name, row in checked.items()} == {
        (each.suite, each.test and each.test.name): (each.category, each.signature.key)
        for each in run.failures.all()
    }
    assert {name: row["status"] for name, row in checked.items() if row["status"] != "new"} == {
        ("tpu", "TestNode"): "known",  # merged
        ("tpu", "TestDisk"): "known",
        ("tpu", "TestAdded"): "environment",  # corrected
    }
    assert checked["tpu", "TestOdd"]["category"] == "permission"
    assert checked["tpu", "TestDisk"]["tickets"] == ["b/1"]


def test_it_only_reads(project, taught):
    with CaptureQueriesContext(connection) as queries:
        as_markdown(check_results(project, [taught]))
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}


def test_a_renamed_test_has_its_history_under_either_name(project):
    store_history(project, {"TestOld": "DDDDDD", "TestNew": "      TT"})
    assert only_row(project, TestNew="D")["status"] == "new"
    merge_tests(project, *project.tests.all())
    derive(project)
    assert [row["status"] for row in rows(project, report(TestNew="D", TestOld="T"))] == ["known", "known"]
    assert check_results(project, [report(TestOld=".")]).broken_but_passing


def test_secrets_are_masked_and_a_test_stays_the_same_when_its_secret_changes(project):
    def run(secret):
        return ReportedRun([failing(f"test_login[password={secret}]", f"login refused: password={secret}")])

    store(project, run("hunter2hunter2"), started_at=at(FIRST_NIGHT))
    check = check_results(
        project, [run("sw0rdf1shsw0rd"), ReportedRun([failing("TestNew", "token=sw0rdf1shsw0rd")])]
    )

    new, known = (each.as_row() for each in check.failures)
    assert (new["status"], known["status"], known["test"]) == ("new", "known", project.tests.get().name)
    assert "sw0rdf1sh" not in f"{new}{known}{as_markdown(check)}"


def test_names_are_cleaned_as_stored_ones_are(project):
    run = ReportedRun([failing("Test\0Node", "D", suite="")])
    store(project, run, started_at=at(FIRST_NIGHT))
    [row] = rows(project, run)
    assert (row["suite"], row["test"], row["status"]) == ("default", project.tests.get().name, "known")


def test_more_failures_take_no_more_queries(project):
    store_history(project, {f"Test{number}": "DDD" if number % 2 else "..." for number in range(40)})
    counts = []
    for size in (2, 40):
        with CaptureQueriesContext(connection) as queries:
            as_markdown(check_results(project, [report(**{f"Test{number}": "D" for number in range(size)})]))
        counts.append(len(queries))
    assert counts[0] == counts[1]
