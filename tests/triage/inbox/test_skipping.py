from fractions import Fraction

import pytest
from django.core.management import CommandError, call_command

from tests.histories import at, attempts, store, store_history
from tests.triage.inbox.reading import many, night
from triage.inbox.skip_forms import GRADLE, gradle_patterns, likely_form
from triage.inbox.skipping import (
    flakiest,
    go_skip_pattern,
    names_of,
    parse_least_rate,
    series_to_skip,
    skip_list,
)
from triage.lib.errors import BadInput
from triage.reported import ReportedRun

FLAKY = "C..C.C...C..C.C..C.."


@pytest.mark.parametrize(
    ("names", "pattern"),
    [
        ([], ""),
        (["TestB", "TestA"], "^(TestA|TestB)$"),
        (["TestA/x", "TestA/y", "TestB"], "^TestB$|^TestA$/^(x|y)$"),
        (["TestA/x", "TestB/y/z"], "^TestA$/^x$|^TestB$/^y$/^z$"),
        (["TestA/x", "TestA"], "^TestA$"),
        (["TestA/v1.2_(a|b)[0]#01"], r"^TestA$/^v1\.2_\(a\|b\)\[0\]#01$"),
        (["run Spark in yarn-cluster mode", "TestA"], "^TestA$"),
    ],
)
def test_the_go_pattern_anchors_each_level_of_each_name(names, pattern):
    assert go_skip_pattern(names) == pattern


def test_a_parent_that_only_its_subtest_fails_still_runs(project):
    runs = [ReportedRun(id=str(index), started_at=at(night(index))) for index in range(10)]
    for run in runs:
        (parent,) = attempts("TestA", "C")
        run.attempts = [
            parent._replace(inherited=True),
            *attempts("TestA/bad", "C"),
            *attempts("TestA/ok", "."),
        ]
    store(project, *runs)
    assert names_of(series_to_skip(project)) == ["TestA/bad"]


@pytest.mark.parametrize(
    ("flags", "printed"),
    [
        ([], "TestBeta\nTestBroken\nTestFlaky\n"),
        (["--variant", "ga", "--format", "go"], "^(TestBroken|TestFlaky)$\n"),
        (["--verdict", "flaky", "--suite", "tpu"], "TestFlaky\n"),
    ],
)
def test_the_command_prints_flaky_and_broken_tests(project, capsys, flags, printed):
    marks = {"TestBroken": "C" * 20, "TestFlaky": FLAKY, "TestSound": "." * 20, "TestGone": "C" * 8}
    store_history(project, marks, variant="GA")
    store_history(project, {"TestBeta": "D" * 20}, variant="Beta")
    call_command("skip_list", "--project", "provider", *flags)
    assert capsys.readouterr().out == printed


def test_the_command_warns_of_a_sound_test_with_the_same_name(project, capsys):
    store_history(project, {"TestA": "C" * 10})
    store_history(project, {"TestA": "." * 10}, suite="sql")
    call_command("skip_list", "--project", "provider")
    assert "also skip TestA in sql" in capsys.readouterr().err


@pytest.mark.parametrize("flag", ["--variant", "--suite"])
def test_an_unknown_variant_or_suite_is_an_error_and_not_an_empty_list(project, flag):
    with pytest.raises(CommandError, match="named “nope”"):
        call_command("skip_list", "--project", "provider", flag, "nope")


RATES = {
    "TestJustBroke": "." * 57 + "CCC",
    "TestOften": "C." * 30,
    "TestFifth": "C...C" * 4 + "C...." * 7 + "...s.",
    "TestRare": "C...C..C....C..C...C....C..C......C........C........C.......",
}


@pytest.mark.parametrize("days_apart", [1, 7], ids=["nightly", "weekly"])
def test_a_least_rate_drops_rare_flakes_and_keeps_what_has_just_broken(
    project, admin_client, capsys, days_apart
):
    store_history(project, RATES, days_apart=days_apart)

    def listed(**options):
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
        call_command("skip_list", "--project", "provider", *flags)
        printed = capsys.readouterr().out
        assert admin_client.get("/api/v1/projects/provider/skip-list/names", options).text == printed
        rows = admin_client.get("/api/v1/projects/provider/skip-list", options).json()["items"]
        assert [row["test"] for row in rows] == printed.split()
        return {row["test"]: (row["failures"], row["runs"]) for row in rows}

    every = {"TestFifth": (4, 27), "TestJustBroke": (3, 28), "TestOften": (14, 28), "TestRare": (3, 28)}
    assert listed() == every
    assert list(listed(min_rate="0.5")) == list(listed(min_rate="20%")) == ["TestJustBroke", "TestOften"]
    assert listed(min_rate="1%", nights=7) == {"TestJustBroke": (3, 7), "TestOften": (3, 7)}
    page = admin_client.get("/p/provider/skip-list/")
    assert page.context["written"]["names"].lines == ["TestJustBroke", "TestOften"]
    assert f"Last 28 {'nights' if days_apart == 1 else 'weeks'}" in page.text
    assert len(admin_client.get("/p/provider/skip-list/?min_rate=0").context["rows"]) == 4


