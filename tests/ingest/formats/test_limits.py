import gzip
import io
import tracemalloc

import pytest

from ingest.formats import LimitExceeded, limits, read_stream
from tests.ingest.formats.inputs import (
    EVERY_FORMAT,
    GO_JSON,
    GO_TEXT,
    JUNIT,
    events,
    first,
    read,
    tarred,
    zipped,
)


@pytest.mark.parametrize(
    ("limit", "value", "content"),
    [
        ("MAX_UPLOAD_BYTES", 100, JUNIT),
        ("MAX_UNPACKED_BYTES", 100, gzip.compress(JUNIT.encode())),
        ("MAX_UNPACKED_BYTES", 300, zipped({"a": JUNIT, "b": JUNIT})),
        ("MAX_UNPACKED_BYTES", 2_000_000, gzip.compress(bytes(1_000_000))),
        ("MAX_ARCHIVE_FILES", 1, zipped({"a": JUNIT, "b": JUNIT})),
        ("MAX_ARCHIVE_FILES", 1, tarred({"a": JUNIT, "b": JUNIT})),
        ("MAX_NESTING", 1, zipped({"a": zipped({"b": JUNIT})})),
        ("MAX_XML_DEPTH", 2, JUNIT),
        ("MAX_VALUE_BYTES", 100, '<testsuite><testcase name="' + "a" * 200),
        ("MAX_TESTS_IN_RUN", 3, zipped({"a": JUNIT, "b": JUNIT})),
        *(("MAX_TESTS_IN_RUN", 1, content) for content in EVERY_FORMAT.values()),
    ],
    ids=lambda value: value if str(value).startswith("MAX") else "",
)
def test_input_past_a_limit_is_refused(monkeypatch, limit, value, content):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(LimitExceeded, match=r"^input: .*limit of"):
        read(content)


def test_an_overlong_line_is_shortened_and_its_event_still_read(monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINE_LENGTH", 100_000)
    run = read(GO_JSON.replace("quota", "x" * 300_000 + " Error: quota " + "x" * 300_000))
    assert "Error: quota" in first(run, "TestB").message


NOISE = "polling " * 100 + "\n"


@pytest.mark.parametrize(
    "grown",
    [
        lambda lines: GO_TEXT.replace("quota\n", NOISE * lines),
        lambda lines: events(("run", "TestA"), *[("output", "TestA", NOISE)] * lines, ("fail", "TestA")),
        lambda lines: JUNIT.replace("quota", f"<![CDATA[{NOISE * lines}]]>"),
    ],
    ids=["text", "json", "junit"],
)
def test_memory_does_not_grow_with_the_log(grown):
    def peak(lines):
        stream = io.BytesIO(grown(lines).encode())
        tracemalloc.start()
        try:
            read_stream(stream, "log")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(12_000) < 1.3 * peak(3_000)


def test_a_gzip_of_filler_is_refused_before_much_of_it_is_unpacked(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1024**3)
    bomb = io.BytesIO(gzip.compress(bytes(8 * 1024**2)) * 500)
    with pytest.raises(LimitExceeded, match="times its size"):
        read_stream(bomb, "bomb")
    assert bomb.tell() < len(bomb.getvalue()) / 25
