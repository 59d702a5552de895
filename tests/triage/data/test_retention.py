from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from tests.histories import MESSAGES, store
from triage.api.listings import failures_of
from triage.classify import classify
from triage.data.rebuild import rebuild
from triage.data.retention import drop_old_logs
from triage.derive import derive
from triage.derive.labels.resources import resource_of
from triage.figures.rate_table import months_of, rate_rows
from triage.models import ProjectRule
from triage.reported import ReportedAttempt, ReportedRun, Status
from triage.site import tasks
from triage.teaching.rules import add_rule
from triage.tickets.failure_rows import failure_rows

NOISE = "".join(f"[DEBUG] polling operation {number}\n" for number in range(60))


def log(mark, before=""):
    return f"{before}\n{NOISE}{MESSAGES[mark]}".strip()


def add(project, days_ago, text, status=Status.FAILED):
    started_at = timezone.now() - timedelta(days=days_ago)
    attempt = ReportedAttempt("tpu", "TestAccNode", status, 1.0, text)
    run = store(project, ReportedRun([attempt], id=str(days_ago), started_at=started_at)).runs[0]
    return run.results.get().message


def is_whole(message):
    message.refresh_from_db()
    return "polling operation 7\n" in message.text


def figures(project):
    return list(rate_rows(months_of(project))), list(failure_rows(project, failures_of(project)))


@pytest.fixture
def project(project):
    project.keep_logs_days = 30
    project.save()
    return project


def test_only_logs_that_no_recent_result_has_are_dropped(project):
    old, recent, shared = add(project, 31, log("C")), add(project, 30, log("D")), add(project, 50, log("T"))
    add(project, 1, log("T"))
    reason = add(project, 60, NOISE, Status.SKIPPED)
    tasks.drop_old_logs()
    assert [is_whole(each) for each in (old, recent, shared, reason)] == [False, True, True, True]
    assert "no more capacity" in old.text


def test_without_a_period_every_log_stays(project):
    message, project.keep_logs_days = add(project, 900, log("C")), None
    drop_old_logs(project)
    assert is_whole(message)


def test_labels_survive_a_rebuild_under_later_rules(project, monkeypatch):
    messages = [add(project, 40, log("C")), add(project, 41, log("T", "using the shared test network"))]
    add_rule(
        ProjectRule(
            project=project,
            kind="text",
            pattern="shared test network",
            category="service_error",
            cause="internal",
        )
    )
    derive(project)
    before = figures(project)
    assert [row["category"] for row in before[1]] == ["service_error", "capacity"]

    drop_old_logs(project)
    project.messages.update(rules_version="earlier")
    monkeypatch.setattr("triage.record.messages.classify", lambda text: classify("nothing to go by"))
    rebuild(project)
    assert figures(project) == before
    assert not any(map(is_whole, messages))


def test_a_signature_stays_whole_when_a_later_classifier_gives_it_another_key(project, monkeypatch):
    add(project, 40, log("C", "first"))
    add(project, 1, log("C", "second"))
    signature = project.signatures.get()
    drop_old_logs(project)
    project.messages.update(rules_version="earlier")
    monkeypatch.setattr(
        "triage.record.messages.classify", lambda text: replace(classify(text), signature="v9-new")
    )
    rebuild(project)
    assert set(project.failures.values_list("signature", "signature__key")) == {(signature.pk, "v9-new")}


def test_a_log_stays_if_a_rule_needs_all_of_it(project):
    message = add(project, 40, log("C", "opening"))
    pattern = "(?s)opening.*capacity"
    add_rule(
        ProjectRule(
            project=project, kind="pattern", pattern=pattern, category="service_error", cause="internal"
        )
    )
    drop_old_logs(project)
    assert is_whole(message)


def test_the_resource_that_a_split_goes_by_is_kept(project):
    message = add(project, 40, log("E", "[INFO] applying with google_tpu_node.tpu,"))
    drop_old_logs(project)
    assert (is_whole(message), resource_of(message)) == (False, "google_tpu_node")


def test_a_dropped_log_is_stored_whole_when_it_comes_again(project):
    add(project, 40, log("C"))
    drop_old_logs(project)
    assert is_whole(add(project, 0, log("C")))
