from datetime import date, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.histories import FIRST_NIGHT, MESSAGES, at, store, store_history
from tests.triage.web.rates.reading import OUTAGE_TESTS, figures, traces, words
from triage.demo.results import made_up_runs
from triage.reported import ReportedAttempt, ReportedRun, Status

PAGES = ["capacity/", "drift/", "timeouts/"]


def text(page, section):
    return words(page.get_element_by_id(section))


def test_the_demos_stories_can_be_read(project, visit):
    today = date(2024, 6, 30)
    store(project, *(run for run in made_up_runs(today) if (today - run.started_at.date()).days < 30))

    timeouts, capacity, drift = visit("timeouts/"), visit("capacity/"), visit("drift/")

    assert "It looks like a hang" in text(timeouts, "ongoing")
    for part in ("EMR Instance Group", "The limit was too tight", "ran past the old limit", "the fix held"):
        assert part in text(timeouts, "stopped")
    assert "EMR Instance Group may be left behind" in text(visit("leaks/"), "leaks")
    assert "left behind" not in text(timeouts, "content")
    assert "Raise N2_CPUS in us-central1" in text(capacity, "ongoing")
    assert text(capacity, "stopped").count("with no new commit") == 3
    assert "tensorflow_version goes from 1.15.3 to 1.15.4" in text(drift, "ongoing")
    assert text(drift, "values").count("TestAccTPUNode_") == 3


def test_failures_with_no_facts_are_counted_as_such(project, visit):
    vague = ReportedAttempt("yarn", "TestB", Status.FAILED, 5, "Initial job has not accepted any resources")
    store_history(project, {"TestA": "CC."})
    store(project, ReportedRun([vague], id="yarn", started_at=at(FIRST_NIGHT)))

    page = visit("capacity/")

    assert "1 of 3 have no details" in text(page, "by-night")
    drawn = traces(figures(page)[0])
    assert (drawn["With details"]["y"], drawn["No details"]["y"]) == ([1, 1, None], [1, None, None])


def test_a_night_on_which_the_variant_did_not_run_is_not_drawn_as_clear(project, visit):
    store_history(project, {"TestA": "C ."}, variant="GA")
    store_history(project, {"TestA": "CCC"}, variant="Beta")

    drawn = traces(figures(visit("capacity/", variant="ga"))[0])

    assert drawn["None that night"]["x"] == ["2023-03-03"]


def test_an_attribute_with_many_values_has_one_row(project, visit):
    texts = [MESSAGES["D"].replace("1.15.3", f"1.{minor}") for minor in range(5)]
    failed = [ReportedAttempt("tpu", f"Test{n}", Status.FAILED, 5, each) for n, each in enumerate(texts)]
    store(project, ReportedRun(failed, id="1", started_at=at(FIRST_NIGHT)))

    [row] = visit("drift/").xpath("//*[@id='values']//tbody/tr")

    assert "4 other values" in words(row)


def test_names_and_values_stay_text(project, visit):
    name = "<b>Test</b>"
    marked_up = ReportedAttempt("emr", name, Status.FAILED, 605, MESSAGES["T"])
    drifted = ReportedAttempt("tpu", name, Status.FAILED, 5, MESSAGES["D"].replace("1.15.4", "<b>4</b>"))
    store_history(project, {name: ".."}, suite="emr")
    store(project, ReportedRun([marked_up, drifted], id="x", started_at=at(FIRST_NIGHT)))

    assert traces(figures(visit("timeouts/"))[0])["Timed out"]["hovertext"][0].startswith("&lt;b&gt;Test")
    assert not visit("drift/").xpath("//main//b")


@pytest.mark.parametrize("path", PAGES)
def test_nothing_yet_all_clear_and_no_match_differ(project, visit, path):
    assert "No results yet" in text(visit(path), "content")
    store_history(project, {"TestA": ".E."})
    assert "All clear" in text(visit(path), "content")
    assert "Nothing matches" in text(visit(path, suite="other"), "content")


@pytest.mark.parametrize("asked", [{"nights": "9" * 30}, {"until": "0001-01-01"}, {"variant": "\0"}])
def test_a_bad_parameter_is_reported_and_ignored(project, visit, asked):
    store_history(project, {"TestA": "CCC"})

    page = visit("capacity/", **asked)

    assert page.find_class("warning")
    assert "3 failures in 3 nights" in text(page, "content")


