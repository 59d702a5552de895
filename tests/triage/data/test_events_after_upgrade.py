import pytest

from tests.installation import Installation
from tests.programs import wait_for

HISTORY = "run,started_at,suite,test,status,message\n" + "".join(
    f"{day},2023-04-{day:02},tpu,TestAccNode,{'failed,boom' if day > 10 else 'passed,'}\n"
    for day in range(1, 16)
)
# The first release kept no row for a command's import.
FORGET_UPLOADS = "from ingest.models import Upload; Upload.objects.all().delete()"
PRINT_EVENTS = """
from triage.models import Event
for event in Event.objects.order_by("known_on"):
    print(event.kind, event.began_on.day, event.known_on.day)
"""


def events_of(site):
    return site.run("shell", "--no-imports", "-c", PRINT_EVENTS).stdout.splitlines()


@pytest.fixture
def without_events(site):
    (site.folder / "history.csv").write_text(HISTORY)
    site.run("import_results", "history.csv", "--project", "provider")
    site.run("shell", "-c", FORGET_UPLOADS)
    site.run("migrate", "triage", "0001")
    return site


def test_a_backup_from_before_events_gets_them_once_the_site_runs(without_events, tmp_path):
    without_events.run("backup", "early.gz")
    (tmp_path / "later").mkdir()
    with Installation(tmp_path / "later") as later:
        later.run("restore", without_events.folder / "early.gz")
        later.serve()
        events = wait_for(lambda: events_of(later), "events")
    assert events == ["became_healthy 1 1", "began_to_fail 11 11", "broke 11 13"]
