import bz2
import gzip
import lzma

import pytest

from ingest.formats import NoResults, UnreadableFile, read_paths
from tests.ingest.formats.inputs import (
    A_PASSED_B_FAILED,
    EVERY_FORMAT,
    GO_JSON,
    JUNIT,
    read,
    read_all,
    statuses,
    tarred,
    zipped,
)

PACKINGS = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "zip": lambda text: zipped({"a/results": text}),
    "tar": lambda text: tarred({"results": text}),
    "tgz in zip": lambda text: zipped({"inner": gzip.compress(tarred({"results": text}))}),
}
CLUTTER = {
    "org.FooTest.txt": "Tests run: 2, Failures: 1, Errors: 0 <<< FAILURE!\n",
    "index.html": "<!DOCTYPE html><pre>\n--- FAIL: TestB (0.10s)\n</pre>",
    "coverage.xml": "<coverage/>",
    "empty-suite.xml": '<testsuite tests="0"/>',
    "shot.png": "\x89PNG" + "\0" * 50,
    "__MACOSX/._report.xml": "<testsuite",
}


@pytest.mark.parametrize("pack", PACKINGS.values(), ids=PACKINGS)
@pytest.mark.parametrize("content", EVERY_FORMAT.values(), ids=EVERY_FORMAT)
def test_every_format_is_recognised_however_it_is_packed(content, pack):
    run = read(pack(content))
    assert statuses(run) == A_PASSED_B_FAILED
    assert run == read(content)


def test_a_folder_passes_over_other_files_with_one_warning_and_reports_progress(tmp_path):
    for name, content in {**CLUTTER, "deep/report.xml": JUNIT}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    steps = []
    (run,) = read_paths([tmp_path], progress=lambda done, total: steps.append((done, total)))
    assert statuses(run) == A_PASSED_B_FAILED
    (warning,) = run.warnings
    assert "index.html" in warning and "MACOSX" not in warning
    assert steps == sorted(steps) and steps[-1][0] == steps[-1][1] > 0


def test_a_broken_results_file_refuses_the_whole_archive():
    with pytest.raises(UnreadableFile, match=r"^all\.zip: b\.xml: line 1: the XML is cut off"):
        read_all(zipped({"a.xml": JUNIT, "b.xml": JUNIT[:-5]}), "all.zip")


@pytest.mark.parametrize("content", [b"", b"hello\n", zipped({}), zipped(CLUTTER)])
def test_nothing_readable_is_an_error(content):
    with pytest.raises(NoResults, match=r"^upload: "):
        read_all(content, "upload")


@pytest.mark.parametrize("packing", ["gzip", "zip"])
def test_an_archive_that_is_cut_off_is_refused(packing):
    with pytest.raises(UnreadableFile, match="damaged"):
        read(PACKINGS[packing](GO_JSON)[:-10])


def test_a_workbook_is_named_as_one():
    with pytest.raises(NoResults, match="spreadsheet"):
        read(zipped({"xl/workbook.xml": "<?xml version='1.0'?><workbook/>"}))


def test_each_named_path_must_exist_and_hold_results(tmp_path):
    (tmp_path / "report.xml").write_text(JUNIT)
    with pytest.raises(UnreadableFile, match=r"notes\.txt: No such file"):
        read_paths([tmp_path / "report.xml", tmp_path / "notes.txt"])
    (tmp_path / "notes.txt").write_text("hello")
    with pytest.raises(NoResults, match=r"notes\.txt: it holds no test results"):
        read_paths([tmp_path / "report.xml", tmp_path / "notes.txt"])


def test_one_execution_in_two_formats_counts_once():
    run = read(zipped({"junit.xml": JUNIT, "test.json": GO_JSON}))
    assert run.attempts == read(GO_JSON).attempts
    assert "two formats" in run.warnings[0]


def test_two_files_of_one_format_are_both_kept():
    assert len(read_all(zipped({"first.xml": JUNIT, "rerun.xml": JUNIT.replace("quota", "again")}))) == 2


def test_an_idle_shards_report_does_not_cost_the_others(tmp_path):
    idle, busy = tmp_path / "idle.xml", tmp_path / "busy.xml"
    idle.write_text('<testsuites><testsuite name="pytest" tests="0"/></testsuites>')
    busy.write_text(JUNIT)
    (run,) = read_paths([idle, busy])
    assert statuses(run) == A_PASSED_B_FAILED
    assert run.warnings == [f"{idle}: it is JUnit XML with no results"]
    with pytest.raises(NoResults, match=r"idle\.xml: it is JUnit XML with no results"):
        read_paths([idle])


@pytest.mark.parametrize(("pack", "packing"), [(bz2.compress, "bzip2"), (lzma.compress, "xz")])
def test_a_packing_that_is_not_read_is_named(pack, packing):
    with pytest.raises(NoResults, match=f"packed with {packing}"):
        read(pack(JUNIT.encode()))
