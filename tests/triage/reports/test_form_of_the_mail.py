import re

import pytest
from lxml import html

from tests.histories import at, store, store_history
from tests.triage.reports.arrangements import NIGHTS, WEEK, ending, steady, subscribe
from tests.triage.reports.mail_server import part
from tests.triage.tickets.arrangements import night
from triage.reported import ReportedAttempt, ReportedRun, Status
from triage.reports import rendering
from triage.reports.delivery import send_now
from triage.reports.scope import Scope

MARKUP = '<img src="x"><script>1</script> & {{ 7 }}'
TAGS = {"html", "head", "meta", "title", "body", "table", "tr", "td", "th", "div", "p", "h1", "h2"}
TAGS |= {"a", "b", "span", "br", "wbr"}


def sent(project, smtp):
    send_now(project, "team@example.com", WEEK, subscribe(project))
    [message] = smtp.messages
    return message


def store_breaking(project, names, message):
    """Each test breaks in its own way, four nights before the end."""
    runs = [ReportedRun(id=str(index), started_at=at(night(index))) for index in range(NIGHTS - 14, NIGHTS)]
    for run in runs:
        for number, name in enumerate(names):
            outcome = (Status.FAILED, 1, message(number)) if run in runs[-4:] else (Status.PASSED, 1, "")
            run.attempts.append(ReportedAttempt(name, name, *outcome))
    store(project, *runs)


def test_it_is_tables_and_inline_styles_with_links_to_the_configured_address(project, smtp, settings):
    settings.TRIAGE_URL = "https://triage.example.com"
    store_history(project, steady(3) | {"TestBreaks": ending("DDDD")})
    message = sent(project, smtp)
    page = html.fromstring(part(message, "html"))
    assert {each.tag for each in page.iter("*")} <= TAGS
    assert page.xpath("//@class | //@src") == []
    links = page.xpath("//@href") + re.findall(r"http\S+", part(message, "plain"))
    assert links and all(link.startswith("https://triage.example.com/") for link in links)
    assert "TestBreaks" in page.text_content() and "TestBreaks" in part(message, "plain")


@pytest.mark.parametrize(
    "name", [MARKUP, "one\r\nBcc: other@example.com", "=?utf-8?q?other?=", "тесты " * 12]
)
def test_a_projects_name_stays_text(project, smtp, name):
    project.name = name
    project.save()
    message = sent(project, smtp)
    shown = " ".join(name.split())
    assert message["Subject"].strip() == f"{shown}: no test results this week"
    assert "Bcc" not in message
    assert shown in html.fromstring(part(message, "html")).body.text_content()


def test_log_text_stays_text(project, smtp):
    store_breaking(project, [MARKUP], lambda _: f"Error: {MARKUP}")
    message = sent(project, smtp)
    page = html.fromstring(part(message, "html"))
    assert {each.tag for each in page.iter("*")} <= TAGS
    assert MARKUP in page.text_content() and MARKUP in part(message, "plain")


def test_the_worst_week_is_not_clipped(project, smtp):
    """Every list is full, of names that grow sixfold when they are escaped."""
    endings = ["DDDDD", "C.C..C.C.", "T" * 15 + "......", "E"]
    long = "\"'" * 120
    marks = {f"Test{index}{each}{long}": ending(each) for each in endings for index in range(7)}
    store_history(project, steady(150) | marks, suite=long)
    message = sent(project, smtp)
    assert "7 newly broken, 2 groups broke together, 7 newly flaky" in message["Subject"]
    assert "Also 7 fixed" in message.get_body(("plain",)).get_content()
    assert 50_000 < len(message.get_body(["html"]).as_bytes()) < 102_000


def test_lists_are_shortened_until_the_mail_fits(project, monkeypatch):
    store_breaking(
        project, [f"Test{letter}" for letter in "ABCDEF"], lambda number: f"Error: {'x' * number}y"
    )
    full = rendering.build_report(Scope(project), WEEK)
    monkeypatch.setattr(rendering, "MOST_HTML_BYTES", len(full.html.encode()) - 1)
    shorter = rendering.build_report(Scope(project), WEEK)
    assert "and 1 more" in full.html
    assert "and 2 more" in shorter.html and "and 2 more" in shorter.text
