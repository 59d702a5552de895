"""Each figure of a random history is the same wherever it is shown, and equals an independent count."""

import csv
import re
from collections import Counter
from datetime import date, timedelta
from io import StringIO
from math import sqrt
from random import Random

import lxml.html
import pytest
import time_machine
from django.core import mail

from tests.histories import FIRST_NIGHT, at, attempts, store
from tests.triage.figures.random_history import CATEGORIES, OUTAGE, Results, random_history
from tests.triage.figures.reading import (
    COUNT,
    Reader,
    fact,
    heat_map,
    month_in,
    month_table,
    number_in,
    rate_in,
    stat,
    text_of,
    with_class,
)
from triage.models import Project
from triage.reported import ReportedRun
from triage.tickets.linking import link_ticket

SEEDS = (4, 5, 6)
CAUSE_PAGES = {"C": "capacity/", "D": "drift/", "T": "timeouts/"}
# The query that leaves outages out, or keeps them.
OUTAGES = {False: {}, True: {"outages": "out"}}
TICKETED_FAILURE, TICKETED_TEST = "C", "TestFlaky"


@pytest.fixture
def reader(client, project):
    project.public = True
    project.save()
    return Reader(client, project)


@pytest.mark.parametrize("seed", SEEDS)
def test_every_figure_is_the_same_everywhere(seed, project, reader, subtests):
    history = random_history(seed)
    store(project, *history.reported_runs())
    signature = project.signatures.get(key=signature_keys(reader, history)[TICKETED_FAILURE])
    link_ticket(project, "b/1000001", signature=signature)
    link_ticket(project, "b/1000002", test=project.tests.get(name=TICKETED_TEST))
    with time_machine.travel(at(history.nights[-1] + timedelta(days=1), 23)):
        for check in CHECKS:
            with subtests.test(check.__name__):
                check(reader, history)


def signature_keys(reader, history):
    """By the letter of their message."""
    letters = {(each.run, each.test): each.failure for each in history.results}
    pairs = {(letters[row["run"], row["test"]], row["signature"]) for row in reader.listing("failures")}
    assert len(pairs) == len(dict(pairs)) == len({key for _, key in pairs})
    return dict(pairs)


def monthly_rates(results, rate):
    return {month: found for month, each in results.by("month").items() if (found := getattr(each, rate))}


def week_to(last):
    return last - timedelta(days=6), last


def send_mail(reader):
    """It covers the seven days to the latest night."""
    reader.command("send_reports", "--to", "team@example.com")
    return mail.outbox[-1]


def check_home_and_inbox(reader, history):
    latest = history.results.where(night=history.nights[-1])
    assert rate_in(text_of(reader.page("/").find(".//tbody"))) == latest.rate
    inbox, night = reader.page(""), reader.page(f"nights/{history.nights[-1]}/")
    assert rate_in(stat(inbox, "Failed")) == latest.rate
    on_inbox, on_night_page = stat(inbox, "Night"), stat(night, "Suites in")
    assert ("Incomplete" in on_inbox) == ("Incomplete" in on_night_page)
    assert re.search(COUNT, on_inbox)[0] == re.search(COUNT, on_night_page)[0]
    assert number_in(on_inbox) == len(latest.by("variant", "suite"))
    assert re.findall(r"Usually \d+", text_of(inbox)) == re.findall(r"Usually \d+", text_of(night))


def check_nights_and_runs(reader, history):
    for night in history.nights[-7:]:
        results = history.results.where(night=night)
        page = reader.page(f"nights/{night}/", show="runs")
        assert rate_in(text_of(with_class(page, "stat")[0])) == results.rate, night
        interrupted = len(results.where(attempts="i"))
        assert stat(page, "Skipped").split()[:2] == [str(results.skips), str(interrupted)], night
        [failures_tab] = page.xpath("//nav//a[@href='?show=failures']")
        assert number_in(text_of(failures_tab)) == len(results.listed_failures), night
        if len(variants := results.by("variant")) > 1:
            shown = {variant: rate_in(fact(page, variant)) for variant in variants}
            assert shown == {variant: each.rate for variant, each in variants.items()}, night

        rows = {text_of(row.find("th/a")): row for row in page.xpath("//tbody/tr")}
        runs = results.by("run")
        shown = {run: rate_in(text_of(row[-1])) for run, row in rows.items()}
        assert shown == {run: each.rate for run, each in runs.items()}
        for run in [run for run in runs if "tpu" in run][-1:]:
            run_page = reader.page(rows[run].find("th/a").get("href"))
            assert rate_in(fact(run_page, "Failed")) == runs[run].rate, run
            tabs = [text for text in map(text_of, run_page.xpath("//nav/a")) if text.startswith("Failures")]
            assert sum(map(number_in, tabs)) == len(runs[run].listed_failures), run


