import csv
import gzip
import io
import json
from collections import Counter

import pytest
from django.core.management import CommandError, call_command

from ingest.formats import read_paths
from ingest.uploads.importing import import_files
from tests.histories import store
from tests.ingest.uploads.samples import REPORT
from tests.shared_data import SHARED, needs_shared
from triage.models import Project, Result


def printed(listing):
    out = io.StringIO()
    call_command(listing, "--project", "p", "--format", "json", stdout=out)
    return json.loads(out.getvalue())


def test_it_needs_no_setup_and_keeps_standard_output_clean(new_site, tmp_path):
    (tmp_path / "report.xml").write_bytes(REPORT)
    done = new_site.run("import_results", "report.xml", "--project", "My Provider", "--variant", "Beta")
    assert done.stdout == ""
    assert done.stderr.splitlines() == [
        "Stored 2 results from 1 run in My Provider. The run is in the night of 1 Mar 2023, under Beta. "
        "1 of 2 results failed.",
        "See http://127.0.0.1:8000/p/my-provider/nights/2023-03-01/",
    ]
    [failure] = new_site.rows("failures", "My Provider")
    assert (failure["test"], failure["variant"], failure["category"]) == ("TestAccNode", "Beta", "capacity")


def test_one_unreadable_file_is_named_and_nothing_is_stored(db, tmp_path):
    (tmp_path / "good.xml").write_bytes(REPORT)
    (tmp_path / "cut.xml").write_bytes(REPORT[:120])
    with pytest.raises(CommandError, match=r"cut\.xml"):
        call_command("import_results", tmp_path, "--project", "p")
    assert not Project.objects.exists()


def test_a_start_that_is_no_time_is_refused_with_an_example(db, tmp_path):
    with pytest.raises(CommandError, match="ISO 8601"):
        call_command("import_results", tmp_path, "--project", "p", "--started-at", "01/02/2023")


@needs_shared
@pytest.mark.parametrize("history", ["azure-terraform-quickstarts", "canonical-pgbouncer-nightly"])
def test_a_real_history_gives_an_independent_count_and_imports_only_once(db, history):
    path = SHARED / "history" / history / "results.csv.gz"
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        counts = Counter(
            (r["suite"], r["test"], r["started_at"][:7], r["status"]) for r in csv.DictReader(file)
        )
    expected = {
        (suite, test, month): tuple(
            counts[suite, test, month, status] for status in ("passed", "failed", "skipped")
        )
        for suite, test, month, _ in counts
    }

    call_command("import_results", path, "--project", "p")
    rates = printed("rates")
    assert {
        (row["suite"], row["test"], row["month"]): (
            row["runs"] - row["failures"],
            row["failures"],
            row["skips"],
        )
        for row in rates
    } == expected

    call_command("import_results", path, "--project", "p")
    assert (printed("rates"), Result.objects.count()) == (rates, counts.total())


@needs_shared
def test_every_public_result_file_is_stored_with_its_expected_counts(db):
    for entry in json.loads((SHARED / "formats" / "expected.json").read_text()):
        if entry.get("expect_error"):
            continue
        call_command("import_results", SHARED / "formats" / entry["file"], "--project", "p")
        rates = printed("rates")
        for name, found in (("tests", len(rates)), ("failed", sum(row["failures"] for row in rates))):
            low, high = entry.get(f"{name}_range", [entry[name]] * 2)
            assert low <= found <= high, entry["file"]
        Project.objects.all().delete()


def test_long_messages_are_stored_as_they_are_without_the_spool(db, tmp_path):
    log, secret = "Still creating… é\n" * 200, "password=hunter2hunter2"
    cells = [
        ("TestA", f"{log}FAIL"),
        ("TestA/one", f"{log}panic: x"),
        ("TestB", log + secret),
        ("", f"{log}undefined: y"),
    ]
    rows = "".join(f'1,2023-03-01,tpu,{test},failed,"{text}"\n' for test, text in cells)
    (path := tmp_path / "history.csv").write_text(f"run,started_at,suite,test,status,message\n{rows}")
    spooled, _ = import_files([path], "spooled")
    store(plain := Project.objects.create(name="plain"), *read_paths([path]))
    stored = [
        (
            sorted(each.failures.values_list("inherited", "message__digest", "message__text")),
            each.runs.get().deliveries.get().digest,
        )
        for each in (spooled, plain)
    ]
    assert stored[0] == stored[1]
    assert "hunter2" not in str(stored)