@pytest.mark.parametrize("path", [*PAGES, "leaks/"])
def test_more_findings_and_tests_take_no_more_queries(project, visit, path):
    def queries():
        with CaptureQueriesContext(connection) as made:
            visit(path)
        return len(made)

    marks = {"Zone": "CCCC....", "Plan": "DDDD....", "Wait": "TTTT...."}
    store_history(project, marks)
    few = queries()
    for suite in "abc":
        store_history(project, marks, suite=suite, variant=suite)

    assert queries() == few


def test_an_outage_that_hides_a_failure_does_not_stop_it(project, visit):
    others = {f"TestAcc{number}": "." * 15 + "EEEE" for number in range(OUTAGE_TESTS)}
    store_history(project, others | {"TestShort": "C" * 15 + "EEEE"})

    assert "Leave us-central1-b" in text(visit("capacity/"), "ongoing")


def store_texts(project, *texts):
    failed = [ReportedAttempt("web", f"Test{n}", Status.FAILED, 5, each) for n, each in enumerate(texts)]
    store(project, ReportedRun(failed, id="texts", started_at=at(FIRST_NIGHT)))


def test_limits_are_shown_exactly_and_never_share_a_row(project, visit):
    store_texts(project, *(MESSAGES["T"].replace("10m0s", limit) for limit in ("1m30s", "2m30s")))

    page = visit("timeouts/")

    limits = page.xpath("//table[.//h2='Limit']/tbody/tr/th")
    assert [words(each) for each in limits] == ["1 min 30 s", "2 min 30 s"]
    assert "at the limit of 1 min 30 s: 1 failure" in text(page, "ongoing")


@pytest.mark.parametrize("path", PAGES)
def test_a_page_is_not_all_clear_while_failures_could_not_be_read(project, visit, path):
    store_texts(project, "Apply", "Apply", MESSAGES["E"])

    page = visit(path)

    assert "All clear" not in text(page, "content")
    assert "2 of the 3 failures in these nights could not be read" in text(page, "unread")
    grid = visit("nights/", category="unknown")
    assert page.xpath("//*[@id='unread']//a/@href")[0].endswith("last=2023-03-01&category=unknown")
    assert "Test1" in text(grid, "content")


def test_stopped_findings_are_no_good_news_while_many_failures_could_not_be_read(project, visit):
    store_history(project, {"TestA": "CCCCC....."})
    assert "None of these has happened lately" in text(visit("capacity/"), "content")
    store_texts(project, "Apply")

    page = visit("capacity/")

    assert "None of these" not in text(page, "content")
    assert "1 of the 6 failures" in text(page, "unread")


def test_a_leak_that_names_nothing_is_only_counted(project, visit):
    store_texts(project, "Error running post-test destroy, there may be dangling resources: exit status 1")

    page = visit("leaks/")

    assert not page.find_class("finding")
    assert "1 failure whose clean-up did not finish" in text(page, "unnamed")


def test_every_count_opens_its_own_failures(project, visit, admin_client):
    today = date(2024, 6, 30)
    store(project, *(run for run in made_up_runs(today) if (today - run.started_at.date()).days < 30))
    for path in [*PAGES, "leaks/"]:
        page = visit(path)
        assert not page.xpath("//*[@class='drift' or @class='facet']//td[@class='number'][not(a)]")
        links = page.xpath("//a[contains(@href, 'part=')][not(contains(@href, 'details'))]")
        assert links, path
        for link in links:
            listed = admin_client.get(link.get("href")).context["rows"].paginator.count
            assert listed == int(link.text.split()[-1]) > 0, link.get("href")


def test_a_plan_with_one_change_twice_is_one_failure(project, visit):
    store_history(project, {"TestA": "D"})
    message = project.failures.get().message
    message.facts["attributes"] *= 2
    message.save()

    assert visit("drift/").xpath("//*[@class='drift']//td[@class='number']/a/text()") == ["1"]


def test_a_nights_count_with_details_does_not_depend_on_later_nights(project, visit, admin_client):
    for day, ending in enumerate((" (n2-standard-4)", "")):
        log = f"Initial job has not accepted any resources\nmore of the log{ending}"
        failed = ReportedAttempt("yarn", "TestB", Status.FAILED, 5, log)
        store(project, ReportedRun([failed], id=str(day), started_at=at(FIRST_NIGHT + timedelta(day))))
    first = project.failures.earliest("night").message
    first.facts = {"machine_type": "n2-standard-4"}
    first.save()
    assert project.signatures.count() == 1

    page = visit("capacity/")

    assert "for n2-standard-4: 1 failure" in text(page, "ongoing")
    links = page.xpath("//*[@id='by-night']//td/a/@href")
    assert [admin_client.get(link).context["rows"].paginator.count for link in links] == [1, 1]
