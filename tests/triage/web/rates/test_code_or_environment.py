from datetime import date

import pytest

from tests.histories import MESSAGES, store_history
from triage.stats.rates import Rate

MARCH, APRIL = date(2023, 3, 1), date(2023, 4, 1)


@pytest.fixture
def months(admin_client, project):
    def read(**query):
        rows = admin_client.get(project.url("trends", **query)).context["split_by_month"]
        return {start: [*(rate for rate, _ in split), calm] for start, split, calm in rows}

    return read


def test_each_months_rate_is_split_and_the_runners_limit_is_the_codes(project, months, monkeypatch):
    monkeypatch.setitem(MESSAGES, "L", "panic: test timed out after 2h0m0s")
    store_history(project, {"TestAccNode": "DLTCC".ljust(31, ".") + "Ls."})
    store_history(project, {"TestAccNode": "LE"}, variant="Beta")

    assert months()[MARCH][:2] == [Rate(3, 33), Rate(4, 33)]
    assert months()[APRIL][:2] == [Rate(1, 2), Rate(0, 2)]
    assert months(variant="beta")[MARCH][:2] == [Rate(1, 2), Rate(1, 2)]


@pytest.mark.parametrize(
    ("marks", "regressions"),
    [
        ("D" * 10, 1),  # counted once, on the night that it began
        ("C" * 10, 0),
        ("..D.......", 0),
        (".........D", 1),
    ],
)
def test_a_regression_is_lasting_trouble_that_is_the_codes(project, months, marks, regressions):
    store_history(project, {"TestAccNode": "." * 20 + marks, "TestAlwaysBroken": "D" * 30})
    assert months()[MARCH][2] == Rate(30 - regressions, 30)


@pytest.mark.parametrize(("mark", "regressions"), [("D", 1), ("C", 0)])
def test_an_outage_is_a_regression_only_if_it_is_the_codes(project, months, mark, regressions):
    store_history(project, {f"Test{number}": "." * 20 + mark * 2 + "." * 8 for number in range(30)})
    assert project.outages.count() == 1
    assert months()[MARCH][2] == Rate(30 - regressions, 30)
    assert months(outages="out")[MARCH][2] == Rate(30, 30)
