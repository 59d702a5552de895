from tests.histories import FIRST_NIGHT, MESSAGES, at, attempts, store, store_history
from tests.triage.web.rates.reading import words
from triage.reported import ReportedAttempt, ReportedRun, ReportedRunFailure, Status


def store_failure(project, *made, **fields):
    store(project, ReportedRun(list(made), id="1", started_at=at(FIRST_NIGHT), **fields))
    return f"failures/{project.failures.get().pk}/"


def failed(message):
    return ReportedAttempt("tpu", "TestAcc", Status.FAILED, 5.0, message)


def test_it_shows_the_rule_the_evidence_and_the_facts(project, visit):
    page = visit(store_failure(project, failed(f"<script>setting up</script>\n{MESSAGES['T']}\ncleaning up")))

    assert project.failures.get().rule in words(page)
    assert words(page.get_element_by_id("evidence")) == MESSAGES["T"]
    assert "<script>setting up</script>" in words(page)
    facts = {words(term): words(term.getnext()) for term in page.xpath("//dt")}
    assert (facts["Last state"], facts["Limit"]) == ("RESIZING", "10 min")


def test_it_links_to_the_build_and_the_debug_log(project, visit):
    links = {"url": "https://ci.example.com/1", "log_url": "https://logs.example.com/{test}.txt"}
    path = store_failure(project, failed(MESSAGES["C"]), **links)

    for page in (visit(path), visit(f"tests/{project.tests.get().pk}/")):
        assert {links["url"], "https://logs.example.com/TestAcc.txt"} <= set(page.xpath("//a/@href"))


def test_every_attempt_is_shown_with_its_own_text(project, client, visit):
    path = store_failure(project, *(each for mark in "CT." for each in attempts("TestAcc", mark)))

    headings = [words(each) for each in visit(path).xpath("//div[@class='failure']/header/b")]

    assert headings == ["1. Failed", "2. Failed", "3. Passed"]
    assert client.get(f"/p/provider/{path}?format=text&attempt=2").text == MESSAGES["T"]


def test_a_failure_of_the_run_has_a_page(project, visit):
    broken = ReportedRunFailure("tpu", "./node.go:12:2: undefined: zone")

    text = words(visit(store_failure(project, failures=[broken])))

    assert "Failure of the run" in text
    assert "undefined: zone" in text


def test_a_failure_with_no_message_says_so(project, visit):
    store_history(project, {"TestAcc": "F"})

    assert "CI gave no message." in words(visit(f"failures/{project.failures.get().pk}/"))


def test_a_long_text_is_linked_instead_of_shown(project, client, visit, monkeypatch):
    monkeypatch.setattr("triage.web.rates.failure_page.LONGEST_TEXT_SHOWN", 1000)
    message = "still waiting\n" * 500 + MESSAGES["C"]
    path = store_failure(project, failed(message))

    page, plain = visit(path), client.get(f"/p/provider/{path}?format=text")

    assert words(page).count("still waiting") < 10
    assert words(page.get_element_by_id("evidence")) == MESSAGES["C"]
    assert (plain.text, plain["Content-Type"]) == (message, "text/plain; charset=utf-8")
