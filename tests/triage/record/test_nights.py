from datetime import UTC, date, datetime

from tests.histories import attempts, store
from triage.data.rebuild import rebuild
from triage.figures.rate_table import months_of, rate_rows
from triage.reported import ReportedRun


def night(project, **times):
    return store(project, ReportedRun(attempts("TestA", "C"), **times)).runs[0].night


def test_a_time_with_no_offset_is_read_in_the_projects_zone(project):
    project.time_zone = "America/Los_Angeles"
    project.save()
    assert night(project, started_at=datetime(2023, 3, 31, 23, 50)) == date(2023, 3, 31)
    assert project.runs.get().started_at == datetime(2023, 4, 1, 6, 50, tzinfo=UTC)


def test_a_run_before_the_cutover_belongs_to_the_night_before(project):
    project.cutover_hour = 18
    project.save()
    assert night(project, started_at=datetime(2023, 4, 1, 17, 59, tzinfo=UTC)) == date(2023, 3, 31)
    assert night(project, started_at=datetime(2023, 4, 1, 18, tzinfo=UTC)) == date(2023, 4, 1)


def test_the_time_of_queueing_decides_before_the_start(project):
    times = {"queued_at": datetime(2023, 3, 31, 22), "started_at": datetime(2023, 4, 1, 9)}
    assert night(project, **times) == date(2023, 3, 31)


def test_a_new_time_zone_moves_results_and_keeps_their_failures(project):
    night(project, started_at=datetime(2023, 4, 1, 3, tzinfo=UTC))
    failure = project.failures.get()
    project.time_zone = "America/Los_Angeles"
    project.save()
    rebuild(project)
    assert [(row["month"], row["capacity"]) for row in rate_rows(months_of(project))] == [("2023-03", 1)]
    assert (project.latest_night, project.failures.get().pk) == (date(2023, 3, 31), failure.pk)
