import os
import signal
from uuid import uuid4

from tests.programs import wait_for

FAILURES = 1500  # enough to keep a worker classifying while the test looks
SHORT_LEASE = """
from triage.site.settings import *

LEASE = timedelta(seconds=1)
"""
QUEUE_UPLOAD = """
from django.contrib.auth.models import User
from ingest.models import Upload

Upload.objects.create(key="{key}", user=User.objects.create(username="ada"), project_name="provider")
"""
SHOW_UPLOAD = """
from ingest.models import Upload

upload = Upload.objects.get()
print(f"attempts={upload.attempts} error={upload.error!r}")
"""


def test_an_upload_whose_worker_is_killed_resumes_after_a_restart(site):
    (site.folder / "short_lease.py").write_text(SHORT_LEASE)
    path = os.pathsep.join(filter(None, [str(site.folder), site.env.get("PYTHONPATH")]))
    site.env |= {"DJANGO_SETTINGS_MODULE": "short_lease", "PYTHONPATH": path}
    folder = site.home / "uploads" / str(uuid4())
    folder.mkdir(parents=True)
    cases = "".join(
        f'<testcase name="Test{n}"><failure>Error: node {n} is not ready</failure></testcase>'
        for n in range(FAILURES)
    )
    (folder / "report.xml").write_text(f'<testsuite name="tpu" timestamp="2023-03-01">{cases}</testsuite>')

    site.run("shell", "--command", QUEUE_UPLOAD.format(key=folder.name))
    site.start("beat")
    worker = site.start("worker", "--concurrency", 1)
    wait_for(folder.with_suffix(".progress").exists, "the import to begin")
    os.killpg(worker.pid, signal.SIGKILL)
    worker.wait()
    assert folder.exists()

    site.start("worker", "--concurrency", 1)
    wait_for(lambda: not folder.exists(), "the import to resume and end")
    assert "attempts=2 error=''" in site.run("shell", "--command", SHOW_UPLOAD).stdout
    assert len(site.rows("failures", "provider")) == FAILURES