def test_the_flakiest_are_flaky_tests_that_failed_in_the_window(project, admin_client):
    store_history(project, RATES)
    assert names_of(each.series for each in flakiest(project, None, "", 7)) == ["TestOften"]
    page = admin_client.get("/p/provider/tests/flakiest/?nights=9")
    assert [row.series.test.name for row in page.context["rows"]] == ["TestOften", "TestFifth", "TestRare"]
    assert "9 is not one of" in page.text


def test_flips_and_not_the_rate_rank_the_flakiest(project):
    marks = {"TestMostly": "CCCC.CCC.CCC.CCC.CC.", "TestRetried": "r.rr.r.rr.r.rr.r.r.r", "TestSome": FLAKY}
    store_history(project, marks)
    ranked = [(each.series.test.name, each.flips) for each in flakiest(project, None, "", 28)]
    assert ranked == [("TestRetried", 23), ("TestSome", 13), ("TestMostly", 9)]


def test_a_rate_leaves_outages_out_and_counts_each_variants_own_nights(project):
    store_history(project, many(40, "." * 18 + "E.") | {"TestFlaky": FLAKY[:18] + "E."}, variant="GA")
    store_history(project, {"TestFlaky": FLAKY}, variant="Weekly", days_apart=7)
    assert [each.rate.count for each in skip_list(project, nights=7)] == ["2 of 6", "2 of 7"]


@pytest.mark.parametrize("typed", ["20%", "20", " 20 % ", "0.2", ".2", "0,2", "20.0%"])
def test_a_least_rate_is_read_as_people_write_it(typed):
    assert parse_least_rate(typed) == Fraction(1, 5)


@pytest.mark.parametrize("typed", ["1", "1.0", "", "often", "-5", "101%", "nan", "1e-9"])
def test_an_unclear_least_rate_is_refused(typed):
    with pytest.raises(BadInput, match="rate"):
        parse_least_rate(typed)


@pytest.mark.parametrize(
    ("name", "method"),
    [
        ("scales", "scales"),
        ("scales()", "scales"),
        ("scales(String, int[])[2]", "scales"),
        ("scales{String}[2]", "scales"),
        ("scales[0: small]", "scales"),
        ("scales up()", "scales up"),
        ("[1] small", None),
        ("select * works", None),
        ("two\nlines", None),
    ],
)
def test_a_gradle_pattern_names_the_class_and_the_method(name, method):
    assert gradle_patterns("io.PoolTest", name) == ([f"io.PoolTest.{method}"] if method else [])


def test_gradle_is_told_of_enclosing_classes_and_what_that_also_skips_is_named(project, capsys):
    store_history(project, {"bad()": "CCC"}, suite="io.PoolTest$Big")
    for suite in ("io.PoolTest", "io.PoolTest$Small"):
        store_history(project, {"bad()": "..."}, suite=suite)
    call_command("skip_list", "--project", "provider", "--format", "gradle")
    printed = capsys.readouterr()
    assert printed.out.split("'")[1::2] == ["io.PoolTest$Big.bad", "io.PoolTest.bad"]
    assert printed.err == "These names also skip bad() in io.PoolTest.\n"


def test_a_name_stays_text_in_the_gradle_script():
    assert r"excludeTestsMatching('A.it\'s \\ ${x}')" in GRADLE.lines([r"A.it's \ ${x}"])[3]


@pytest.mark.parametrize(
    ("suite", "name", "form"),
    [
        ("tpu", "TestAccNode", "go"),
        ("ECS", "TestAccInstance", "go"),
        ("github.com/a/b", "TestA/x", "go"),
        ("tests.test_pool.TestBig", "test_scales[a b]", "pytest"),
        ("org.pool.test.PoolTest", "testScales", "gradle"),
        ("PoolTest", "scales()", "gradle"),
        ("ECS", "101-docs-Example", "names"),
    ],
)
def test_the_page_offers_the_runner_that_the_names_suggest(suite, name, form):
    assert likely_form(suite, name).name == form
