import csv
from datetime import date

import pytest

from tests.histories import store_history
from tests.triage.web.rates.reading import cells, figures, row_names, store_outage, traces, words
from triage.models import Project
from triage.web.rates.tests_page import ROWS_A_PAGE


def download(client, **parameters):
    response = client.get("/p/provider/tests/", {"format": "csv", **parameters})
    return list(csv.DictReader(response.getvalue().decode().splitlines()))


def test_a_project_with_no_results_says_so(visit):
    assert "No results yet" in words(visit("tests/"))


def test_cells_tell_a_rate_from_no_failures_skips_and_no_data(project, visit):
    store_history(project, {"TestAcc": "C.r."}, first=date(2023, 1, 1))
    store_history(project, {"TestAcc": "ss"}, first=date(2023, 3, 1))
    store_history(project, {"TestAcc": ".i."}, first=date(2023, 4, 1))

    assert cells(visit("tests/"), "TestAcc") == [
        "Jan 2023: 50% (2 of 4), 95% interval 15% to 85%",
        "Feb 2023: no data",
        "Mar 2023: only skipped",
        "Apr 2023: 0% (0 of 2), 95% interval 0% to 66%",
    ]


def test_the_worst_come_first_and_one_failure_in_one_run_is_not_the_worst(project, visit):
    store_history(project, {"Clean": "." * 10, "Once": "C", "Rare": "C" + "." * 9, "Often": "CCCCCCCC.."})

    assert row_names(visit("tests/")) == ["Often", "Once", "Rare", "Clean"]


def test_the_latest_months_rank_unless_dates_are_chosen(project, visit):
    store_history(project, {"Fixed": "CCCC", "Now": "....", "Always": "...."}, first=date(2023, 1, 1))
    store_history(project, {"Fixed": "....", "Now": "...C", "Always": "...."}, first=date(2023, 8, 1))

    assert row_names(visit("tests/")) == ["Now", "Fixed", "Always"]
    assert row_names(visit("tests/", **{"from": "2023-01"})) == ["Fixed", "Now", "Always"]


def test_years_of_history_can_be_seen_whole(project, visit):
    store_history(project, {"Old": "C"}, first=date(2020, 1, 5))
    store_history(project, {"New": "."}, first=date(2023, 6, 5))

    assert len(cells(visit("tests/"), "New")) == 12
    assert len(cells(visit("tests/", months="all"), "New")) == 42
    assert row_names(visit("tests/", q="old")) == ["Old"]
    assert row_names(visit("tests/", to="2020-12-31")) == ["Old"]


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ({"q": "tpu NODE"}, ["TestAccNode"]),
        ({"q": "%"}, []),
        ({"suite": "emr"}, ["TestAccGroup"]),
        ({"variant": "beta"}, ["TestAccGroup"]),
        ({"category": "plan_drift"}, ["TestAccNode"]),
        ({"verdict": "broken"}, ["TestAccGroup"]),
        ({"verdict": "broken", "suite": "tpu"}, []),
        ({"mine": "1"}, ["TestAccDisk"]),
    ],
)
def test_filters_narrow_the_rows_and_the_download_alike(project, client, viewer, visit, parameters, expected):
    store_history(project, {"TestAccNode": ".D..C.....", "TestAccDisk": "." * 10}, variant="GA")
    store_history(project, {"TestAccGroup": "T" * 10}, variant="Beta", suite="emr")
    project.owners.create(user=viewer, name="*Disk")

    page = visit("tests/", **parameters)

    assert row_names(page) == expected
    assert ("No test matches" in words(page)) == (not expected)
    assert [row["test"] for row in download(client, **parameters)] == expected


def test_a_category_counts_only_its_own_failures_out_of_all_runs(project, visit):
    store_history(project, {"TestAcc": "CCD."})

    assert "25% (1 of 4)" in cells(visit("tests/", category="plan_drift"), "TestAcc")[0]


def test_the_bars_above_add_up_the_rows(project, visit):
    store_history(project, {"One": "CCD.", "Two": "C..."})

    bars = traces(figures(visit("tests/"))[0])

    assert {name: trace["y"] for name, trace in bars.items()} == {"Capacity": [3 / 8], "Plan drift": [1 / 8]}


def test_pages_show_every_test_once_and_keep_the_filters(project, visit):
    marks = {f"Test{number:03}": ".C" if number % 3 else ".." for number in range(ROWS_A_PAGE * 2 + 5)}
    store_history(project, marks)

    pages = [visit("tests/", q="test", page=number) for number in (1, 2, 3)]

    assert sorted(name for page in pages for name in row_names(page)) == sorted(marks)
    assert pages[0].xpath("//a[@rel='next']/@href") == ["?q=test&page=2"]


def test_outages_count_unless_they_are_left_out(project, client, visit):
    store_outage(project)

    assert "(2 of 20)" in cells(visit("tests/"), "TestAcc0")[0]
    assert "(1 of 19)" in cells(visit("tests/", outages="out"), "TestAcc0")[0]
    [row] = download(client, q="TestAcc0", outages="out")
    assert (row["runs"], row["failures"], row["service_error"], row["capacity"]) == ("19", "1", "0", "1")
    assert float(row["rate"]) == 1 / 19


def test_another_projects_tests_stay_out(project, visit):
    store_history(project, {"Ours": ".C"})
    store_history(Project.objects.create(name="other"), {"Theirs": "CC"})

    assert row_names(visit("tests/")) == row_names(visit("tests/", category="capacity")) == ["Ours"]


def test_names_stay_text(project, client, visit):
    name = '=<img src=x onerror="alert(1)">{month}'
    store_history(project, {name: "C"}, suite="<u>&{month}", variant='"><u>')

    for path in ("tests/", "trends/", f"tests/{project.tests.get().pk}/"):
        assert not visit(path).xpath("//main//img | //main//u")
    assert row_names(visit("tests/")) == [name]
    assert download(client)[0]["test"] == f"'{name}"
