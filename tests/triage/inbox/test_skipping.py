import pytest
from django.core.management import CommandError, call_command

from tests.histories import at, attempts, store, store_history
from tests.triage.inbox.reading import night
from triage.inbox.skipping import go_skip_pattern, names_of, series_to_skip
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
