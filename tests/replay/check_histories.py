"""Replays each real history run by run, and holds the inbox and the mail against the CSV.

It takes minutes, so `make test` leaves it out. `make replay` and CI run it.
"""

import re
from datetime import date, timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest
import time_machine

from tests.replay.maintainer import Maintainer, listed_tests
from tests.replay.replaying import HISTORIES, Claims, replay
from tests.shared_data import needs_shared
from triage.alerts.queueing import queue_news
from triage.inbox.filtering import Filters
from triage.inbox.overview import read_inbox
from triage.inbox.stopped import stopped_signatures, with_endings
from triage.reports.content import changed_tests, clusters, fixes
from triage.reports.content.news import gather
from triage.reports.scope import Scope

ALWAYS_MADE = [
    *("all clear", "is asked about", "new row", "newly failing", "stopped"),
    *("rate", "not quiet", "Newly broken", "Just began to fail", "Failing repeatedly", "Fixed"),
    *("Fixes verified", "Fixes that failed", "alerts"),
]


@pytest.fixture(autouse=True)
def uncut_lists(monkeypatch):
    """The mail shows five of each, but must be right about all that it counts."""
    for module in (changed_tests, clusters, fixes):
        monkeypatch.setattr(module, "MOST_ITEMS", None)
    # A test's notes are not checked, and take several queries each.
    for name in ("changes_at_break", "_latest_error"):
        monkeypatch.setattr(changed_tests, name, lambda *_: "")


@needs_shared
@pytest.mark.parametrize("name", HISTORIES)
def test_the_inbox_and_the_mail_say_nothing_that_the_csv_contradicts(project, name):
    claims, maintainer, gone = Claims(), Maintainer(project), set()
    destination = project.destinations.create(name="chat", url_env="UNUSED")
    for step in replay(project, name):
        claims.add(step, _alerts(destination, step))
        inbox = read_inbox(project, step.now)
        claims.add(step, _nothing_is_hidden(inbox, step.record, maintainer))
        claims.add(step, _rows(inbox, step.record))
        if name.startswith("alibaba") and step.record.night == date(2026, 8, 8):
            claims.add(step, _alibabas_last_week(inbox))
        if step.week:
            claims.add(step, _stopped(project, inbox, step.record, gone))
            claims.add(step, _mail(project, step, maintainer))
        if maintainer.decide(inbox, step) and step.week:
            claims.add(step, _nothing_is_hidden(read_inbox(project, step.now), step.record, maintainer))
        maintainer.tidy_up(step)
    of_alibaba = ["broke together", "Broke together", "last week"] if name.startswith("alibaba") else []
    claims.assert_true(ALWAYS_MADE + of_alibaba)


def _alerts(destination, step):
    """They are queued as each run arrives, and once more an hour later. None is sent."""
    for hours in (0, 1):
        with time_machine.travel(step.now + timedelta(hours=hours)):
            queue_news(destination.project)
    titles = list(destination.alerts.filter(night=step.record.night).values_list("title", flat=True))
    if titles:
        yield "alerts", len(titles) <= 3 and len(set(titles)) == len(titles), titles


def _uncovered(record, maintainer, since):
    return [test for test in record.newly_failing_twice(since) if not maintainer.covers(record, test)]


def _nothing_is_hidden(inbox, record, maintainer):
    """Some other row usually keeps the inbox from "All clear", so each test must also be asked about."""
    # An outage is decided whole, with the tests that it fails in other words.
    in_outages = {test for row in inbox.rows if row.outage for test in listed_tests(row)}
    uncovered = [test for test in _uncovered(record, maintainer, record.night) if test not in in_outages]
    if inbox.all_clear:
        yield "all clear", not uncovered, uncovered
    asked = {test for row in inbox.to_decide for test in listed_tests(row)}
    asked |= {(each.suite, each.name) for each in inbox.unsettled}
    for test in uncovered:
        yield "is asked about", test in asked, test


