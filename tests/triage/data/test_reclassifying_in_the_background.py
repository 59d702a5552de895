import csv

from tests.programs import wait_for
from tests.triage.teaching.overrides import CAPACITY, TIMEOUT

AS_AN_EARLIER_VERSION_LEFT_IT = """
from triage.derive import derive
from triage.models import *
from triage.teaching.corrections import correct

project = Project.objects.get()
timeout = Signature.objects.get(category="timeout")
for signature in Signature.objects.all():
    Message.objects.filter(signature_key=signature.key).update(
        signature_key=f"v0-{signature.pk}", rules_version="earlier", category="unknown", cause="none"
    )
    Signature.objects.filter(pk=signature.pk).update(key=f"v0-{signature.pk}")
correct(project, category="capacity", cause="placement", signature=timeout)
derive(project)
"""


def test_a_real_worker_regroups_after_an_upgrade_without_being_asked(site):
    with (site.folder / "history.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [
                ("run", "started_at", "suite", "test", "status", "duration", "message"),
                ("1", "2023-03-01T02:00:00Z", "emr", "TestGroup", "failed", 600, TIMEOUT),
                ("1", "2023-03-01T02:00:00Z", "tpu", "TestNode", "failed", 60, CAPACITY),
            ]
        )
    site.run("import_results", "history.csv", "--project", "provider")
    site.run("shell", "--command", AS_AN_EARLIER_VERSION_LEFT_IT)

    def labels():
        rows = site.rows("failures", "provider")
        return [(row["cause"], row["signature"].startswith("v0-")) for row in rows]

    assert labels() == [("placement", True), ("none", True)]
    site.start("worker")
    site.start("beat")
    wait_for(lambda: labels() == [("placement", False), ("stockout", False)], "the regrouping")