def check_grid(reader, history):
    shown = history.results.between(history.nights[-30], history.nights[-1])
    pages = list(reader.pages("nights/"))
    columns = {
        date.fromisoformat(link.get("href").split("/")[-2]): rate_in(link.get("title"))
        for link in pages[0].xpath("//thead//a")
    }
    assert columns == {night: each.rate for night, each in shown.by("night").items()}
    rows = {
        series_in(text_of(row[0]).split()): rate_in(text_of(row[1]))
        for page in pages
        for row in page.xpath("//tbody/tr")
    }
    series = shown.of_tests.by("test", "variant")
    assert rows.keys() >= shown.listed_failures.of_tests.by("test", "variant").keys()
    assert rows == {key: series[key].own_rate for key in rows}


def series_in(words):
    return words[0], "Beta" if "Beta" in words else "GA"


def check_compare(reader, history):
    for before, after in (history.nights[-2:], (history.nights[3], history.nights[-5])):
        rates = fact(reader.page("nights/compare/", before=before, after=after), "Failed").split("→")
        assert list(map(rate_in, rates)) == [
            history.results.where(night=each).rate for each in (before, after)
        ]


def check_tests_and_one_test(reader, history):
    for left_out, query in OUTAGES.items():
        series = history.results.of_tests.outages(left_out).by("test", "variant")
        expected = {key: monthly_rates(each, "own_rate") for key, each in series.items()}
        rows = reader.tests_heat_map(**query)
        assert {series_in(words): rates for _, words, rates in rows} == expected

        addresses = {text_of(link): link.get("href").partition("?")[0] for link, _, _ in rows}
        for test in ("TestParent", "TestFlaky", "TestWeekly0"):
            panels = {
                (test, panel.get("aria-label")): (rate_in(text_of(panel.find("header"))), month_table(panel))
                for panel in with_class(reader.page(addresses[test], **query), "variant")
            }
            assert panels == {key: (series[key].own_rate, expected[key]) for key in series if key[0] == test}
        of_parent = history.results.where(test="TestParent")
        assert_rate_rows(reader.download(addresses["TestParent"], **query), of_parent, left_out)


def check_trends(reader, history):
    for left_out, query in OUTAGES.items():
        for only in ({}, {"variant": "GA"}):
            results = history.results.of_tests.outages(left_out).where(**only)
            page = reader.page("trends/", **query, **only)
            months = monthly_rates(results, "rate")
            assert month_table(page) == months
            tiles = [
                text for text in map(text_of, with_class(page, "stat")) if text.startswith("Failure rate")
            ]
            assert {month_in(text): rate_in(text) for text in tiles} == dict(sorted(months.items())[-2:])
            assert rate_in(text_of(with_class(page, "card-head")[0])) == results.rate
            commonest = max(results.listed_failures.categories.values())
            assert f"{commonest} of {results.rate[0]} failures" in stat(page, "Commonest category")
            suites = {text_of(link): rates for link, _, rates in heat_map(page)}
            assert suites == {
                suite: monthly_rates(each, "rate") for suite, each in results.by("suite").items()
            }


def check_signatures_and_outages(reader, history):
    failures = history.results.listed_failures.by("failure")
    for letter, key in signature_keys(reader, history).items():
        page, nights = reader.page(f"signatures/{key}/"), sorted(failures[letter].by("night"))
        assert number_in(stat(page, "Failures")) == len(failures[letter]), letter
        for label, night in (("First seen", nights[0]), ("Last seen", nights[-1])):
            assert f" {night.day} {night:%b %Y}" in stat(page, label), letter
        if tests := failures[letter].of_tests.by("test"):
            assert number_in(stat(page, "Tests")) == len(tests), letter
    [outage] = reader.page("outages/").xpath("//tbody/tr")
    shown = [number_in(text_of(cell)) for cell in outage[1:3]]
    assert shown == [len(failures[OUTAGE].by("test")), len(failures[OUTAGE])]


def check_cause_pages(reader, history):
    keys = signature_keys(reader, history)
    for letter, path in CAUSE_PAGES.items():
        failures = history.results.between(history.nights[-30], history.nights[-1]).listed_failures
        failures = failures.where(failure=letter)
        page = reader.page(path)
        assert number_in(text_of(with_class(page, "page-head")[0].find(".//p"))) == len(failures), path
        by_night = {
            date.fromisoformat(row.find("th/a").get("href").split("/")[-2]): count
            for row in page.xpath("//*[@id='by-night']//tbody/tr")
            if (count := sum(number_in(text_of(cell)) for cell in row[1:]))
        }
        assert by_night == {night: len(each) for night, each in failures.by("night").items()}, path
        on_signature_page, on_cause_page = reader.endings(keys[letter], path)
        assert on_signature_page == on_cause_page, path


