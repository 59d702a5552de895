from datetime import date

from tests.histories import FIRST_NIGHT, MESSAGES, at, store, store_history
from tests.triage.web.rates.reading import (
    OUTAGE_TESTS,
    cells,
    figures,
    row_names,
    store_outage,
    traces,
    words,
)
from triage.reported import ReportedAttempt, ReportedRun, Status


def test_a_project_with_no_results_says_so(visit):
    assert "No results yet" in words(visit("trends/"))


def test_rates_by_category_and_by_suite(project, visit):
    store_history(project, {"TestAccNode": "C..."}, variant="GA")
    store_history(project, {"TestAccGroup": "TTT."}, variant="Beta", suite="emr")
    store_history(project, {"TestAccDisk": ".."}, variant="GA", suite="compute")

    page = visit("trends/")

    assert [traces(figures(page)[0])[name]["y"] for name in ("Capacity", "Timeout")] == [[0.1], [0.3]]
    assert row_names(page) == ["emr", "tpu", "compute"]
    assert "75% (3 of 4)" in cells(page, "emr")[0]
    assert row_names(visit("trends/", variant="GA")) == ["tpu", "compute"]


def test_a_suites_cell_opens_its_failures_in_that_month(project, visit):
    store_history(project, {"TestAcc": "C."})

    links = visit("trends/").xpath("//table[@class='heat-map']//td/a/@href")

    assert links == ["/p/provider/failures/?suite=tpu&in_rates=1&month=2023-03"]


def test_time_lost_follows_new_results(project, visit):
    store_history(project, {"TestAcc": "CC.T"})
    store_history(project, {"TestAcc": "C"}, first=date(2023, 3, 20))

    hours = traces(figures(visit("trends/"))[-1])

    assert {name: trace["y"] for name, trace in hours.items()} == {"Capacity": [3 / 60], "Timeout": [1 / 60]}


def test_a_parent_that_its_subtest_failed_is_not_totalled(project, visit):
    subtest = ReportedAttempt("tpu", "TestAcc/one", Status.FAILED, 3600.0, MESSAGES["C"])
    parent = subtest._replace(test="TestAcc", inherited=True)
    store(project, ReportedRun([subtest, parent], id="1", started_at=at(FIRST_NIGHT)))

    rates, _, hours = figures(visit("trends/"))

    assert traces(rates)["Capacity"]["y"] == [1]
    assert traces(hours)["Capacity"]["y"] == [1]


def test_outages_can_be_left_out(project, visit):
    store_outage(project)

    rates, _, hours = figures(visit("trends/", outages="out"))

    assert traces(rates)["Failure rate"]["y"] == [1 / (19 * OUTAGE_TESTS)]
    assert list(traces(hours)) == ["Capacity"]


def test_a_suite_with_no_name_opens_only_its_own_failures(project, visit, admin_client):
    store_history(project, {"TestAcc": "CC"})
    store_history(project, {"TestBare": "C."}, suite="")

    links = visit("trends/").xpath("//table[@class='heat-map']//td/a/@href")

    assert [admin_client.get(link).context["rows"].paginator.count for link in links] == [2, 1]
