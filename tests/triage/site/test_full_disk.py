"""Linux's /dev/full answers every write as a full disk does."""

import sqlite3
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.core.files.storage import FileSystemStorage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.utils import DatabaseErrorWrapper, OperationalError
from django.test import Client
from django.urls import reverse

from triage.models import Role, Token
from triage.site import storage


@pytest.fixture
def full_disk(monkeypatch):
    save = FileSystemStorage._save

    def save_until_full(*arguments):
        save(*arguments)
        Path("/dev/full").write_text("the rest")

    monkeypatch.setattr(FileSystemStorage, "_save", save_until_full)


def report():
    return SimpleUploadedFile("report.xml", b'<testsuite><testcase name="a"/></testsuite>')


def test_health_fails_when_little_room_is_left(client, db, monkeypatch):
    assert client.get("/health/storage/").json() == {"healthy": True, "storage": "ok"}
    monkeypatch.setattr(storage, "LEAST_FREE_BYTES", 2**62)
    answer = client.get("/health/")
    assert (answer.status_code, answer.json()["storage"]) == (503, "full")


def test_an_upload_names_the_cause_and_leaves_no_folder(project, member, full_disk, settings, tmp_path):
    settings.TRIAGE_HOME = tmp_path
    client = Client(raise_request_exception=False)
    client.force_login(member(Role.MAINTAINER))
    answer = client.post(reverse("upload", args=[project.slug]), {"results": report()})
    assert (answer.status_code, answer.text) == (507, storage.DISK_FULL)
    assert list(tmp_path.glob("*/*")) == []


def test_the_api_names_the_cause(project, full_disk):
    token = {"Authorization": f"Bearer {Token.objects.issue(project=project, name='ci')}"}
    client = Client(raise_request_exception=False, headers=token)
    answer = client.post("/api/v1/projects/provider/runs", {"file": report()})
    assert (answer.status_code, answer.json()) == (507, {"detail": storage.DISK_FULL})


def test_a_database_that_cannot_grow_counts_as_a_full_disk():
    database = sqlite3.connect(":memory:")
    database.execute("PRAGMA max_page_count = 1")
    with pytest.raises(OperationalError) as full, DatabaseErrorWrapper(SimpleNamespace(Database=sqlite3)):
        database.execute("CREATE TABLE results (name)")
    assert storage.means_disk_full(full.value)
    assert not storage.means_disk_full(OperationalError("database is locked"))
