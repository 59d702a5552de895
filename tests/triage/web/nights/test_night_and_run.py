import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.histories import FIRST_NIGHT, at, attempts, store, store_history
from tests.triage.web.rates.reading import words
from triage.models import Project
from triage.reported import ReportedAttempt, ReportedRun, ReportedRunFailure, Status


def test_a_past_night_says_which_suites_it_lacked(project, visit):
    store_history(project, {"TestA": "....C."})
    store_history(project, {"TestB": ".... ."}, suite="emr")

    page = visit("nights/2023-03-05/")

    assert "Incomplete 1 of 2" in words(page)
    assert words(page.xpath("//details[summary='Which are missing']/p")[0]) == "emr"
    assert page.xpath("//a[@rel='next']/@href") == [f"/p/{project.slug}/nights/2023-03-06/"]


def test_a_nights_signature_leads_to_its_failures(project, visit):
    store_history(project, {"TestA": "C", "TestB": "C", "TestC": "D"})
    key = project.signatures.get(category="capacity").key

    assert [words(cell) for cell in visit("nights/2023-03-01/").xpath("//td[@class='number']")] == ["2", "1"]
    assert len(visit("nights/2023-03-01/", show="failures", signature=key).find_class("failure")) == 2


def test_a_run_shows_its_build_commit_failures_and_skips(project, visit):
    skipped = ReportedAttempt("tpu", "TestOff", Status.SKIPPED, 0, "needs <b>GPUs</b>")
    broken = ReportedRunFailure("emr", "emr/group.go:9:2: undefined: wait")
    url = "https://ci.example.com/7"
    tests = [*attempts("TestA", "C"), *attempts("TestB", "."), skipped]
    store(project, ReportedRun(tests, [broken], id="7", started_at=at(FIRST_NIGHT), url=url, commit="abc123"))
    path = f"runs/{project.runs.get().pk}/"

    page = visit(path)

    assert [words(each) for each in page.xpath("//article/h3")] == ["Failure of the run emr", "TestA tpu"]
    assert page.xpath("//a[contains(., 'Open the build')]/@href") == [url]
    assert "50% 1 of 2" in words(page) and "abc123" in words(page)
    assert "needs <b>GPUs</b> TestOff" in words(page.get_element_by_id("skips"))
    assert [words(cell) for cell in visit(path, show="all").find_class("side")] == [
        "failed",
        "passed",
        "skipped",
    ]
    assert "The run failed" in words(visit("nights/2023-03-01/", show="runs"))


def test_what_is_not_this_projects_is_not_found(project, client, viewer):
    store_history(project, {"TestA": "C"})
    other = Project.objects.create(name="other")
    store_history(other, {"TestA": "CC"})
    days = ["2023-03-02", "2023-02-30", "9999-12-31", "soon"]

    for path in [f"runs/{other.runs.first().pk}/", f"runs/{10**30}/", *(f"nights/{day}/" for day in days)]:
        assert client.get(f"/p/{project.slug}/{path}").status_code == 404, path


@pytest.mark.parametrize("path", ["nights/", "nights/compare/", "outages/"])
def test_a_project_with_no_results_says_so(visit, path):
    assert "This page fills in" in words(visit(path))


@pytest.mark.parametrize("value", ["\0", "9" * 30, "0001-01-01", "9999-12-31"])
def test_odd_parameters_never_break_a_page(project, visit, value):
    store_history(project, {"TestA": ".C"})
    names = "page nights until before after change signature category verdict q suite variant"

    for path in ("nights/", "nights/compare/", "nights/2023-03-02/", f"runs/{project.runs.last().pk}/"):
        assert visit(path, show="failures", **dict.fromkeys(names.split(), value)).xpath("//h1")


def test_more_tests_and_runs_take_no_more_queries(project, visit):
    def queries():
        night, run = "nights/2023-03-03/", f"runs/{project.runs.order_by('pk').last().pk}/"
        pages = [("nights/", ""), ("nights/compare/", ""), ("outages/", ""), (run, ""), (run, "all")]
        with CaptureQueriesContext(connection) as made:
            for path, show in [*pages, (night, ""), (night, "failures"), (night, "runs")]:
                visit(path, show=show)
        return len(made)

    store_history(project, {"TestA": "..C", "TestB": "..s"})
    few = queries()
    for name in "abc":
        store_history(project, {"TestA": "CCD", "TestB": "TTs", "TestC": "EEr"}, suite=name, variant=name)

    assert queries() == few
