"""Real result files and histories, against counts that were made independently."""

import json
from collections import Counter, defaultdict

import pytest

from ingest.formats import UnreadableFile, read_paths
from tests.histories import store
from tests.shared_data import SHARED, needs_shared
from triage.reported.outcomes import Outcome

pytestmark = needs_shared

INDEX = SHARED / "formats" / "expected.json"
EXPECTED = json.loads(INDEX.read_text()) if INDEX.exists() else []
MISREAD = json.loads((SHARED / "misread" / "expected.json").read_text()) if INDEX.exists() else []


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


@pytest.mark.parametrize("entry", MISREAD, ids=lambda entry: entry["file"])
def test_a_file_that_other_tools_misread_is_stored_rightly(project, entry):
    receipt = store(project, *read_paths([SHARED / "misread" / entry["file"]]))
    (run,) = receipt.runs
    outcomes = Counter(run.results.values_list("outcome", flat=True))
    expected = entry["expected"]
    found = {
        "tests": project.tests.count(),
        "failed": project.failures.count(),
        "skipped": outcomes[Outcome.SKIPPED],
        "retried": outcomes[Outcome.PASSED_ON_RETRY],
        "month": f"{run.night:%Y-%m}",
        "names": list(project.tests.order_by("pk").values_list("name", flat=True)),
        "categories": dict(
            project.failures.exclude(category="unknown").values_list("test__name", "category")
        ),
    }
    assert {key: found[key] for key in expected} == expected
    assert receipt.warnings == []
