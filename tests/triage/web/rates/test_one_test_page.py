from datetime import date

import pytest

from tests.histories import FIRST_NIGHT, at, store, store_history
from tests.triage.web.rates.reading import figures, store_outage, traces, words
from triage.models import Project
from triage.reported import ReportedAttempt, ReportedRun, Status
from triage.tickets.linking import link_ticket


@pytest.fixture
def open_test(project, visit):
    return lambda name, **query: visit(f"tests/{project.tests.get(name=name).pk}/", **query)


def test_each_variant_has_its_own_stacked_rates_with_intervals(project, open_test):
    store_history(project, {"TestAcc": "CCD......."}, variant="GA")
    store_history(project, {"TestAcc": "T..."}, variant="Beta")

    beta, ga = figures(open_test("TestAcc"))

    assert traces(beta)["Timeout"]["y"] == [0.25]
    assert [traces(ga)[name]["y"] for name in ("Capacity", "Plan drift")] == [[0.2], [0.1]]
    interval = traces(ga)["Failure rate"]["error_y"]
    assert 0.3 - interval["arrayminus"][0] == pytest.approx(0.1078, abs=1e-4)
    assert 0.3 + interval["array"][0] == pytest.approx(0.6032, abs=1e-4)
    assert beta["layout"]["yaxis"]["range"] == ga["layout"]["yaxis"]["range"]


def test_a_month_with_no_data_is_a_gap_and_not_zero(project, open_test):
    store_history(project, {"TestAcc": "C.", "Other": ".."}, first=date(2023, 1, 1))
    store_history(project, {"TestAcc": ".."}, first=date(2023, 3, 1))

    page = open_test("TestAcc")

    assert traces(figures(page)[0])["Failure rate"]["y"] == [0.5, None, 0]
    rows = [words(cell) for cell in page.xpath("//table[@class='month-table']/tbody/tr/td[1]")]
    assert rows == ["0% (0 of 2)", "no data", "50% (1 of 2)"]


def test_a_broken_test_shows_its_verdict_and_the_commits_either_side(project, open_test):
    store_history(project, {"TestAcc": "." * 10 + "D" * 8})

    text = words(open_test("TestAcc"))

    assert "Broken since 11 Mar 2023: 8 of 8 runs" in text
    assert "Last good: 10 Mar 2023 c230310" in text
    assert "First bad: 11 Mar 2023 c230311" in text


def test_the_ways_it_fails_are_told_apart_with_their_spread_and_tickets(project, open_test):
    store_history(project, {"TestAcc": "CCC.E.DD", "Sibling": ".......D"})
    link_ticket(project, "b/261834151", signature=project.failures.get(category="service_error").signature)

    drift, service, capacity = map(
        words, open_test("TestAcc").xpath("//table[@class='by-signature']/tbody/tr")
    )

    assert "1.15.3 → 1.15.4" in drift and "Also in 1 other test" in drift
    assert "Service error" in service and "b/261834151" in service
    assert "Capacity" in capacity and "first 1 Mar 2023" in capacity and "b/261834151" not in capacity


def test_the_strip_shows_every_outcome_oldest_first(project, open_test):
    store_history(project, {"TestAcc": ".Crsi"})

    marks = open_test("TestAcc").xpath("//div[contains(@class, 'strip')]/a")

    assert [mark.get("aria-label") for mark in marks] == [
        "1 Mar 2023: passed",
        "2 Mar 2023: failed, capacity",
        "3 Mar 2023: passed on retry, service error",
        "4 Mar 2023: skipped",
        "5 Mar 2023: interrupted",
    ]
    assert marks[1].get("href") == f"/p/provider/failures/{project.failures.get(category='capacity').pk}/"


def test_failures_can_be_narrowed_to_a_month_or_a_signature(project, open_test):
    store_history(project, {"TestAcc": "CDC"}, first=date(2023, 3, 30))

    def nights(**query):
        return [words(link) for link in open_test("TestAcc", **query).xpath("//article/header/a")]

    assert nights() == ["1 Apr 2023", "31 Mar 2023", "30 Mar 2023"]
    assert nights(month="2023-04") == ["1 Apr 2023"]
    assert nights(signature=project.failures.get(category="plan_drift").signature.key) == ["31 Mar 2023"]


def test_leaving_outages_out_changes_the_rate_and_the_list(project, open_test):
    store_outage(project)

    page = open_test("TestAcc0", outages="out")

    assert traces(figures(page)[0])["Failure rate"]["y"] == [1 / 19]
    assert len(page.xpath("//article")) == 1
    assert "In an outage" in words(open_test("TestAcc0"))


def test_a_test_that_was_only_skipped_says_why(project, open_test):
    skip = ReportedAttempt("tpu", "TestAcc", Status.SKIPPED, message="GOOGLE_ORG must be set")
    store(project, ReportedRun([skip], id="1", started_at=at(FIRST_NIGHT)))

    text = words(open_test("TestAcc"))

    assert "GOOGLE_ORG must be set" in text
    assert "no data" in text


def test_a_renamed_test_leads_to_its_new_name(project, client, viewer):
    store_history(project, {"Old": "C", "New": " ."})
    old, new = (project.tests.get(name=name) for name in ("Old", "New"))
    project.tests.filter(pk=old.pk).update(merged_into=new)

    response = client.get(f"/p/provider/tests/{old.pk}/?months=3", follow=True)

    assert response.redirect_chain == [(f"/p/provider/tests/{new.pk}/?months=3", 302)]
    assert "Includes the history of Old." in response.text


def test_several_former_names_have_commas_between_them(project, open_test):
    store_history(project, {"First": "C", "Second": " C", "New": "  ."})
    project.tests.exclude(name="New").update(merged_into=project.tests.get(name="New"))

    assert "Includes the history of First, Second." in words(open_test("New"))


def test_another_projects_test_and_failure_are_not_found(client, viewer):
    other = Project.objects.create(name="other")
    store_history(other, {"Theirs": "C"})

    assert client.get(f"/p/provider/tests/{other.tests.get().pk}/").status_code == 404
    assert client.get(f"/p/provider/failures/{other.failures.get().pk}/").status_code == 404
