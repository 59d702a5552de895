from datetime import date, timedelta

import pytest

from tests.histories import FIRST_NIGHT, MESSAGES, at, attempts, store, store_history
from tests.triage.checks.reports import PANIC, failing, only_row, report, rows
from triage.checks import check_results
from triage.classify import SIGNATURE_VERSION
from triage.lib.errors import BadInput
from triage.reported import ReportedRun, ReportedRunFailure
from triage.tickets.fixes import set_state
from triage.tickets.linking import link_ticket
from triage.tickets.trackers import State

COMPILE_ERROR = "./node.go:12:2: undefined: zoneOf\nFAIL\texample.com/tpu [build failed]"


def store_texts(project, *texts):
    for days, text in enumerate(texts):
        run = report(TestNode=text)
        store(project, run, run_id=str(days), started_at=at(FIRST_NIGHT + timedelta(days)))


def test_a_known_failure_has_its_count_rate_start_and_ticket(project):
    store_history(project, {"TestNode": "..C.CD.C.."})
    signature = project.failures.first().signature
    link_ticket(project, "b/261834151", signature=signature)

    row = only_row(project, TestNode=MESSAGES["C"].replace("us-central1-b", "europe-west4-a"))

    assert row == {
        "suite": "tpu",
        "test": "TestNode",
        "status": "known",
        "category": "capacity",
        "signature": signature.key,
        "reason": "This test failed this way in 3 of its last 10 runs (30%), "
        "from 3 Mar 2023 to 8 Mar 2023. It has passed its last 2 runs.",
        "tickets": ["b/261834151"],
        "variant": "default",
        "failures": 3,
        "runs": 10,
        "rate": 0.3,
        "since": date(2023, 3, 3),
        "name_only": False,
        "passed_on_retry": False,
    }


@pytest.mark.parametrize(
    ("history", "reason"),
    [
        ("........", "passed its last 8 nightly runs"),
        (".C..C.C.", "failed in 3 of its last 8 runs (38%), but never this way"),
        ("DDDDDDDD", "Its usual error is “Plan not empty"),
        ("ssssssss", "neither passed nor failed"),
        ("        ", "no history"),
    ],
)
def test_a_new_panic_is_new_whatever_the_test_was(project, history, reason):
    store_history(project, {"TestNode": history, "TestOther": "." * 8})
    row = only_row(project, TestNode=PANIC)
    assert (row["status"], row["category"]) == ("new", "crash")
    assert reason in row["reason"]


@pytest.mark.parametrize("days_apart", [1, 7])
def test_the_last_28_nights_with_results_count(project, days_apart):
    store_history(project, {"TestOld": "D" + "." * 28, "TestNode": ".D" + "." * 27}, days_apart=days_apart)
    old, recent = rows(project, report(TestOld="D", TestNode="D"))
    assert (old["test"], old["status"], recent["status"]) == ("TestOld", "new", "known")
    assert "in 1 of its last 28 runs" in recent["reason"]
    assert "It has passed its last 27 runs." in recent["reason"]


def test_a_break_that_is_older_than_the_window_has_its_true_start(project):
    store_history(project, {"TestNode": "....." + "D" * 35})
    assert "It has been broken since 6 Mar 2023." in only_row(project, TestNode="D")["reason"]


@pytest.mark.parametrize(
    ("mark", "status"), [("C", "environment"), ("E", "environment"), ("T", "new"), ("D", "new")]
)
def test_only_the_environments_failures_are_excused_by_other_tests(project, mark, status):
    store_history(project, {"TestNode": "....", "TestOther": f".{mark}.{mark}"})
    assert only_row(project, TestNode=mark)["status"] == status
    assert only_row(project, TestAdded=mark)["status"] == status


def test_the_environment_must_have_had_the_same_failure_lately(project):
    store_history(project, {"TestNode": "." * 30, "TestOther": "C" + "." * 28 + "E"})
    assert only_row(project, TestNode="C")["status"] == "new"
    reason = only_row(project, TestAdded="E")["reason"]
    assert reason.startswith("The nightlies had this service failure in 1 other test, on 30 Mar 2023.")
    assert "never run this test" in reason


def test_a_failure_in_an_outage_is_known_and_says_so(project):
    store_history(project, {f"Test{number}": "........E.." for number in range(30)})
    assert project.outages.exists()
    row = only_row(project, Test1="E")
    assert (row["status"], "That was during an outage." in row["reason"]) == ("known", True)


