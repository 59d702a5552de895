"""Real result files and histories, against counts that were made independently."""

import json
from collections import Counter, defaultdict

import pytest

from ingest.formats import UnreadableFile, read_paths
from tests.shared_data import SHARED, needs_shared

pytestmark = needs_shared

INDEX = SHARED / "formats" / "expected.json"
EXPECTED = json.loads(INDEX.read_text()) if INDEX.exists() else []


@pytest.mark.parametrize("expected", EXPECTED, ids=lambda expected: expected["file"])
def test_a_public_file_gives_its_counts(expected):
    path = INDEX.parent / expected["file"]
    if expected.get("expect_error"):
        with pytest.raises(UnreadableFile, match=path.name):
            read_paths([path])
        return
    (run,) = read_paths([path])
    tests = defaultdict(set)
    for attempt in run.attempts:
        tests[attempt.suite, attempt.test].add(attempt.status)
    failed = [test for (_, test), statuses in tests.items() if "failed" in statuses]
    fewest, most = expected.get("failed_range", [expected["failed"]] * 2)

    assert len(tests) == expected["tests"]
    assert fewest <= len(failed) + len(run.failures) <= most
    assert set(expected["failed_tests"]) <= set(failed)
    assert sum(statuses == {"skipped"} for statuses in tests.values()) == expected["skipped"]
    assert bool(failed or run.failures) == bool(most)


@pytest.mark.parametrize(
    ("name", "run_count", "rows"),
    [
        ("azure-terraform-quickstarts", 216, {"passed": 8875, "failed": 7066}),
        ("canonical-pgbouncer-nightly", 686, {"passed": 29369, "failed": 868, "skipped": 1688}),
    ],
)
def test_a_public_history_gives_every_row(name, run_count, rows):
    runs = read_paths([SHARED / "history" / name / "results.csv.gz"])
    assert len(runs) == run_count
    assert Counter(attempt.status for run in runs for attempt in run.attempts) == rows
