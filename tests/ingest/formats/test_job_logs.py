import pytest

from tests.ingest.formats.inputs import (
    A_PASSED_B_FAILED,
    GO_JSON,
    GO_TEXT,
    SERVICE_MESSAGES,
    first,
    read,
    statuses,
)

PREFIXES = {
    "github": "2025-03-04T01:00:00.1234567Z ",
    "gh-cli": "tests\tRun make\t2025-03-04T01:00:00.1234567Z ",
    "gitlab": "2025-03-04T01:00:00.123456Z 01O \x1b[0K",
    "jenkins-pipeline": "[2025-03-04T01:00:00.123Z] ",
    "jenkins": "01:00:00 ",
    "jenkins-console": "01:00:00  ",
    "teamcity": "[01:00:00] :\t [Step 2/3] ",
    "teamcity-old": "[01:00:00][Step 2/3] ",
    "buildkite": "\x1b_bk;t=1741050000000\x07",
    "compose": "tests-1  | ",
}


@pytest.mark.parametrize("prefix", PREFIXES.values(), ids=PREFIXES)
@pytest.mark.parametrize("log", [GO_TEXT, GO_JSON, SERVICE_MESSAGES], ids=["text", "json", "messages"])
def test_a_prefix_on_every_line_changes_nothing(prefix, log):
    lines = ["Cloning the repository\n", *log.splitlines(keepends=True), "Cleaning up\n"]
    run = read("".join(prefix + line for line in lines).encode())
    assert (run.attempts, run.failures) == (read(log).attempts, [])


def test_the_first_time_stamp_starts_the_run():
    run = read("".join(PREFIXES["github"] + line for line in GO_TEXT.splitlines(keepends=True)))
    assert run.started_at.isoformat() == "2025-03-04T01:00:00.123456+00:00"


def test_results_are_found_after_any_amount_of_noise():
    assert statuses(read("downloading a module\n" * 20_000 + GO_TEXT)) == A_PASSED_B_FAILED


def test_a_job_cut_off_by_the_server_fails_the_run_in_the_servers_words():
    run = read("=== RUN   TestA\nERROR: Job failed: execution took longer than 1h0m0s\n")
    assert statuses(run) == {"TestA": "interrupted"}
    assert run.failures[0].message.startswith("ERROR: Job failed: execution took longer")


def test_a_red_job_with_only_passes_fails_the_run():
    run = read("=== RUN   TestA\n--- PASS: TestA (0.00s)\nok  \tapp\t0.1s\n##[error]Exit code 2.\n")
    assert run.failures == [("", "##[error]Exit code 2.")]


def test_a_line_that_github_annotates_stays_in_its_test():
    run = read(GO_TEXT.replace("    b_test", "##[error]    b_test"))
    assert first(run, "TestB").message == "    b_test.go:4: quota"


def test_nul_bytes_and_bytes_that_are_not_utf8_cost_no_result():
    run = read(GO_TEXT.encode().replace(b"quota", b"qu\x00ota \xff"))
    assert first(run, "TestB").message.endswith("qu\x00ota \ufffd")


def test_a_log_that_reports_its_tests_in_two_formats_counts_them_once():
    assert statuses(read(GO_TEXT + SERVICE_MESSAGES)) == A_PASSED_B_FAILED


SUMMARY = (
    "\n=== Failed\n=== FAIL: app TestB (0.10s)\n    b_test.go:4: quota\n\nDONE 2 tests, 1 failure in 2s\n"
)


def test_gotestsums_summary_does_not_count_a_failure_again():
    assert read(GO_TEXT + SUMMARY).attempts == read(GO_TEXT).attempts


def test_gotestsums_test_names_give_passes_and_reruns():
    run = read(
        "PASS app.TestA (1.50s)\n=== RUN   TestB\n    b_test.go:4: quota\n--- FAIL: TestB (0.10s)\n"
        "FAIL app.TestB (0.10s)\nFAIL app\nPASS app.TestB (re-run 1) (0.10s)\n" + SUMMARY
    )
    assert statuses(run) == {"TestA": "passed", "TestB": "failed passed"}
    assert first(run, "TestB")[:5] == ("app", "TestB", "failed", 0.1, "    b_test.go:4: quota")
    assert not run.failures


def test_gotestsums_summary_alone_gives_the_failures_and_a_warning():
    run = read("✖  app (1.6s)\n" + SUMMARY)
    assert statuses(run) == {"TestB": "failed"}
    assert "passing tests are not listed" in run.warnings[0]