class TestFixes:
    def close(self, project, night, **target):
        ticket = link_ticket(project, "b/1", **target).ticket
        set_state(ticket, State.DONE, at(FIRST_NIGHT + timedelta(night), hour=0))
        return ticket

    @pytest.mark.parametrize("link", ["signature", "test"])
    def test_a_verified_fix_makes_its_failure_new_again(self, project, link):
        store_history(project, {"TestNode": "CCCCC....."})
        assert only_row(project, TestNode="C")["status"] == "known"
        self.close(project, 5, **{link: getattr(project.failures.first(), link)})
        row = only_row(project, TestNode="C")
        assert (row["status"], row["tickets"]) == ("new", ["b/1"])
        assert row["reason"] == "The fix for b/1 was verified on 6 Mar 2023, so this failure is new again."
        assert only_row(project, TestAdded="C")["status"] == "new"
        assert only_row(project, TestNode="F")["status"] == "new"

    @pytest.mark.parametrize("history", ["C..C..C...", "CCCCC....C"], ids=["verifying", "failed again"])
    def test_a_fix_that_is_not_verified_changes_nothing(self, project, history):
        store_history(project, {"TestNode": history})
        self.close(project, 7, signature=project.failures.first().signature)
        assert only_row(project, TestNode="C")["status"] == "known"

    def test_a_fixed_test_can_still_run_into_the_environment(self, project):
        store_history(project, {"TestNode": "DDDDD.....", "TestOther": "........CC"})
        self.close(project, 5, test=project.tests.get(name="TestNode"))
        assert only_row(project, TestNode="C")["status"] == "environment"


class TestVagueMessages:
    @pytest.mark.parametrize(
        "text", ["F", "FAILED", "exit status 1", "AssertionError", "Apply: running terraform apply failed."]
    )
    def test_the_match_is_by_name_only(self, project, text):
        store_texts(project, text, ".", text)
        row = only_row(project, TestNode=text)
        assert (row["status"], row["name_only"]) == ("known", True)
        assert "the match is by name only" in row["reason"]
        assert only_row(project, TestNode=PANIC)["status"] == "new"
        assert only_row(project, TestAdded=text)["status"] == "new"

    def test_no_message_matches_any_failure_of_the_test(self, project):
        store_history(project, {"TestNode": ".C.D"})
        row = only_row(project, TestNode="F")
        assert (row["status"], row["name_only"], row["failures"]) == ("known", True, 2)

    def test_another_stage_is_another_failure(self, project):
        store_texts(project, "Apply: running terraform apply failed.")
        assert only_row(project, TestNode="Plan: running terraform plan failed.")["status"] == "new"

    @pytest.mark.parametrize(
        "text", ["the widget has seven legs", "节点数量不对", "assert 5 == 3", "AssertionError"]
    )
    def test_a_short_or_unfamiliar_error_is_not_taken_for_none(self, project, text):
        store_history(project, {"TestNode": "CCCC"})
        assert only_row(project, TestNode=text)["status"] == "new"


class TestVariants:
    @pytest.fixture(autouse=True)
    def histories(self, project):
        store_history(project, {"TestNode": "." * 40}, variant="GA")
        store_history(project, {"TestNode": "D.....", "TestBeta": "......"}, variant="Beta", days_apart=7)

    def test_only_the_named_variant_counts_with_its_own_nights(self, project):
        assert only_row(project, "GA", TestNode="D")["status"] == "new"
        assert only_row(project, "beta", TestNode="D")["status"] == "known"
        assert "only in Beta" in only_row(project, "GA", TestBeta="D")["reason"]

    def test_with_none_named_any_counts_unless_there_is_a_default(self, project):
        assert "failed this way in Beta in 1 of its last 6 runs" in only_row(project, TestNode="D")["reason"]
        store_history(project, {"TestNode": ".."})
        assert only_row(project, TestNode="D")["status"] == "new"

    def test_a_file_may_name_its_variants(self, project):
        parts = [ReportedRun(attempts("TestNode", "D"), variant=name) for name in ("Beta", "GA")]
        found = [(row["variant"], row["status"]) for row in rows(project, *parts)]
        assert found == [("GA", "new"), ("Beta", "known")]

    def test_an_unknown_one_is_an_error(self, project):
        with pytest.raises(BadInput, match=r"no variant named “Alpha”\. Variants: Beta and GA"):
            only_row(project, "Alpha", TestNode="D")


