"""After a removal or a correction, a project equals one that never had the mistake."""

from dataclasses import replace
from datetime import timedelta
from random import Random

import pytest

from tests.histories import FIRST_NIGHT, at, attempts, store
from tests.triage.figures.random_history import random_history
from tests.triage.record.snapshots import everything
from triage.models import Delivery, Project
from triage.record import record
from triage.record.correcting import correct_runs
from triage.record.removal import remove_deliveries, remove_runs
from triage.reported import ReportedRun, ReportedRunFailure
from triage.teaching.corrections import correct
from triage.tickets.linking import link_ticket

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("seed", range(3))
def test_removing_runs_leaves_no_trace(seed):
    random = Random(seed)
    runs = list(random_history(seed).reported_runs())[-70:]
    whole_night = random.choice(runs).started_at
    mistakes = [run for run in runs if run.started_at == whole_night or random.random() < 0.1]
    right = [run for run in runs if run not in mistakes]
    for number, days in enumerate((0, -400, 9, 40 * 365)):
        model = random.choice(runs)
        stray = replace(
            model,
            id=f"stray-{number}",
            variant=random.choice(["Btea", "GA"]) if number else "Btea",
            started_at=model.started_at + timedelta(days=days),
            attempts=model.attempts + attempts("TestElsewhere", "D", suite=f"other{number}"),
        )
        mistakes.append(stray)
    clean, mended = Project.objects.create(name="clean"), Project.objects.create(name="mended")
    store(clean, *right)
    store(mended, *right, *mistakes)

    random.shuffle(mistakes)
    for some in (mistakes[:3], mistakes[3:]):
        remove_runs(mended.runs.filter(ci_id__in=[run.id for run in some]))
        store(mended)
    assert everything(mended) == everything(clean)


@pytest.mark.parametrize("seed", range(3, 5))
def test_correcting_dates_and_variants_leaves_no_trace(seed):
    random = Random(seed)
    runs = list(random_history(seed).reported_runs())[-70:]
    wrong = {
        run.id: replace(
            run,
            variant=random.choice([run.variant, "Btea", "GA"]),
            started_at=run.started_at + timedelta(days=random.choice([0, -1, 3, -400, 40 * 365])),
        )
        for run in random.sample(runs, 12)
    }
    clean, mended = Project.objects.create(name="clean"), Project.objects.create(name="mended")
    store(clean, *runs)
    store(mended, *(wrong.get(run.id, run) for run in runs))

    for number, run in enumerate(each for each in runs if each.id in wrong):
        by_sending_again = number % 2
        start = None if by_sending_again else run.started_at
        correct_runs(mended, mended.runs.filter(ci_id=run.id), started_at=start, variant=run.variant)
        if by_sending_again:
            record(mended, [run])
        if number % 5 == 0:
            store(mended)
    store(mended)
    assert everything(mended) == everything(clean)


@pytest.mark.parametrize("seed", range(4))
def test_taking_a_file_out_of_a_run_leaves_no_trace(seed):
    random = Random(seed)

    def shard(number):
        tests = random.sample(["TestA", "TestB", "TestC", "TestD", f"Test{number}"], 3)
        reported = [
            each for test in tests for each in attempts(test, random.choice(".CDrs"), duration=number)
        ]
        failures = [ReportedRunFailure(f"suite{number}", f"build {number} failed")]
        return ReportedRun(
            reported, failures, id="7", started_at=at(FIRST_NIGHT + timedelta(random.randrange(3)), number)
        )

    shards = [shard(number) for number in range(3)]
    clean, mended = Project.objects.create(name="clean"), Project.objects.create(name="mended")
    deliveries = [store(mended, each).new_deliveries[0] for each in shards]
    mistake = random.randrange(3)
    store(clean, *shards[:mistake], *shards[mistake + 1 :])
    remove_deliveries(mended, Delivery.objects.filter(pk=deliveries[mistake].pk))
    store(mended)
    assert everything(mended) == everything(clean)


def test_what_a_decision_points_at_stays_and_applies_again(project):
    reported = attempts("TestLinked", "C") + attempts("TestCorrected", "D") + attempts("TestOther", "T")
    run = ReportedRun(reported, id="7", variant="Btea", started_at=at(FIRST_NIGHT))
    store(project, run)
    link = link_ticket(project, "b/261834151", test=project.tests.get(name="TestLinked"))
    correct(
        project, category="capacity", cause="quota", failure=project.failures.get(test__name="TestCorrected")
    )

    removal = remove_runs(project.runs.all())
    store(project)
    assert "1 test had no other results" in str(removal)
    assert "2 tests with no results left stay" in str(removal)
    assert {test.name for test in project.tests.all()} == {"TestLinked", "TestCorrected"}

    store(project, run)
    assert project.failures.get(test__name="TestCorrected").cause == "quota"
    assert project.failures.get(test__name="TestLinked").test_id == link.test_id
    correct_runs(project, project.runs.all(), variant="Beta")
    store(project)
    assert project.failures.get(test__name="TestCorrected").cause == "quota"
    assert project.variants.get().name == "Beta"


def test_a_message_that_is_removed_while_a_delivery_is_being_classified_is_stored_again(project):
    store(project, ReportedRun(attempts("TestA", "C"), id="1"))

    def remove_meanwhile(step, done, total):
        if step == "Classifying":
            remove_runs(project.runs.all())

    store(
        project,
        ReportedRun(attempts("TestA", "C") + attempts("TestB", "D"), id="2"),
        progress=remove_meanwhile,
    )
    assert sorted(project.failures.values_list("message__category", flat=True)) == ["capacity", "plan_drift"]
