import csv
import gzip
from datetime import date, datetime
from itertools import groupby
from operator import itemgetter

from tests.histories import store
from tests.shared_data import SHARED, needs_shared
from triage.reported import ReportedAttempt, ReportedRun, Status


def runs_between(first, last, history="azure-terraform-quickstarts"):
    with gzip.open(SHARED / "history" / history / "results.csv.gz", "rt", newline="") as file:
        rows = [row for row in csv.DictReader(file) if first <= row["started_at"][:10] <= last]
    return [
        ReportedRun(
            [
                ReportedAttempt(row["suite"], row["test"], Status(row["status"]), message=row["message"])
                for row in its
            ],
            id=run,
            started_at=datetime.fromisoformat(started_at),
        )
        for (run, started_at), its in groupby(rows, itemgetter("run", "started_at"))
    ]


@needs_shared
def test_four_weeks_of_authentication_failures_are_one_outage_that_changes_no_verdict(project):
    store(project, *runs_between("2025-09-01", "2026-01-17"))
    before = dict(project.series.values_list("test__name", "verdict"))
    store(project, *runs_between("2026-01-18", "2026-02-08"))

    outage = project.outages.get(last_night__gte=date(2026, 1, 1))
    assert (outage.first_night, outage.last_night) == (date(2026, 1, 18), date(2026, 2, 8))
    assert outage.test_count > 100
    after = dict(project.series.values_list("test__name", "verdict"))
    broken = {test for test, verdict in after.items() if verdict == "broken"}
    assert broken == {test for test, verdict in before.items() if verdict == "broken"}
    assert 65 <= len(broken) <= 80