def check_mail(reader, history):
    last = history.nights[-1]
    week, before = (history.results.between(*week_to(end)) for end in (last, last - timedelta(days=7)))
    message = send_mail(reader)
    for label, results in (("Failure rate this week", week), ("The week before", before)):
        [line] = re.findall(rf"^{label}: (.*)", message.body, re.MULTILINE)
        rates = (
            [results.rate, results.outages(True).rate] if results.where(failure=OUTAGE) else [results.rate]
        )
        assert list(map(rate_in, line.split(";"))) == rates, label
    html = lxml.html.fromstring(message.alternatives[0].content)
    assert rate_in(text_of(html).partition("The week before")[2]) == before.rate
    for night in (last - timedelta(days=ago) for ago in range(7)):
        [line] = re.findall(rf"^ +{night:%a %d %b} (.*)", message.body, re.MULTILINE)
        [title] = html.xpath("//td/@title[starts-with(., $day)]", day=f"{night:%a} {night.day} {night:%b}")
        assert rate_in(line) == rate_in(title) == week.where(night=night).rate, night
    for category, count in week.listed_failures.categories.items():
        assert f"  {category.replace('_', ' ').capitalize()}: {count} (was" in message.body
    run_failures = re.findall(r"Run failures, in no rate: (\d+)", message.body)
    assert sum(map(int, run_failures)) == len(week.where(test=None))


def check_incomplete_nights(reader, history):
    last = history.nights[-1]
    earlier = last - timedelta(days=7)
    reports = {
        last: send_mail(reader).body,
        earlier: text_of(reader.page("reports/preview/", week=earlier)),
    }
    for end, report in reports.items():
        week = [end - timedelta(days=ago) for ago in range(7)]
        absent = {night for night in week if night not in history.nights}
        on_pages = {
            night
            for night in set(week) - absent
            if "Incomplete" in stat(reader.page(f"nights/{night}/"), "Suites in")
        }
        section = re.split("(?i)nights with missing data", report)[1:]
        in_mail = {night for night in week if f"{night:%A} {night.day} {night:%B}" in "".join(section)}
        assert in_mail == on_pages | absent
        assert in_mail == history.mishaps.keys() & set(week)


def check_unticketed_share(reader, history):
    failures = history.results.between(*week_to(history.nights[-1])).listed_failures
    unticketed = [
        each for each in failures if each.failure != TICKETED_FAILURE and each.test != TICKETED_TEST
    ]
    assert rate_in(stat(reader.page("tickets/"), "Last week's")) == (len(unticketed), len(failures))
    assert f"{len(unticketed)} of the week's {len(failures)} failures" in send_mail(reader).body


def check_rate_listings(reader, history):
    from_csv = list(csv.DictReader(StringIO(reader.command("rates", "--format", "csv"))))
    for rows in (reader.listing("rates"), from_csv, reader.api("rates")):
        assert_rate_rows(rows, history.results, left_out=False)
    for left_out, query in OUTAGES.items():
        assert_rate_rows(reader.download("tests/", **query), history.results, left_out)


def assert_rate_rows(rows, results, left_out):
    expected = results.of_tests.by("suite", "test", "variant", "month")
    keys = [
        (row["suite"], row["test"], row["variant"], date.fromisoformat(f"{row['month']}-01")) for row in rows
    ]
    assert sorted(keys) == sorted(expected)
    for key, row in zip(keys, rows, strict=True):
        counted = expected[key].outages(left_out)
        failures, runs = counted.own_rate or (0, 0)
        counts = {"failures": failures, "runs": runs, "skips": counted.skips}
        counts |= {category: counted.categories[category] for category in CATEGORIES.values()}
        assert {name: int(row[name]) for name in counts} == counts, key
        shares = [float(row[name]) for name in ("rate", "low", "high") if row[name] not in (None, "")]
        assert shares == pytest.approx(
            [failures / runs, *wilson(failures, runs)] if runs else [], abs=1e-6
        ), key


def wilson(failures, runs, z=1.959964):
    share = failures / runs
    centre, spread = share + z * z / (2 * runs), z * sqrt(share * (1 - share) / runs + z * z / (4 * runs**2))
    return [(centre + side * spread) / (1 + z * z / runs) for side in (-1, 1)]