def _rows(inbox, record):
    for row in inbox.rows:
        if row.cluster:
            night = row.cluster.night
            members = {(row.cluster.suite, each.name) for each in row.cluster.members}
            yield "broke together", _broke_together(record, members, night), (row.title, night)
            for test in listed_tests(row):
                yield "still fails", record.has_failed_since(test, night), (test, night)
        elif row.placement.group == "new":
            nights = record.failures[row.signature.key]
            is_new = all(record.is_recent(test, first) for test, (first, _) in nights.items())
            yield "new row", bool(nights) and is_new, row.title
        elif row.placement.group == "failing":
            for test in ((each.suite, each.name) for each in row.newly_failing):
                yield "newly failing", len(record.failing_for(test)) > 1 and record.began_lately(test), test


def _broke_together(record, tests, night):
    return len(tests) >= 3 and all(record.broke_on(test, night) for test in tests)


def _alibabas_last_week(inbox):
    together = {(row.cluster.suite, row.first_night): row.test_count for row in inbox.rows if row.cluster}
    asked = [row.cluster.suite for row in inbox.to_decide if row.cluster]
    yield "last week", together.get(("OSS", date(2026, 8, 8))) == 4 and "OSS" in asked, together
    yield "last week", together.get(("Global_Accelerator(GA)", date(2026, 8, 1))) == 12, together
    yield "last week", not inbox.counts["worse"], "a better week is getting worse"


def _stopped(project, inbox, record, gone):
    """Each signature is checked when the list first calls it gone, and is then added to `gone`."""
    active = [row.signature.pk for row in inbox.rows]
    signatures = stopped_signatures(project, record.night, active, Filters(project, "", "", None))
    unchecked = [each for each in signatures if (each.pk, each.last_seen) not in gone]
    for signature, ending, _ in with_endings(project, unchecked, inbox.coverage):
        if ending.gone:
            gone.add((signature.pk, signature.last_seen))
        if ending.stopped:
            key = signature.key
            is_true = record.last_seen(key) == signature.last_seen and record.never_passed_after(key) <= 0.5
            yield "stopped", is_true, (signature.title, signature.last_seen)


def _mail(project, step, maintainer):
    record, news = step.record, gather(Scope(project), step.week)
    rate = news.figures.rate
    yield "rate", (rate.failures, rate.runs) == record.rate(step.week.first), rate
    if uncovered := _uncovered(record, maintainer, step.week.first):
        yield "not quiet", not news.is_quiet, uncovered
    for section in news.sections:
        for item in section.items:
            if (is_true := _is_true(project, section.title, item, record, maintainer)) is not None:
                yield section.title, is_true, (item.title, item.detail)


def _is_true(project, heading, item, record, maintainer):
    """None for a list that is not checked."""
    if item.is_name:
        test = project.tests.values_list("suite", "name").get(pk=re.search(r"/tests/(\d+)", item.url)[1])
    match heading:
        case "Newly broken" | "Just began to fail":
            return record.began_lately(test)
        case "Failing repeatedly":
            return len(record.failing_for(test)) > 1 and record.began_lately(test)
        case "Fixed":
            return not record.failing_for(test)
        case "Broke together":
            query = dict(parse_qsl(urlsplit(item.url).query))
            night = date.fromisoformat(query["began"])
            broke = [
                test for test in record.results if test[0] == query["suite"] and record.broke_on(test, night)
            ]
            return (record.night - night).days < 7 and 3 <= int(item.title.split()[0]) <= len(broke)
        case "Fixes verified":
            filed = maintainer.tickets[item.title]
            return not any(
                _is_its_failure(filed, test, own[-1], record) for test, own in record.results.items()
            )
        case "Fixes that failed":
            filed = maintainer.tickets[item.title]
            return any(
                seen.failed and (seen.signature == filed.signature or test in filed.tests)
                for test, own in record.results.items()
                for seen in own[-20:]
                if seen.night >= filed.closed_on
            )
    return None


def _is_its_failure(filed, test, seen, record):
    """Whether a test's latest result shows that the ticket is not fixed."""
    if seen.night <= filed.closed_on or not seen.failed:
        return False
    return seen.signature == filed.signature or (test in filed.tests and seen not in record.mass_failures)
