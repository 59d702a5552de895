"""Sentences that count failures read well when there is only one."""

from tests.histories import FIRST_NIGHT, at, store
from triage.reported import ReportedAttempt, ReportedRun, Status


def store_failure(project, text):
    attempt = ReportedAttempt("tpu", "TestAccNode", Status.FAILED, 60, text)
    store(project, ReportedRun([attempt], id="1", started_at=at(FIRST_NIGHT)))


def test_it_is_not_called_failures(project, admin_client):
    store_failure(project, "the ledger looks odd")

    assert "1 of 1 failure</small>" in admin_client.get(project.url("trends")).text
    assert "1 of 1 failure, in 1 signature" in admin_client.get(project.url("unknown")).text


def test_its_leak_is_not_each_of_one(project, admin_client):
    store_failure(project, "Error running post-test destroy, there may be dangling resources: exit status 1")

    page = admin_client.get(project.signatures.get().get_absolute_url())

    assert "Its one failure may have left resources behind." in page.text