class TestRetries:
    def test_a_pass_on_retry_is_judged_by_its_failure(self, project):
        store_history(project, {"TestNode": ".r.."})
        known = only_row(project, TestNode="r")
        assert (known["status"], known["passed_on_retry"]) == ("known", True)
        [new] = rows(project, ReportedRun([failing("TestNode", PANIC), *attempts("TestNode", ".")]))
        assert (new["status"], new["reason"].endswith("Here it passed on a retry.")) == ("new", True)

    def test_attempts_in_several_files_are_one_result(self, project):
        store_history(project, {"TestNode": ".C.."})
        [row] = rows(project, report(TestNode="."), report(TestNode="C"))
        assert row["passed_on_retry"]

    @pytest.mark.parametrize(("retry", "status"), [(PANIC, "new"), ("Error 409: already exists", "known")])
    def test_a_known_first_attempt_does_not_hide_a_crash(self, project, retry, status):
        store_history(project, {"TestNode": ".C.."})
        [row] = rows(project, ReportedRun([failing("TestNode", "C"), failing("TestNode", retry)]))
        assert row["status"] == status


def test_a_go_parent_stands_or_falls_with_its_subtest(project):
    def run(subtest):
        return ReportedRun([failing("TestNode", "D", inherited=True), failing(f"TestNode/{subtest}", "D")])

    store(project, run("basic"), started_at=at(FIRST_NIGHT))
    assert [(row["test"], row["status"]) for row in rows(project, run("basic"))] == [
        ("TestNode/basic", "known")
    ]
    assert [(row["test"], row["status"]) for row in rows(project, run("full"))] == [("TestNode/full", "new")]


class TestReportsThatAreNotWhole:
    @pytest.mark.parametrize("text", [COMPILE_ERROR, MESSAGES["C"]])
    def test_a_failure_of_the_run_is_new_even_if_the_nightlies_have_it(self, project, text):
        run = ReportedRun(failures=[ReportedRunFailure("tpu", text)])
        store(project, run, started_at=at(FIRST_NIGHT))
        [row] = rows(project, run)
        assert (row["test"], row["status"]) == (None, "new")
        assert "The nightlies had this error too, on 1 Mar 2023." in row["reason"]

    def test_a_compile_error_that_is_reported_as_a_test_is_new(self, project):
        store_texts(project, COMPILE_ERROR)
        assert only_row(project, TestNode=COMPILE_ERROR)["status"] == "new"

    def test_a_known_crash_does_not_excuse_the_tests_that_it_cut_off(self, project):
        store_texts(project, PANIC)
        cut_off, crash = rows(project, report(TestNode=PANIC, TestDisk="i", TestZone="i"))
        assert (cut_off["test"], cut_off["status"], crash["status"]) == (None, "new", "known")
        assert cut_off["reason"].startswith("2 tests were cut off")

    def test_a_new_crash_is_told_once(self, project):
        assert only_row(project, TestNode=PANIC, TestDisk="i")["test"] == "TestNode"

    @pytest.mark.parametrize("parts", [[], [report()], [report(TestNode="s")]])
    def test_a_report_in_which_nothing_ran_is_an_error(self, project, parts):
        with pytest.raises(BadInput, match="nothing to check"):
            check_results(project, parts)


def test_with_no_history_failures_are_new_and_passes_pass(project):
    check = check_results(project, [report(TestNode="C")])
    assert not check.passed
    assert "no nightly results" in check.warnings[0]
    assert check_results(project, [report(TestNode=".")]).passed


def test_it_warns_while_the_nightlies_await_an_upgrade(project, monkeypatch):
    store_history(project, {"TestNode": "CC."})
    assert check_results(project, [report(TestNode="C")]).warnings == []
    monkeypatch.setattr("triage.checks.checking.KEY_PREFIX", f"v{SIGNATURE_VERSION + 1}-")
    assert "since the upgrade" in check_results(project, [report(TestNode="C")]).warnings[0]


def test_broken_tests_that_pass_here_are_listed(project):
    broken = dict.fromkeys(("TestFixed", "TestStill", "TestSkipped", "TestRetried"), "DDDDDDDD")
    store_history(project, broken | {"TestFlaky": ".C..C.C.", "TestFine": "........"})
    marks = {"TestFixed": ".", "TestStill": "D", "TestSkipped": "s", "TestRetried": "r"}
    check = check_results(project, [report(**marks, TestFlaky=".", TestFine=".")])
    assert [series.test.name for series in check.broken_but_passing] == ["TestFixed"]
