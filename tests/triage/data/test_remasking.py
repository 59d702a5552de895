"""Secrets that an earlier classifier did not know are stored, and then the site is upgraded."""

import html
from contextlib import ExitStack, contextmanager
from unittest import mock

import pytest
from django.apps import apps

from tests.histories import FIRST_NIGHT
from tests.triage.teaching.overrides import column, failed, store_night, teach
from triage.classify import classifier
from triage.data.rebuild import rebuild
from triage.data.reclassifying import due_reclassifications, run_reclassification
from triage.models import Attempt, Result, Signature
from triage.record import catalogue, messages
from triage.reported import ReportedAttempt, ReportedRunFailure, Status
from triage.reports.models import Report
from triage.teaching.merging import split
from triage.tickets.linking import link_ticket
from triage.tickets.models import Filing, Verification

SECRET = "q8Zr" + "4TkL_w2&Vn9XbC7mPd"
TOKEN = "ghp_" + "q8Zr4TkL" * 4
PLAN = f'the plan was not empty.\n# widget_db.a will be updated\n~ password_wo = "{SECRET}" -> "{SECRET}2"'


@contextmanager
def nothing_masked():
    with ExitStack() as stack:
        for module, name in (
            (messages, "mask_secrets"),
            (classifier, "mask_secrets"),
            (catalogue, "mask_name"),
        ):
            stack.enter_context(mock.patch.object(module, name, str))
        stack.enter_context(mock.patch.object(messages, "RULES_VERSION", "earlier"))
        catalogue.suite_name.cache_clear()
        yield
    catalogue.suite_name.cache_clear()


def places_with(piece):
    return {
        f"{model.__name__}.{name}"
        for model in apps.get_models()
        for row in model._base_manager.values()
        for name, value in row.items()
        if piece in str(value)
    }


def passed(test):
    return ReportedAttempt("tpu", test, Status.PASSED, 1.0, "")


def send_night(project):
    store_night(
        project,
        0,
        failed("TestPlan", PLAN),
        failed("TestDropped", f"{PLAN}\nmore"),
        failed("TestQuota", f'Error: Quota exceeded for STRIPE_KEY="{SECRET}"', suite=f"suite {TOKEN}"),
        failed(f"test_login[{TOKEN}]", "Error: no"),
        passed(f"test_login[{TOKEN}2]"),
        failures=[ReportedRunFailure(f"job {TOKEN}", "Error: it broke")],
    )


def by_a_worker(project):
    for job in due_reclassifications():
        run_reclassification(job)


@pytest.mark.parametrize("upgrade", [rebuild, by_a_worker])
def test_no_table_keeps_a_secret_and_a_file_sent_again_changes_nothing(project, upgrade):
    with nothing_masked():
        send_night(project)
    project.messages.filter(text__endswith="more").update(log_dropped=True)
    quota = project.failures.get(test__name="TestQuota").signature
    ticket = link_ticket(project, "b/1", signature=quota).ticket
    split(quota, "suite")
    teach(project, "crash:oom", failure=project.failures.get(test=None))
    Signature.objects.create(project=project, key="v0-a", title=f"Refused {SECRET[:12]}…", replaced_by=quota)
    project.signatures.filter(key="v0-a").update(full_title=f"Refused {SECRET}")
    tracker = project.trackers.create(kind="github", url="https://github.example.com/a/b")
    Filing.objects.create(tracker=tracker, signature=quota, title=TOKEN, body=SECRET.replace("_", r"\_"))
    Verification.objects.update(sentence=f"test_login[{TOKEN}] failed")
    page = '<td>password_wo</td><td class="a">{}</td>'
    Report.objects.create(
        project=project, last_night=FIRST_NIGHT, text=f"was {SECRET}", html=page.format(html.escape(SECRET))
    )
    assert len(places_with("q8Zr")) > 15
    results = list(Result.objects.values())

    upgrade(project)
    send_night(project)

    assert places_with("q8Zr") == set()
    assert list(Result.objects.values()) == results
    assert Report.objects.get().html == page.format("[masked]")
    assert project.failures.get(test=None).category == "crash"
    assert ticket.links.get().suites == ["suite [masked]"]
    assert project.signatures.exclude(part_by="").get().failure_count == 1
    names = project.tests.filter(name__startswith="test_login").order_by("pk").values_list("name", flat=True)
    assert list(names) == ["test_login[[masked]]", "test_login[[masked]] #2"]


def test_a_test_stays_the_same_when_the_secret_in_its_name_changes(project):
    with nothing_masked():
        store_night(project, 0, failed(f"test_login[{TOKEN}]", "Error: no"))
    rebuild(project)
    for night, token in enumerate([TOKEN, f"{TOKEN}a", f"{TOKEN}b", TOKEN], start=1):
        store_night(project, night, failed(f"test_login[{token}]", "Error: no"))

    assert column(project, "test") == [project.tests.get(name="test_login[[masked]]").pk] * 5


def test_tests_that_differ_only_by_a_secret_are_no_retry_but_a_real_retry_is(project):
    for night in range(2):
        first, second, third = (f"test_login[{TOKEN}{night}{case}]" for case in "abc")
        store_night(project, night, failed(first, "Error: no"), passed(second))
        store_night(project, night, passed(third))  # another shard
    assert (project.tests.count(), Result.objects.count(), Attempt.objects.count()) == (3, 6, 0)

    store_night(project, 1, passed(first), ci_attempt=2)

    assert (project.tests.count(), Attempt.objects.count()) == (3, 2)
    assert places_with("q8Zr") == set()
