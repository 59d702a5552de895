"""Small inputs for the readers, and short ways to look at what they give."""

import io
import json
import tarfile
import zipfile
from textwrap import dedent

from ingest.formats import read_stream


def read_all(content, name="input"):
    return read_stream(io.BytesIO(content if isinstance(content, bytes) else content.encode()), name)


def read(content):
    (run,) = read_all(content if isinstance(content, bytes) else dedent(content).lstrip("\n"))
    return run


def statuses(run):
    """Each test's attempts, such as {"TestA": "failed passed"}."""
    found = {}
    for attempt in run.attempts:
        found[attempt.test] = f"{found.get(attempt.test, '')} {attempt.status}".strip()
    return found


def first(run, test):
    return next(attempt for attempt in run.attempts if attempt.test == test)


def events(*steps, package="example.com/app"):
    """`go test -json` from steps of (action, test) or ("output", test, text)."""
    lines = []
    for action, test, *text in steps:
        event = {"Time": "2025-03-04T01:02:03.123456789Z", "Action": action, "Package": package, "Test": test}
        event["Output"] = text[0] if text else None
        lines.append(json.dumps({key: value for key, value in event.items() if value}) + "\n")
    return "".join(lines)


def junit(cases, attributes='name="suite"'):
    return f"<testsuite {attributes}>{cases}</testsuite>"


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def tarred(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(content.encode())
            archive.addfile(info, io.BytesIO(content.encode()))
    return buffer.getvalue()


JUNIT = junit(
    '<testcase name="TestA" classname="example.com/app" time="1.5"/>'
    '<testcase name="TestB" classname="example.com/app"><failure message="no">quota</failure></testcase>'
)
GO_JSON = events(
    ("run", "TestA"), ("pass", "TestA"),
    ("run", "TestB"), ("output", "TestB", "    b_test.go:4: quota\n"), ("fail", "TestB"), ("fail", ""),
)  # fmt: skip
GO_TEXT = (
    "=== RUN   TestA\n--- PASS: TestA (1.50s)\n=== RUN   TestB\n    b_test.go:4: quota\n"
    "--- FAIL: TestB (0.10s)\nFAIL\nFAIL\texample.com/app\t1.6s\n"
)
SERVICE_MESSAGES = (
    "##teamcity[testStarted name='TestA']\n##teamcity[testFinished name='TestA' duration='1500']\n"
    "##teamcity[testStarted name='TestB']\n##teamcity[testFailed name='TestB' details='quota']\n"
    "##teamcity[testFinished name='TestB']\n"
)
HISTORY_HEADER = "run,started_at,suite,test,status,duration,message\n"
HISTORY = (
    HISTORY_HEADER + "7,2025-03-04T01:00:00Z,app,TestA,passed,1.5,\n"
    '7,2025-03-04T01:00:00Z,app,TestB,failed,,"quota"\n'
)
TEAMCITY_CSV = "Order#,Test Name,Status,Duration(ms)\n1,TestA,OK,1500\n2,TestB,Failure,3\n"
COLLECTOR = json.dumps(
    [
        {"name": name, "status": status, "service": "app", "start_date": "2025-03-04T01:00:00Z"}
        for name, status in (("TestA", "SUCCESS"), ("TestB", "FAILURE"))
    ]
)
EVERY_FORMAT = {
    "junit": JUNIT,
    "go-json": GO_JSON,
    "go-text": GO_TEXT,
    "service-messages": SERVICE_MESSAGES,
    "history": HISTORY,
    "teamcity-csv": TEAMCITY_CSV,
    "collector": COLLECTOR,
}
A_PASSED_B_FAILED = {"TestA": "passed", "TestB": "failed"}