def check_failure_listings(reader, history):
    expected = Counter(
        (each.run, each.suite, each.test, each.variant, each.test and CATEGORIES[each.failure])
        for each in history.results.listed_failures
    )
    for rows in (reader.listing("failures"), reader.api("failures")):
        found = Counter(
            (row["run"], row["suite"], row["test"], row["variant"], row["test"] and row["category"])
            for row in rows
        )
        assert found == expected


def check_verdicts(reader, history):
    rows = reader.listing("verdicts")
    assert rows == reader.api("verdicts")
    on_page = {series_in(words): words[1].lower() for _, words, _ in reader.tests_heat_map()}
    assert on_page == {(row["test"], row["variant"]): row["verdict"] for row in rows}
    counts = Counter(on_page.values())
    assert f"{counts['broken']} broken {counts['flaky']} flaky" in stat(reader.page(""), "Tests")
    in_mail = " ".join(send_mail(reader).body.split())
    assert re.search(rf"In all, {counts['broken']} tests? (is|are) broken and {counts['flaky']} ", in_mail)


CHECKS = [check for name, check in list(globals().items()) if name.startswith("check_")]


def test_the_seeds_cover_every_feature():
    histories = [random_history(seed) for seed in SEEDS]
    for history in histories:
        results, last_week = history.results, history.results.between(*week_to(history.nights[-1]))
        assert last_week.rate != last_week.own_rate
        assert results.where(inherited=True, failure=OUTAGE)
        assert results.where(test="TestParent").listed_failures  # it failed by itself
        assert {"s", "i", "s.", "C.", ".C", "CE"} <= results.by("attempts").keys()
        assert any(run.endswith("again") for run in results.by("run"))
        assert len({night.weekday() for night in results.where(suite="sql").by("night")}) == 1
        assert len(results.by("month")) > 1
    last_weeks = [history.results.between(*week_to(history.nights[-1])) for history in histories]
    assert {len(history.results.by("variant")) for history in histories} == {1, 2}
    assert {history.nights[-1] in history.mishaps for history in histories} == {True, False}
    assert any(history.results.where(night=history.nights[-1], inherited=True) for history in histories)
    assert {bool(week.where(failure=OUTAGE)) for week in last_weeks} == {True, False}
    assert Results(each for week in last_weeks for each in week).where(test=None)
    mishaps = {kind for history in histories for kind in history.mishaps.values()}
    assert mishaps == {"short", "suite missing", "build failed", "nothing"}


def endings(reader, marks_by_test, commits):
    """What the signature's page and the capacity page say of a history with one commit letter a night."""
    runs = []
    for index, commit in enumerate(commits):
        night = FIRST_NIGHT + timedelta(days=index)
        run = ReportedRun(id=str(night), started_at=at(night), commit=commit * 7)
        for test, marks in marks_by_test.items():
            run.attempts += attempts(test, marks[index])
        runs.append(run)
    store(reader.project, *runs)
    [key] = {row["signature"] for row in reader.listing("failures") if row["category"] == "capacity"}
    return reader.endings(key, "capacity/")


@pytest.mark.parametrize(
    ("marks", "commits", "stopped", "no_new_commit"),
    [
        ("C.C..C.......", "aaaaaaaaaaaaa", True, True),
        ("CCCCCC.......", "aaaaaabbbbbbb", True, False),
        ("C.C..C....C..", "aaaaaaaaaaaaa", False, False),
        ("CCCCCCEEEEEEE", "aaaaaaaaaaaaa", False, False),
    ],
)
def test_both_pages_tell_a_known_ending(reader, marks, commits, stopped, no_new_commit):
    assert endings(reader, {"TestNode": marks}, commits) == ((stopped, no_new_commit),) * 2


def test_both_pages_agree_on_random_endings(client, db):
    told = set()
    for seed in range(12):
        random = Random(seed)
        before, after = random.randint(4, 12), random.randint(2, 9)
        marks = {
            f"Test{number}": "C"
            + "".join(random.choices(random.choice(("C", "CC.", "C..s")), k=before))
            + "".join(random.choices(random.choice((".", "...sE", "s ")), k=after))
            for number in range(random.randint(1, 2))
        }
        marks["TestSteady"] = "." * (1 + before + after)
        commits = sorted(random.choices(random.choice(("a", "ab", "abcdef")), k=1 + before + after))
        reader = Reader(client, Project.objects.create(name=f"seed {seed}", public=True))
        on_signature_page, on_cause_page = endings(reader, marks, commits)
        assert on_signature_page == on_cause_page, (marks, commits)
        told.add(on_signature_page)
    assert told == {(False, False), (True, False), (True, True)}
