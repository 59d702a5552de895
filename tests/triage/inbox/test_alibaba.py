"""A real history whose messages name only the stage that failed."""

from datetime import date

from tests.histories import store
from tests.shared_data import needs_shared
from tests.triage.derive.test_azure_outage import runs_between
from triage.inbox.overview import read_inbox


@needs_shared
def test_tests_that_broke_together_stand_out_and_a_better_week_is_not_worse(project):
    store(project, *runs_between("2026-01-01", "2026-08-08", "alibaba-terraform-quickstarts"))
    rows = read_inbox(project).to_decide
    together = {(row.cluster.suite, row.first_night): row.test_count for row in rows if row.cluster}
    assert together["OSS", date(2026, 8, 8)] == 4
    assert together["Global_Accelerator(GA)", date(2026, 8, 1)] == 12
    assert "worse" not in [row.placement.group for row in rows]
