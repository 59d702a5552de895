"""The lines that Go prints for tools, among a test's output, stay out of its message."""

import io
import json

import pytest

from ingest.formats import read_stream

ERROR = "    a_test.go:4: boom"
LINES = ["=== RUN   TestA", "=== ARTIFACTS TestA /tmp/_artifacts/1", "=== ATTR  TestA key value", ERROR]
OUTPUT = "\n".join([*LINES, "--- FAIL: TestA (0.00s)\n"])
EVENTS = [{"Action": "output", "Output": line} for line in OUTPUT.splitlines(keepends=True)]
EVENTS.insert(1, {"Action": "artifacts", "Path": "/tmp/_artifacts/1"})
REPORTS = {
    "text": f"{OUTPUT}FAIL\nFAIL\ttpu\t0.1s\n",
    "json": "".join(
        json.dumps(event | {"Package": "tpu", "Test": "TestA"}) + "\n"
        for event in [{"Action": "run"}, *EVENTS, {"Action": "fail"}]
    ),
    "junit": f'<testsuite><testcase name="TestA"><failure>{OUTPUT}</failure></testcase></testsuite>',
    "service messages": "##teamcity[testStarted name='TestA']\n"
    f"##teamcity[testFailed name='TestA' details='{'|n'.join(LINES)}']\n"
    "##teamcity[testFinished name='TestA']\n",
}


@pytest.mark.parametrize("report", REPORTS.values(), ids=REPORTS)
def test_artifacts_and_attributes_are_left_out(report):
    [run] = read_stream(io.BytesIO(report.encode()), "report")
    [attempt] = run.attempts
    assert "boom" in attempt.message
    assert "=== A" not in attempt.message
    assert run.warnings == []
