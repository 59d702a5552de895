from tests.histories import store_history
from triage.figures.remembered import remembered
from triage.models import Project


def test_a_reading_lasts_until_anybody_writes(project):
    store_history(project, {"TestA": "C"})
    readings = []

    def read():
        return remembered(project, "count", lambda: readings.append(project.failures.count()) or readings[-1])

    assert [read(), read(), readings] == [1, 1, [1]]
    store_history(Project.objects.get(), {"TestB": "C"}, suite="emr")
    assert read() == 2


def test_nothing_is_kept_from_the_middle_of_a_write(project):
    with project.locked():
        assert remembered(project, "name", lambda: "half done") == "half done"
    assert remembered(project, "name", lambda: "done") == "done"
