import csv
from datetime import UTC, datetime
from io import StringIO

from django.core.management import call_command

from tests.histories import FIRST_NIGHT, MESSAGES, at, attempts, store, store_history
from triage.api.listings import failures_of
from triage.decisions.renames import merge_tests
from triage.derive import derive
from triage.figures.rate_table import months_of, rate_rows
from triage.models import Project, Role
from triage.reported import ReportedAttempt, ReportedRun, ReportedRunFailure, Status
from triage.tickets.failure_rows import failure_rows


def exported(project):
    call_command("export_history", project=project.name, stdout=(out := StringIO(newline="")))
    return out.getvalue()


def imported_again(project, tmp_path):
    (tmp_path / "history.csv").write_text(exported(project), newline="")
    copy = Project.objects.create(name="copy", time_zone=project.time_zone)
    call_command("import_results", tmp_path / "history.csv", project="copy", stderr=StringIO())
    return copy


def rates(project):
    return list(rate_rows(months_of(project)))


def failures(project):
    return [row | {"id": None} for row in failure_rows(project, failures_of(project))]


def test_an_export_imports_to_the_same_rates_and_failures(project, tmp_path):
    project.time_zone = "America/Los_Angeles"
    project.save()
    store_history(project, {"TestAccNode": ".CrsiD", "TestAccDisk": "F. T.r"}, variant="GA")
    store_history(project, {"TestAccNode": "E..r"}, variant="Beta")
    family = [*attempts("TestAccPool/small", "C"), attempts("TestAccPool", "C")[0]._replace(inherited=True)]
    passed_then_failed = attempts("TestAccFlip", ".") + attempts("TestAccFlip", "T")
    broken_build = [ReportedRunFailure("emr", "emr.go:12:2: undefined: Cluster")]
    store(
        project, ReportedRun(family + passed_then_failed, broken_build, id="odd", started_at=at(FIRST_NIGHT))
    )

    copy = imported_again(project, tmp_path)
    assert rates(copy) == rates(project)
    assert failures(copy) == failures(project)


def test_runs_keep_the_month_they_were_queued_in_and_stay_apart_by_server(project, tmp_path):
    queued = datetime(2023, 2, 28, 23, tzinfo=UTC)
    for server, mark in (("ci.example.com", "C"), ("jenkins.example.com", ".")):
        run = ReportedRun(attempts("TestAccNode", mark), id="7", started_at=at(FIRST_NIGHT), queued_at=queued)
        store(project, run, origin=server)
    (row,) = rates(imported_again(project, tmp_path))
    assert (row["month"], row["failures"], row["runs"]) == ("2023-02", 1, 2)


def test_a_renamed_test_keeps_one_history(project, tmp_path):
    store_history(project, {"TestAccOld": "C.  ", "TestAccNew": "  .D"})
    merge_tests(project, *project.tests.all())
    derive(project)
    assert rates(imported_again(project, tmp_path)) == rates(project)


def test_text_is_no_formula_in_the_file_and_comes_back_unchanged(project, tmp_path):
    names = ["=SUM(A1)", "'=quoted", "'plain", '@a,"b"']
    failed = [ReportedAttempt("-suite", name, Status.FAILED, 1.5, f"{name}\nmore") for name in names]
    store(project, ReportedRun(failed, id="+1", started_at=at(FIRST_NIGHT)))
    cells = [cell for row in csv.reader(StringIO(exported(project))) for cell in row]
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)

    stored = imported_again(project, tmp_path).failures.values_list("suite", "test__name", "message__text")
    assert set(stored) == {("-suite", name, f"{name}\nmore") for name in names}


def test_the_download_is_the_commands_file(client, member, project):
    store_history(project, {"TestAccNode": ".E"})
    client.force_login(member(Role.MAINTAINER))
    downloaded = client.get("/p/provider/history.csv").getvalue().decode()
    assert downloaded == exported(project)
    assert MESSAGES["E"] in downloaded
