"""How much one delivery may hold. Each limit is well above real use."""

from ingest.formats.errors import LimitExceeded
from triage.reported import ReportedRun

MAX_UPLOAD_BYTES = 2 * 1024**3  # one file, as it arrives
MAX_UNPACKED_BYTES = 4 * 1024**3  # everything unpacked from one file
# Applies past a quarter of that size. Real results never compress this well, so unpacking stops early.
MAX_PACKING_RATIO = 500
MAX_ARCHIVE_FILES = 50_000  # in one file, counting the archives inside it
MAX_NESTING = 4  # layers of packing: a .tar.gz in a .zip has three
MAX_TESTS_IN_RUN = 1_000_000  # each attempt counts
MAX_MESSAGE_LENGTH = 64_000  # characters; a longer message is shortened, not refused
MAX_LINE_LENGTH = 8_000_000  # characters; a log's longer line is shortened, not refused
MAX_VALUE_BYTES = 128 * 1024**2  # one CSV cell or XML tag, which has to be held whole
MAX_XML_DEPTH = 200
MAX_JSON_DEPTH = 50
MAX_NAME_LENGTH = 10_000  # characters, of a test or a suite


def check_tests_in_run(count: int) -> None:
    if count > MAX_TESTS_IN_RUN:
        raise LimitExceeded(f"a run has more than the limit of {MAX_TESTS_IN_RUN:,} tests")


def check_names(run: ReportedRun) -> None:
    for suite, test, *_ in run.attempts:
        if len(suite) > MAX_NAME_LENGTH or len(test) > MAX_NAME_LENGTH:
            check_name(max(suite, test, key=len))


def check_name(name: str) -> None:
    if len(name) > MAX_NAME_LENGTH:
        raise LimitExceeded(f"a test's or suite's name is over the limit of {MAX_NAME_LENGTH:,} characters")


def check_packing(unpacked: int, packed: int) -> None:
    if unpacked > max(MAX_UNPACKED_BYTES // 4, packed * MAX_PACKING_RATIO):
        raise LimitExceeded(f"it unpacks to more than the limit of {MAX_PACKING_RATIO} times its size")


def in_megabytes(size: int) -> str:
    return f"{size / 1024**2:,.0f} MB"
