"""After a removal, a project equals one that never had the mistake."""

from dataclasses import replace
from datetime import timedelta
from random import Random

import pytest

from tests.histories import attempts, store
from tests.triage.figures.random_history import random_history
from tests.triage.record.snapshots import everything
from triage.models import Project
from triage.record.removal import remove_runs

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
