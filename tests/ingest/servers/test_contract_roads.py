"""One report gives the same rows by every road, but for the losses that docs/connecting-ci.md lists."""

import io
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

import pytest

from ingest.formats import read_stream
from ingest.servers import SERVERS
from tests.ingest.servers.reading import connect, night, scrape
from tests.ingest.servers.stand_ins import STAND_INS
from triage.classify import classify
from triage.record.namesakes import find_namesakes
from triage.reported import Status

QUOTA = "Error 403: Quota 'CPUS' exceeded. Limit: 8.0 in region us-east1."
RESET = "Error: read tcp 10.0.0.5:443: connection reset by peer"
RUN = None  # in place of a test, for a failure of the run


def case(name, inside="", classname="api"):
    return f'<testcase classname="{classname}" name="{name}" time="1.5">{inside}</testcase>'


def suite(*inside, name="api", **attributes):
    listed = "".join(f' {key}="{value}"' for key, value in attributes.items())
    return f'<testsuite name="{name}"{listed}>{"".join(inside)}</testsuite>'


def failure(text, tag="failure", message=None):
    return f'<{tag} message="{message or text}">{text}</{tag}>'


def retry(tag):
    return f'<{tag} message="{RESET}"><stackTrace>{RESET}</stackTrace></{tag}>'


def report(*suites):
    return f"<testsuites>{''.join(suites)}</testsuites>"


def hook(when, test):
    title = f"&quot;{when} each&quot; hook for &quot;{test}&quot;"
    return case(f"disks {title}", failure(RESET), title)


GO = "example.com/provider/services/tpu"
TRACEBACK = "ImportError while importing test module\nE   ModuleNotFoundError: No module named 'boto3'"
TIMED_OUT = "panic: test timed out after 1h0m0s\n\trunning tests:\n\t\tTestHung (1h0m0s)\n"
FAILED = '<failure message="Failed"/>'

# Each report, and its rows: for a suite and a test, the category of each failed attempt, or else the status.
REPORTS = {
    "gotestsum": (
        (Path(__file__).parent / "reports" / "gotestsum.xml").read_text(),
        {
            ("dns", RUN): ["build"],
            ("emr", "TestAccCrash"): ["crash"],
            ("emr", "TestAccBystander"): ["interrupted"],
            ("sql", "TestAccSlow"): ["timeout"],
            ("sql", "TestAccWaiting"): ["interrupted"],
            ("tpu", "TestAccHung"): ["timeout"],
            ("tpu", "TestAccQueued"): ["interrupted"],
            ("tpu", "TestAccQuota"): ["capacity"],
            ("tpu", "TestAccGpu"): ["skipped"],
            ("tpu", "TestAccDone"): ["passed"],
        },
    ),
    "go-junit-report": (
        suite(
            case("TestHung", failure("    a_test.go:9: waiting", "error", "No test result found"), GO),
            case("TestQueued", '<error message="No test result found"/>', GO),
            case("Failure", failure(TIMED_OUT, "error", "Runtime error"), GO),
            name=GO,
        ),
        {("tpu", "TestHung"): ["timeout"], ("tpu", "TestQueued"): ["interrupted"], ("tpu", RUN): ["timeout"]},
    ),
    "subtests": (
        suite(case("TestA", FAILED, GO), case("TestA/b", failure(QUOTA), GO), name=GO),
        {("tpu", "TestA"): ["capacity"], ("tpu", "TestA/b"): ["capacity"]},
    ),
    "a retry as a repeated case": (
        suite(case("lists"), case("creates", failure(QUOTA)), case("creates")),
        {("api", "lists"): ["passed"], ("api", "creates"): ["capacity", "passed"]},
    ),
    "two failed retries": (
        suite(*[case("creates", failure(QUOTA))] * 2),
        {("api", "creates"): ["capacity", "capacity"]},
    ),
    "retries inside a case": (
        suite(case("lists", retry("flakyFailure")), case("creates", failure(QUOTA) + retry("rerunFailure"))),
        {("api", "lists"): ["service_error", "passed"], ("api", "creates"): ["capacity", "service_error"]},
    ),
    "pytest's reruns": (
        suite(case("test_a"), case("test_a", failure(QUOTA)), name="pytest", tests=1),
        {("api", "test_a"): ["capacity", "capacity"]},
    ),
    "a hook before a test": (
        suite(case("disks attach", "", "attach"), hook("before", "resize"), name="disks"),
        {("attach", "disks attach"): ["passed"], ("resize", "disks resize"): ["service_error"]},
    ),
    "a hook after a test": (
        suite(case("disks attach", "", "attach"), hook("after", "attach"), name="disks"),
        {("attach", "disks attach"): ["service_error"]},
    ),
    "a class's set-up": (
        suite(case("initializationError", failure(QUOTA)), case("lists")),
        {("api", RUN): ["capacity"], ("api", "lists"): ["passed"]},
    ),
    "a module that pytest could not load": (
        suite(case("test_s3", failure(TRACEBACK, "error", "collection failure"), ""), name="pytest"),
        {("test_s3", RUN): ["build"]},
    ),
    "equal names under different suites": (
        report(suite(case("lists", failure(QUOTA)), name="east"), suite(case("lists"), name="west")),
        {("api [east]", "lists"): ["capacity"], ("api [west]", "lists"): ["passed"]},
    ),
    "equal names on different hosts": (
        report(
            suite(case("lists", failure(QUOTA)), hostname="chromium"),
            suite(case("lists"), hostname="firefox"),
        ),
        {("api [chromium]", "lists"): ["capacity"], ("api [firefox]", "lists"): ["passed"]},
    ),
    "the error in the case's output": (
        suite(case("creates", f"{FAILED}<system-out>{QUOTA}</system-out>"), case("lists")),
        {("api", "creates"): ["capacity"], ("api", "lists"): ["passed"]},
    ),
    "the error in the suite's output": (
        suite(case("creates", FAILED), case("lists"), f"<system-err>{QUOTA}</system-err>"),
        {("api", "creates"): ["capacity"], ("api", "lists"): ["passed"]},
    ),
    "skips": (
        suite(
            case("a", '<skipped message="needs a GPU"/>'),
            case("b", "<skipped>needs a GPU</skipped>"),
            case("c", "<skipped/>"),
        ),
        {("api", name): ["skipped"] for name in "abc"},
    ),
}

