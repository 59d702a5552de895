"""Whatever is typed in the address, a page answers, and with a fixed number of queries."""

from datetime import date

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.histories import store_history
from tests.triage.web.rates.reading import row_names, words

PARAMETERS = ("q", "suite", "variant", "category", "verdict", "mine", "from", "to", "month", "months")


def paths(project):
    test = project.tests.get(name="TestAcc")
    return ["tests/", "trends/", f"tests/{test.pk}/", f"failures/{test.failures.earliest('pk').pk}/"]


@pytest.mark.parametrize("value", ["\0", "9" * 30, "0001-01", "9999-12", "-1", "a " * 400])
def test_odd_values_never_break_a_page(project, visit, value):
    store_history(project, {"TestAcc": "C."})

    for path in paths(project):
        results = "1 of 2 results" if path == "trends/" else "TestAcc"  # Trends names no test
        visit(path, **dict.fromkeys([*PARAMETERS, "outages", "signature", "page"], value))
        for name in ("from", "to", "month", "page"):
            assert results in words(visit(path, **{name: value}))


def test_an_id_too_large_for_the_database_is_not_found(client, viewer):
    for kind in ("tests", "failures"):
        assert client.get(f"/p/provider/{kind}/{'9' * 30}/").status_code == 404


@pytest.mark.parametrize(
    ("dates", "message"),
    [
        ({"from": "last week"}, "From: Write a month such as 2023-03."),
        ({"from": "2024-01", "to": "2023-01"}, "No results lie between those dates. They cover Mar 2023."),
    ],
)
def test_dates_that_cannot_be_used_are_reported_and_ignored(project, visit, dates, message):
    store_history(project, {"TestAcc": "C."})

    page = visit("tests/", **dates)

    assert message in words(page)
    assert row_names(page) == ["TestAcc"]


def test_queries_do_not_grow_with_tests_failures_or_months(project, visit):
    def count(path):
        with CaptureQueriesContext(connection) as queries:
            visit(path, months="3")
        return len(queries)

    store_history(project, {"TestAcc": "C.C.C.", "TestHealthy": "." * 6}, first=date(2023, 3, 1))
    before = list(map(count, paths(project)))
    for suite in ("emr", "ecs"):
        store_history(project, {f"Test{number}": ".T" for number in range(8)}, suite=suite)
    store_history(project, {"TestAcc": "CDTErC.D"}, first=date(2023, 3, 8), days_apart=7)

    assert list(map(count, paths(project))) == before


@pytest.mark.parametrize("query", [{}, {"category": "crash"}, {"variant": "none such"}])
def test_a_project_with_no_failures_has_every_page(project, visit, query):
    store_history(project, {"TestAcc": ".."})

    for path in ("tests/", "trends/", f"tests/{project.tests.get().pk}/"):
        assert "Leave out outages: on" in words(visit(path, outages="out", **query))
