"""Backups are made and restored by the real commands, in installations of their own."""

import gzip
import json
import stat
from io import BytesIO

import pytest
from django.db import connection, connections

from tests.histories import store_history
from tests.installation import Installation
from triage.data.backup import write_backup
from triage.models import Project, Role
from triage.teaching.corrections import correct
from triage.tickets.linking import link_ticket

NIGHT = "run,started_at,suite,test,status,message\nlater,2023-04-01,tpu,TestAccOther,failed,boom\n"


def tables(backup):
    return [json.loads(line) for line in gzip.decompress(backup).splitlines()]


def saved():
    write_backup(out := BytesIO())
    return out.getvalue()


@pytest.fixture
def backup(transactional_db, project, member, tmp_path):
    store_history(project, {"TestAccNode": "C.rD" * 10, "Test“ünï”\t\\N": ".s" * 20})
    signature, user = project.signatures.get(category="capacity"), member(Role.MAINTAINER)
    correct(project, category="service_error", cause="internal", signature=signature, user=user)
    link_ticket(project, "b/261834151", signature=signature, user=user)
    (tmp_path / "saved.gz").write_bytes(saved())
    return tmp_path / "saved.gz"


def test_data_moves_to_sqlite_and_on_to_postgresql_with_links_and_corrections(backup, site, postgres_url):
    site.env["DATABASE_URL"] = ""
    site.run("restore", backup)
    site.run("backup", "from-sqlite.gz")
    assert "TestAccNode" in site.run("search", "more capacity", "--project", "provider").stdout
    site.env["DATABASE_URL"] = postgres_url
    site.run("migrate")  # as a site that has been started but not used
    site.run("restore", "from-sqlite.gz")
    site.run("backup", "from-postgresql.gz")
    copy = site.folder / "from-postgresql.gz"
    assert tables(copy.read_bytes()) == tables(backup.read_bytes())
    assert stat.S_IMODE(copy.stat().st_mode) == 0o600

    (site.folder / "night.csv").write_text(NIGHT)
    site.run("import_results", "night.csv", "--project", "provider")  # needs ids after the restored ones
    site.run("rebuild")
    linked = [
        row["category"] for row in site.rows("failures", "provider") if row["tickets"] == ["b/261834151"]
    ]
    assert linked == ["service_error"] * 10


def test_a_damaged_backup_restores_nothing_and_a_used_database_is_refused(backup, site):
    whole = backup.read_bytes()
    lines = gzip.decompress(whole).splitlines(keepends=True)
    for damaged in (whole[:-200], gzip.compress(b"".join(lines[:-1]))):
        (site.folder / "damaged.gz").write_bytes(damaged)
        assert "CommandError" in site.run("restore", "damaged.gz", check=False).stderr

    site.run("restore", backup)
    assert "not empty" in site.run("restore", backup, check=False).stderr
    assert "exists already" in site.run("backup", backup, check=False).stderr
    assert backup.read_bytes() == whole


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"run,test\n", "not a whole file"),
        (gzip.compress(b"[]"), "not a file that `backup` wrote"),
        (
            gzip.compress(b'{"format": "flake-triage backup 1", "migrations": [["triage", "9999_next"]]}'),
            "later release",
        ),
    ],
    ids=["text", "other JSON", "later release"],
)
def test_a_file_that_cannot_be_restored_says_why(site, contents, cause):
    (site.folder / "file").write_bytes(contents)
    assert cause in site.run("restore", "file", check=False).stderr


def test_an_earlier_releases_backup_is_migrated_forward(site, tmp_path):
    (site.folder / "night.csv").write_text(NIGHT)
    site.run("import_results", "night.csv", "--project", "provider")
    site.run("migrate", "axes", "0005")  # its tables had other columns then
    site.run("backup", "early.gz")
    assert site.run("migrate", "--check", check=False).returncode == 1, "the backup must not migrate"

    (tmp_path / "later").mkdir()
    with Installation(tmp_path / "later") as later:
        later.run("restore", site.folder / "early.gz")
        later.run("migrate", "--check")
        assert later.rows("failures", "provider") == site.rows("failures", "provider") != []


def test_a_backup_neither_holds_up_a_writer_nor_sees_its_rows(backup):
    other = connections.create_connection("default")

    def write_meanwhile(execute, sql, *arguments):
        if 'FROM "auth_user"' in sql:
            other.cursor().execute("UPDATE triage_project SET name = 'renamed'")
        return execute(sql, *arguments)

    with connection.execute_wrapper(write_meanwhile):
        during = saved()
    other.close()
    assert Project.objects.get().name == "renamed"
    assert tables(during) == tables(backup.read_bytes())
