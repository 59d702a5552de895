import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.html import strip_tags

from tests.histories import FIRST_NIGHT, MESSAGES, at, attempts, store, store_history
from tests.triage.teaching.overrides import CAPACITY, TIMEOUT, failed, signature_of, store_night
from triage.figures.signature_span import NIGHTS_AFTER
from triage.models import Project, Role
from triage.reported import ReportedRun, ReportedRunFailure
from triage.stats.rates import Rate


@pytest.fixture
def show(project, client, member):
    client.force_login(member(Role.ADMIN))

    def show(message=CAPACITY, **query):
        response = client.get(signature_of(project, message).get_absolute_url(), query)
        assert response.status_code == 200
        return response

    return show


def words(response):
    return re.sub(r"\s+", " ", strip_tags(response.text))


def store_with_commits(project, marks, commits, durations=None):
    for index, (mark, commit) in enumerate(zip(marks, commits, strict=True)):
        tried = attempts("TestA", mark, duration=durations[index] if durations else 60)
        store_night(project, index, *tried, commit=commit.strip())


def test_it_shows_each_variants_rate_the_facts_and_the_other_ways_its_tests_fail(project, show):
    store_history(project, {"TestA": "C.sD.C", "TestB": "......"}, variant="GA")
    store_history(project, {"TestA": "CCCC.C"}, variant="Beta")

    response = show()

    assert {each.series.variant.name: each.rate for each in response.context["affected"]} == {
        "GA": Rate(2, 5),
        "Beta": Rate(5, 6),
    }
    looks = [mark.look for mark in response.context["affected"][0].marks]
    assert looks == ["failed", "passed", "skipped", "failed other", "passed", "failed"]
    assert [way["signature__category"] for way in response.context["other_signatures"]] == ["plan_drift"]
    assert "Capacity ran short in us-central1-b" in words(response)
    assert "Failing on 5 of the last 6 nights" in words(response)


@pytest.mark.parametrize(
    ("marks", "commits", "said", "unsaid"),
    [
        (".CCCCC....", "aabbbbbcde", "with no new commit", "code changed"),
        (".CCCCC....", "aabbbbcccc", "code changed as it stopped, from b to c", "no new commit"),
        (".CCCCC....", "          ", "Stopped after", "commit"),
        ("C.C..C.......", "aaaaaaabbbbbb", "Stopped after", "commit"),
        ("C.C..C.......", "aaaaaaaaaaaaa", "with no new commit", "code changed"),
        (".CCCCC.", "aaaaaaa", "too few to say that it has stopped", "no new commit"),
        (".CCCCCssss", "aaaaaaaaaa", "Not tested since", "Stopped"),
        (".CCCCCTTTT", "aaaaaaaaaa", "After 6 Mar 2023 its tests failed another way", "Stopped"),
        (".CCCCCT...", "aaaaaaabbb", "failed the rest with other errors", "no new commit"),
        ("...C", "aaaa", "New in the latest night", "Stopped"),
    ],
)
def test_it_says_no_more_about_an_ending_than_the_results_show(project, show, marks, commits, said, unsaid):
    store_with_commits(project, marks, commits)
    story = words(show()).partition("Write a rule")[2].partition("First seen")[0]
    assert said in story
    assert unsaid not in story


@pytest.mark.parametrize(
    ("message", "parts"),
    [
        (
            "Error: Quota 'GPUS' exceeded. Limit: 0.0 in zone us-east1-b.",
            ["The quota is GPUS, in us-east1-b. With a limit of 0 there is nothing", "Quota limit 0"],
        ),
        (
            "the plan was not empty.\n# widget_group.a will be updated\n- size = 0 -> null\n"
            "# widget_vm.a will be updated\n~ agent = true -> false",
            ["widget_group.size goes from 0 to unset", "widget_vm.agenttrue → false"],
        ),
        (TIMEOUT.replace("10m0s", "2m30s"), ["It hit a limit of 2 min 30 s"]),
    ],
    ids=["quota", "drift", "limit"],
)
def test_it_says_what_the_facts_mean(project, show, message, parts):
    store_night(project, 0, failed("TestA", message))
    page = words(show(message))
    assert [part for part in parts if part not in page] == []


def test_it_says_when_it_is_an_outage(project, show):
    store_history(project, {f"Test{index}": "........C." for index in range(40)})
    assert "It failed 40 tests on 9 Mar 2023. Over since 10 Mar 2023." in words(show())


@pytest.mark.parametrize(
    ("before", "since", "said"),
    [(570, 1150, "the fix held"), (570, 570, "probably too tight"), (60, 60, "a hang")],
)
def test_a_timeouts_passes_are_set_against_its_limit(project, show, before, since, said):
    store_with_commits(project, ".....TTT.......", " " * 15, [before] * 5 + [600] * 3 + [since] * 7)
    text = words(show(TIMEOUT))
    assert "It hit a limit of 10 min, with EMR Instance Group still RESIZING" in text
    assert said in text


def test_it_tells_of_a_drift_and_of_its_spread(project, show):
    store_history(project, {"TestA": "D" * 20, "TestB": "." * 17 + "DDD"})
    text = words(show(MESSAGES["D"]))
    assert "google_tpu_node.tensorflow_version goes from 1.15.3 to 1.15.4" in text
    assert "It began in TestA, and has reached 1 other test" in text


def test_a_month_with_no_runs_has_no_rate_and_a_night_with_none_is_not_clear(project, show):
    store_history(project, {"TestA": "C. .C"}, days_apart=31)
    store_history(project, {"TestB": "....."}, days_apart=31, suite="dns")

    assert show(by="months").context["figure"]["data"][0]["y"] == [1, 0, None, 0, 1]
    assert len(show(by="nights").context["figure"]["data"][-1]["x"]) == 2


@pytest.mark.parametrize("by", ["nights", "months"])
def test_failures_of_the_run_are_shown_without_a_rate(project, show, by):
    store_night(project, 0, failures=[ReportedRunFailure("tpu", CAPACITY)])
    response = show(by=by)
    assert "It failed 1 whole build" in words(response)
    assert response.context["figure"]["data"][0]["y"] == [1]


def test_text_from_logs_stays_text(project, show):
    message = "Error: the <b onclick=x>ledger</b> looks odd"
    store_night(project, 0, failed("Test<b onclick=x>", message, "<b onclick=x>"), variant="<b onclick=x>")
    assert "<b onclick" not in show(message).text


def test_odd_addresses_are_not_errors(project, show, client):
    store_history(project, {"TestA": "C"})
    other = Project.objects.create(name="other")
    store_history(other, {"TestA": "T"})

    show(page="9" * 40, by="\0", parts="-1")
    for key in ("none", "a%00b", other.signatures.get().key):
        assert client.get(f"/p/provider/signatures/{key}/").status_code == 404


def test_its_queries_do_not_grow_with_its_tests_or_nights(project, show):
    def queries(tests, first_night, nights):
        runs = [
            ReportedRun(
                [each for test in range(tests) for each in attempts(f"Test{test}", "C")],
                id=str(night),
                started_at=at(FIRST_NIGHT + timedelta(night)),
            )
            for night in range(first_night, first_night + nights)
        ]
        store(project, *runs)
        with CaptureQueriesContext(connection) as captured:
            show(by="nights")
        return len(captured)

    assert queries(2, 0, 3) == queries(30, 3, 8)


def test_a_rate_over_months_counts_no_run_after_the_span(project, show):
    store_history(project, {"TestA": "C" + "." * 44 + "C" + "." * 40})
    (affected,) = show(by="months").context["affected"]
    assert affected.rate == Rate(2, 46 + NIGHTS_AFTER)
