"""No input gives a traceback or half a run."""

import gzip
import math
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.formats import UnreadableFile
from tests.ingest.formats import test_other_reports as reports
from tests.ingest.formats import test_other_runners as runners
from tests.ingest.formats.inputs import COLLECTOR, EVERY_FORMAT, JUNIT, read_all, tarred, zipped

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)

PACKED = {
    "gzip": gzip.compress(JUNIT.encode(), mtime=0),
    "zip": zipped({"a.xml": JUNIT}),
    "tar": tarred({"a.xml": JUNIT})[:1536],
}
OTHERS = {
    "terraform": runners.TERRAFORM,
    "terraform-json": runners.events(runners.PLANNED, runners.ran("one", "fail"), runners.error("No")),
    "tap": runners.NODE,
    "sbt": runners.SBT,
    "gradle": runners.GRADLE,
    "trx": reports.trx(reports.result("A", "Failed")),
    "nunit": '<test-run><test-case name="A" fullname="B.A" result="Failed" duration="1"/></test-run>',
    "ctrf": reports.ctrf({"name": "A", "status": "passed", "duration": 1, "retries": 1, "suite": ["B"]}),
}
SAMPLES = {**{name: text.encode() for name, text in (EVERY_FORMAT | OTHERS).items()}, **PACKED}
AWKWARD = [bytes([byte]) for byte in b"\0\xff\x1b\r\n\"'<>&|[]{},;/\\"] + [b"\\ud800", b"1e999", b"9" * 5000]
LOG_LINES = sorted({
    *(line for text in EVERY_FORMAT.values() for line in text.splitlines()),
    "=== PAUSE TestA", "=== CONT  TestA", "=== NAME", "=== RUN   TestA/x", "    --- FAIL: TestA/x (0s)",
    "panic: boom", "panic: test timed out after 1s", "running tests:", "\tTestA (1s)", "# app", "",
    "goroutine 1 [running]:", "app.TestA()", "=== Failed", "=== FAIL: app TestA (unknown)", "DONE 1 tests",
})  # fmt: skip


def check_read_or_refused(content):
    try:
        runs = read_all(content, "the-file")
    except UnreadableFile as error:
        assert str(error).startswith("the-file")
        return
    assert runs
    for run in runs:
        assert run.attempts or run.failures
        for attempt in run.attempts:
            assert attempt.test
            assert attempt.duration is None or (math.isfinite(attempt.duration) and attempt.duration >= 0)
            assert (attempt.suite + attempt.test + attempt.message).encode()


@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
@seeded
@given(data=st.data())
def test_a_damaged_file_is_read_or_refused_by_name(sample, data):
    content = bytearray(sample)
    for _ in range(data.draw(st.integers(1, 3))):
        place = data.draw(st.integers(0, len(content)))
        replacement = data.draw(st.sampled_from(AWKWARD) | st.binary(max_size=4))
        content[place : place + data.draw(st.integers(0, 4))] = replacement
    check_read_or_refused(bytes(content))


@seeded
@given(st.lists(st.sampled_from(LOG_LINES), max_size=25))
def test_log_lines_in_any_order_are_read_or_refused_by_name(lines):
    check_read_or_refused("\n".join(lines))


@pytest.mark.parametrize("whole", [JUNIT.encode(), COLLECTOR.encode(), PACKED["gzip"], PACKED["zip"]])
def test_a_document_cut_off_anywhere_gives_no_run(whole):
    accepted = []
    for length in range(len(whole)):
        with suppress(UnreadableFile):
            accepted.append(read_all(whole[:length]))
    assert not accepted