AS_ONE_TEST = {("api", "lists"): ["capacity", "passed"]}
UNEXPLAINED = {("api", "creates"): ["unknown"], ("api", "lists"): ["passed"]}
LOSSES = {
    ("jenkins", "retries inside a case"): {
        ("api", "lists"): ["unknown", "passed"],
        ("api", "creates"): ["capacity", "unknown"],
    },
    ("jenkins", "equal names on different hosts"): AS_ONE_TEST,
    ("gitlab", "two failed retries"): {("api", "creates"): ["capacity"]},
    ("gitlab", "retries inside a case"): {("api", "lists"): ["passed"], ("api", "creates"): ["capacity"]},
    ("gitlab", "pytest's reruns"): {("api", "test_a"): ["capacity", "passed"]},
    ("gitlab", "equal names under different suites"): AS_ONE_TEST,
    ("gitlab", "equal names on different hosts"): AS_ONE_TEST,
    ("gitlab", "the error in the case's output"): UNEXPLAINED,
    ("gitlab", "the error in the suite's output"): UNEXPLAINED,
}
# TeamCity is sent tests one by one, so what only a JUnit file has does not apply.
ONLY_IN_JUNIT = (
    *("go-junit-report", "pytest's reruns", "a module that pytest could not load"),
    *("equal names on different hosts", "the error in the suite's output"),
)
ROADS = [
    (kind, name) for kind in SERVERS for name in REPORTS if kind != "teamcity" or name not in ONLY_IN_JUNIT
]


@pytest.fixture(scope="module")
def stand_ins():
    with ExitStack() as stack:
        yield {kind: stack.enter_context(stand_in()) for kind, stand_in in STAND_INS.items()}


def uploaded(junit):
    return read_stream(io.BytesIO(junit.encode()), "junit.xml")


def attempts_of(project, runs):
    """Each test's attempts, under the name that it would be stored with."""
    [run] = runs
    tests = defaultdict(list)
    for attempt in find_namesakes(project, runs, None).applied_to(run).attempts:
        tests[attempt.suite, attempt.test].append((attempt.status, attempt.message, attempt.inherited))
    for each in run.failures:
        tests[each.suite, RUN].append((Status.FAILED, each.message, False))
    return tests


def rows_of(tests):
    return {
        test: [classify(text).category if status is Status.FAILED else status for status, text, _ in attempts]
        for test, attempts in tests.items()
    }


@pytest.mark.parametrize("name", REPORTS)
def test_an_uploaded_report_gives_its_rows(project, name):
    junit, rows = REPORTS[name]
    assert rows_of(attempts_of(project, uploaded(junit))) == rows


@pytest.mark.parametrize(("kind", "name"), ROADS)
def test_a_server_gives_the_rows_of_the_upload(project, stand_ins, kind, name):
    junit, ci = REPORTS[name][0], stand_ins[kind]
    ci.builds.clear()
    ci.add_build(night(1), junit=junit)
    scraped = attempts_of(project, scrape(connect(ci)))
    if (kind, name) in LOSSES:
        assert rows_of(scraped) == LOSSES[kind, name]
    else:
        assert scraped == attempts_of(project, uploaded(junit))
