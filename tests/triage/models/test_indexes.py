import re

from triage.models import Failure


def test_leaving_outages_out_uses_no_index_of_outages(db):
    """Nearly every failure is in no outage, so that would read them all."""
    plan = Failure.objects.filter(outage=None, run__in=range(30)).explain()
    assert "triage_failure" in plan and not re.search(r"(?i)(index|using|on) \w*outage", plan)
