"""Whatever a release offered to scripts, browsers, workers and Python code, today's code offers too."""

import pytest

from tests.installation import Installation
from tests.releases.released import RELEASES, run_script, unpack
from tests.shared_data import CHECKOUT

# What the docs name outside any `__all__`, as `module:name` or a whole module.
DOCUMENTED = [
    "ingest.formats.logs",
    "ingest.formats.registry",
    *(
        f"ingest.formats.{module}:{name}"
        for module in ("history_csv", "junit")
        for name in ("recognises", "read")
    ),
    "ingest.servers.contract:Server",
    "triage.accounts",
    "triage.api",
    "triage.data",
    "triage.demo",
    "triage.derive:derive",
    "triage.inbox",
    "triage.models.figures",
    "triage.reported:ReportedAttempt",
    "triage.reported:ReportedRun",
    "triage.reported:ReportedRunFailure",
    "triage.reported:Status",
    "triage.reports",
    "triage.site.celery:app",
    "triage.site.cli:main",
    "triage.site.wsgi:application",
    "triage.stats.stretches",
    "triage.stats.verdicts",
    "triage.web.access:project_view",
]
# One of each kind, so that a description that has gone blind to a kind cannot pass.
SAMPLES = {
    "command import_results --started-at takes 1 values",
    "command rates --format accepts json",
    "route /p/{slug}/tickets/{int}/ named tickets:ticket",
    "API GET /api/v1/projects/{}/failures query since is string",
    "API GET /api/v1/projects/{}/rates answers 200.items[].low is number",
    "API POST /api/v1/projects/{}/runs takes multipart/form-data.file is array",
    "listing verdicts has column 5: since",
    "listing classify facts has key zone",
    "download of rates has column 1: suite",
    "task reports.send_mail takes mail_id as argument 1",
    "setting TRIAGE_PROXIES",
    "python triage.record:record takes run_id by name",
    "python triage.record:record().warnings",
    "python triage.findings:Finding.strikes",
    "python triage.models:Project.objects.named takes name as argument 2",
}


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.commit)
def test_todays_interface_includes_the_released_one(release, tmp_path):
    def describe(code, home, **given):
        site = Installation(tmp_path)
        site.env |= {"TRIAGE_HOME": str(tmp_path / home), "DATABASE_URL": ""}
        return run_script("describe_interface.py", code, site, given)

    released = describe(unpack(release, tmp_path / "code"), "old", names=DOCUMENTED, with_exported=True)
    today = describe(CHECKOUT, "new", names=released["names"], with_exported=False)

    offered = set(released["offers"])
    assert (SAMPLES | {f"python {name}" for name in released["names"]}) - offered == set()
    gone = sorted(offered - set(today["offers"]))
    newly_required = [
        f"{part} requires {name}"
        for part, names in today["requires"].items()
        for name in names
        if part in offered and name not in released["requires"].get(part, [])
    ]
    assert not gone + newly_required, "\n".join(["These break a released interface:", *gone, *newly_required])
