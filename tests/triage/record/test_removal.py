from datetime import date

import pytest

from tests.histories import at, attempts, store, store_history
from triage.api.listings import series_of, verdict_rows
from triage.derive import derive
from triage.figures.rate_table import months_of, rate_rows
from triage.models import Result
from triage.reported import ReportedRun


def answers(project):
    derive(project)
    project.refresh_from_db()
    return project.latest_night, list(rate_rows(months_of(project))), list(verdict_rows(series_of(project)))


@pytest.mark.parametrize("history", [".....CCCCCC", ""])
def test_deleting_a_misdated_run_in_the_admin_undoes_it(admin_client, project, history):
    store_history(project, {"TestA": history})
    before = answers(project)
    mistake = ReportedRun(attempts("TestA", ".") + attempts("TestB", "D"), started_at=at(date(2199, 1, 1)))
    receipt = store(project, mistake)
    assert "in the future" in receipt.warnings[0]
    assert answers(project) != before

    admin_client.post(f"/admin/triage/run/{receipt.runs[0].pk}/delete/", {"post": "yes"})
    assert answers(project) == before
    assert admin_client.get(project.get_absolute_url()).status_code == 200


def test_a_project_is_deleted_with_its_results(admin_client, project):
    store_history(project, {"TestA": ".rC"})
    admin_client.post(f"/admin/triage/project/{project.pk}/delete/", {"post": "yes"})
    assert not Result.objects.exists()
