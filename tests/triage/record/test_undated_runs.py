import gzip

import pytest

from ingest.uploads.importing import import_files

LOG = "=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\nok  \texample.com/app\t0.012s\n"


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("second", "runs"),
    [
        (LOG.replace("0.012s", "0.015s").encode(), 2),
        (LOG.replace("\n", "\r\n").encode("utf-8-sig"), 1),
        (gzip.compress(LOG.encode()), 1),
    ],
    ids=["another night", "saved again", "packed"],
)
def test_files_with_the_same_results_and_no_date_are_one_run_only_if_they_say_the_same(
    tmp_path, second, runs
):
    for content in (LOG.encode(), second):
        (tmp_path / "log").write_bytes(content)
        project, _ = import_files([tmp_path / "log"], "app")
    assert project.runs.count() == runs
