import json

import pytest

from ingest.formats import UnreadableFile
from tests.ingest.formats.inputs import COLLECTOR, read_all, statuses


def entry(name, build=None, **changes):
    return {
        "name": name,
        "status": "SUCCESS",
        "service": "tpu",
        "provider_version": "GA",
        "commit_sha": "abc",
        "error_message": "",
        "log_link": f"https://logs.example.com/2025-03-04/debug-12-{build}-{name}.txt" if build else "",
        "start_date": "2025-03-04T04:00:00Z",
        "duration": 1500,
        **changes,
    }


def test_each_build_is_a_run_that_a_scrape_can_recognise():
    failed = entry("TestA/step-2-x", 900, status="FAILURE", error_message="quota")
    ga, beta = read_all(json.dumps([failed, entry("TestA", 901, status="UNKNOWN", provider_version="Beta")]))
    assert (ga.id, ga.build_key, ga.variant, ga.commit) == ("900", "teamcity:900", "GA", "abc")
    assert ga.attempts == [("tpu", "TestA/step-2-x", "failed", 1.5, "quota", False, failed["log_link"])]
    assert (beta.id, beta.variant, statuses(beta)) == ("901", "Beta", {"TestA": "skipped"})


def test_a_row_with_no_link_joins_its_build_or_else_a_run_named_for_its_day_and_service():
    runs = read_all(json.dumps([entry("TestA"), entry("TestB", 900), entry("TestC", service="sql")]))
    assert [(run.id, run.build_key, len(run.attempts)) for run in runs] == [
        ("900", "teamcity:900", 2),
        ("2025-03-04-sql", "", 1),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(COLLECTOR[:-20], "entry 2: .*cut off"), (COLLECTOR.replace("FAILURE", "MAYBE"), "entry 2: the status")],
)
def test_a_bad_entry_refuses_the_file(content, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read_all(content)
