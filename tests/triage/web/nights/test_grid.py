import pytest

from tests.histories import FIRST_NIGHT, at, attempts, store, store_history
from tests.triage.web.rates.reading import OUTAGE_TESTS, store_outage, words
from triage.reported import ReportedRun, ReportedRunFailure
from triage.web.nights.grid_page import ROWS_A_PAGE


def names(page):
    return page.xpath("//tbody/tr/th/a/@title")


def marks(page):
    return [words(cell) or cell[0].get("aria-label") for cell in page.xpath("//tbody/tr[1]/td")[1:]]


def test_every_outcome_has_its_own_look_and_words(project, visit):
    store_history(project, {"TestA": ".Crsi D", "TestB": "......."})

    page = visit("nights/")

    assert marks(page) == [
        "1 Mar 2023: passed",
        "2 Mar 2023: failed, capacity",
        "3 Mar 2023: passed on retry, service error",
        "4 Mar 2023: skipped",
        "5 Mar 2023: interrupted",
        "No result",
        "7 Mar 2023: failed, plan drift",
    ]
    assert (
        len({(each.get("class"), each.get("style")) for each in page.xpath("//tbody")[0].find_class("mark")})
        == 7
    )
    assert words(page.xpath("//tbody/tr/td")[0]) == "75% 3 of 4"


def test_a_night_with_two_results_shows_the_worse(project, visit):
    store_history(project, {"TestA": "."})
    store(project, ReportedRun(attempts("TestA", "C"), id="again", started_at=at(FIRST_NIGHT, 9)))

    assert marks(visit("nights/")) == ["1 Mar 2023: failed, capacity, the worst of 2 results"]


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ({}, ["TestLate", "TestEarly"]),
        ({"passing": "1"}, ["TestEarly", "TestFine", "TestLate"]),
        ({"category": "capacity"}, ["TestEarly"]),
        ({"q": "late"}, ["TestLate"]),
        ({"until": "2023-03-02"}, ["TestEarly"]),
        ({"variant": "other"}, []),
    ],
)
def test_the_address_chooses_the_rows(project, visit, asked, expected):
    store_history(project, {"TestEarly": "CC..", "TestLate": "...D", "TestFine": "...."})

    assert names(visit("nights/", **asked)) == expected


def test_weekly_nights_are_neighbours_and_older_ones_are_a_link_away(project, visit):
    store_history(project, {"TestA": "C" * 16}, days_apart=7)

    page = visit("nights/", nights=14)

    assert len(marks(page)) == 14
    assert page.xpath("//a[.='Earlier']/@href") == ["?nights=14&until=2023-03-08"]


def test_an_outage_is_marked_and_listed(project, visit):
    store_outage(project)

    grid = visit("nights/")

    assert grid.xpath("//th[@class='outage']/a/@aria-label") == ["16 Mar 2023, outage"]
    assert len(grid.xpath("//tbody")[0].find_class("in-outage")) == OUTAGE_TESTS
    listed = words(visit("outages/").xpath("//tbody")[0])
    assert "16 Mar 2023 Over It began when commit went from c230315 to c230316." in listed
    assert f"{OUTAGE_TESTS} {OUTAGE_TESTS} See in the grid" in listed
    assert "Outage on 16 Mar 2023" in words(visit("nights/2023-03-16/"))


def test_the_rest_are_on_the_next_page(project, visit):
    store_history(project, {f"Test{number}": "C" for number in range(ROWS_A_PAGE + 2)})

    first, second = names(visit("nights/")), names(visit("nights/", page=2))

    assert (len(second), len({*first, *second})) == (2, ROWS_A_PAGE + 2)


def test_a_build_that_failed_outside_any_test_is_pointed_out(project, visit):
    failure = ReportedRunFailure("tpu", "compile error")
    store(project, ReportedRun(failures=[failure], id="1", started_at=at(FIRST_NIGHT)))

    assert "A whole build or suite failed on 1 night" in words(visit("nights/"))
    assert "No test has reported yet" in words(visit("tests/"))
