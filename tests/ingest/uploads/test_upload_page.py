from datetime import timedelta

import time_machine
from django.test import Client
from django.utils import timezone
from playwright.sync_api import expect

from ingest.models import Upload
from ingest.uploads.processing import process_upload
from ingest.uploads.views import SMALL_UPLOAD_BYTES
from tests.browsing import set_up_first_admin
from tests.ingest.uploads.samples import REPORT, cut_off_report, report
from triage.models import Project, Role, Token
from triage.models.jobs import claim

LARGE_REPORT = REPORT + b" " * SMALL_UPLOAD_BYTES


def test_a_small_upload_is_imported_at_once_and_its_files_go(client, project, member):
    client.force_login(member(Role.MAINTAINER))
    page = client.post("/p/provider/upload/", {"results": [report()], "variant": "Beta"}, follow=True)
    assert "Stored 2 results from 1 run" in page.text
    assert project.runs.get().variant.name == "Beta"
    assert not Upload.objects.get().folder.exists()


def test_an_unreadable_file_is_named_as_it_was_sent_and_creates_no_project(admin_client):
    page = admin_client.post(
        "/upload/", {"project_name": "new", "results": [report(), cut_off_report()]}, follow=True
    )
    assert "Nothing was stored" in page.text
    assert Upload.objects.get().error.startswith("cut.xml")
    assert not Project.objects.exists()


def test_a_warning_names_a_file_as_it_was_sent(admin_client, project):
    files = [report(), report("idle.xml", b"<testsuite/>")]
    admin_client.post("/p/provider/upload/", {"results": files})
    for file in files:
        file.seek(0)
    token = Token.objects.issue(project=project, name="ci")
    answer = Client().post(
        "/api/v1/projects/provider/runs", {"file": files}, headers={"Authorization": f"Bearer {token}"}
    )
    expected = ["idle.xml: it is JUnit XML with no results"]
    assert [upload.warnings for upload in Upload.objects.all()] == [expected, expected]
    assert answer.json()["warnings"] == expected


def test_no_file_is_a_form_error(admin_client):
    assert "This field is required" in admin_client.post("/upload/", {"project_name": "new"}).text


def test_an_upload_whose_worker_died_is_taken_up_again(admin_client, settings):
    page = admin_client.post(
        "/upload/", {"project_name": "new", "results": [report(contents=LARGE_REPORT)]}, follow=True
    )
    assert "Waiting for a worker" in page.text
    upload = claim(Upload.objects.all(), Upload.objects.get().pk).row
    process_upload(upload.pk)
    assert not Project.objects.exists()
    with time_machine.travel(timezone.now() + settings.LEASE + timedelta(seconds=1)):
        process_upload(upload.pk)
    assert Project.objects.get().runs.count() == 1


def test_a_worker_imports_a_large_upload_while_the_page_waits(site, page, tmp_path):
    (tmp_path / "report.xml").write_bytes(LARGE_REPORT)
    site.serve()
    set_up_first_admin(page, site)
    page.get_by_role("link", name="Upload results").click()
    page.get_by_label("Project", exact=True).fill("provider")
    page.get_by_label("Files").set_input_files(tmp_path / "report.xml")
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_text("Stored 2 results")).to_be_visible(timeout=120_000)
