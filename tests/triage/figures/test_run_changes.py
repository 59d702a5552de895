from datetime import timedelta
from zlib import crc32

import pytest
from lxml import html

from ingest.formats import read_paths
from tests.histories import FIRST_NIGHT, at, attempts, store
from tests.shared_data import SHARED, needs_shared
from triage.figures.run_changes import changes_at_break, changes_at_recovery, in_words, outage_changes
from triage.reported import ReportedRun


def night(number):
    return FIRST_NIGHT + timedelta(number)


def runs(marks, values, tests=1, suite="tpu", variant="", hour=2):
    """A run a night. `values` gives each attribute a character a night, and a space for none."""
    return [
        ReportedRun(
            [each for test in range(tests) for each in attempts(f"Test{test}", mark, suite)],
            id=f"{suite}-{number}-{hour}",
            variant=variant,
            started_at=at(night(number), hour),
            attributes={name: row[number].strip() for name, row in values.items()},
        )
        for number, mark in enumerate(marks)
    ]


def at_break(project, number):
    return changes_at_break(project.series.values_list("pk", flat=True), night(number))


def read(client, project, *route):
    return " ".join(html.fromstring(client.get(project.url(*route)).text).text_content().split())


def test_what_changes_all_the_time_is_left_out_but_for_the_commit(project):
    values = {
        "provider": "1123345567",
        "terraform": "1111122222",
        "commit": "abcdefghij",
        "build": "0123456789",
        "host": "abbacabbca",
        "region": "eeeeeeeeee",
        "recorded later": "     11111",
    }
    store(project, *runs(".....CCCCC", values))
    assert at_break(project, 5) == [("commit", "e", "f"), ("terraform", "1", "2"), ("provider", "3", "4")]


def test_an_upgrade_that_is_rolled_back_explains_the_break_and_the_recovery(project):
    store(project, *runs("...CC...", {"terraform": "11122111"}))
    assert in_words(at_break(project, 3)) == "terraform went from 1 to 2"
    assert changes_at_recovery([project.series.get().pk], night(5)) == [("terraform", "2", "1")]


def test_a_night_of_many_runs_in_two_variants_takes_four_queries(project, django_assert_max_num_queries):
    parts = []
    for variant, versions in (("GA", "111222"), ("Beta", "555666")):
        for number in range(50):
            values = {
                "provider": versions,
                "region": "eeeuuu",
                "date": "123456",
                "service": [str(number)] * 6,
            }
            values["odd one out"] = "111222" if number == 7 else "111111"
            parts += runs("...CCC", values, suite=f"s{number}", variant=variant)
    store(project, *parts)
    series = list(project.series.values_list("pk", flat=True))
    with django_assert_max_num_queries(4):
        changes = changes_at_break(series, night(3))
    assert changes == [("provider", "1", "2"), ("provider", "5", "6"), ("region", "e", "u")]


def test_a_break_between_two_runs_of_one_night_is_found(project):
    early = runs("....C", {"terraform": "11112", "date": "12345"})
    store(project, *early, *runs("...CC", {"terraform": "11122", "date": "12345"}, hour=14))
    assert at_break(project, 3) == [("terraform", "1", "2")]


def test_a_name_may_be_spelled_differently_in_each_file(project):
    store(project, *runs("...CC", {"tf_version": "111  ", "TF Version": "   22"}))
    assert at_break(project, 3) == [("TF Version", "1", "2")]


def test_a_test_that_never_passed_has_nothing_to_compare(project):
    store(project, *runs("sCC", {"terraform": "122"}))
    assert at_break(project, 1) == []


@pytest.mark.parametrize(("marks", "end"), [("......EE...", [("terraform", "1", "2")]), ("......EEEEE", [])])
def test_an_outage_has_changes_at_its_start_and_once_it_is_over_at_its_end(project, marks, end):
    store(project, *runs(marks, {"terraform": "11111111222", "region": "eeeeeeuuuuu"}, tests=30))
    assert outage_changes(project.outages.get()) == ([("region", "e", "u")], end)


@pytest.mark.parametrize("afterwards", ["....", "...E"], ids=["over", "the signature came back"])
def test_the_pages_of_an_outage_say_what_changed(project, admin_client, afterwards):
    values = {"terraform": ["1.6.0"] * 8 + ["<b>1.14.3"] * 4, "commit": ["a" * 40] * 6 + ["b" * 40] * 6}
    store(
        project, *runs("......EE....", values, tests=30), *runs("......EE" + afterwards, values, suite="emr")
    )
    for route in (["outages"], ["signature", project.outages.get().signature.key]):
        page = read(admin_client, project, *route)
        assert "It began when commit went from aaaaaaaa to bbbbbbbb." in page
        assert "It ended when terraform went from 1.6.0 to <b>1.14.3." in page


@pytest.mark.parametrize("passes", [0, 12])
def test_a_tests_page_says_what_changed_at_its_break_and_recovery(project, admin_client, passes):
    values = {"terraform": "1" * 12 + "2" * 20, "region": "e" * 20 + "u" * 12}
    store(project, *runs("." * 12 + "C" * 8 + "." * passes, values))
    page = read(admin_client, project, "test", project.tests.get().pk)
    assert "It began to fail when terraform went from 1 to 2." in page
    assert ("It recovered when region went from e to u." in page) == bool(passes)


def test_a_runs_page_lists_its_attributes(project, admin_client):
    store(project, *runs(".", {"items": ["<i>x"], "db_password": "x"}))
    page = read(admin_client, project, "run", project.runs.get().pk)
    assert "Attributes db_password[masked]items<i>x" in page


@needs_shared
def test_alibabas_long_outage_ended_with_a_new_terraform(project, admin_client):
    history = read_paths([SHARED / "history" / "alibaba-terraform-quickstarts" / "results.csv.gz"])[-22:]
    for run in history:  # one test in ten is enough, and much quicker
        run.attempts = [each for each in run.attempts if crc32(each.test.encode()) % 10 == 0]
    store(project, *history)
    assert "It ended when terraform_version went from v1.6.0 to v1.14.3" in read(
        admin_client, project, "outages"
    )
