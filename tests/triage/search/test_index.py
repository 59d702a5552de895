"""The index stays true through everything that changes or drops a message."""

import json
from urllib.parse import urlsplit

import psycopg
from django.core.management.sql import emit_post_migrate_signal
from django.db import connection, models

from tests.triage.data.test_remasking import TOKEN, nothing_masked
from tests.triage.search.finding import SKU, found
from tests.triage.teaching.overrides import CAPACITY, failed, store_night
from triage.data.rebuild import rebuild
from triage.data.retention import drop_old_logs
from triage.derive import derive
from triage.models import Message, Project
from triage.models.text_index import INDEX, has_index, messages_holding
from triage.record.removal import remove_runs


def assert_index_is_true():
    assert has_index()
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:  # this raises if the index and the texts differ
            cursor.execute(f"INSERT INTO {INDEX} ({INDEX}, rank) VALUES ('integrity-check', 1)")


def test_a_secret_is_not_found_once_it_is_masked(project):
    with nothing_masked():
        store_night(
            project, 0, failed("TestNode", f"{CAPACITY}\ntoken {TOKEN}"), failed(f"Test[{TOKEN}]", SKU)
        )
    assert len(found(project, TOKEN[4:20])) == 2
    rebuild(project)
    assert found(project, TOKEN[4:20]) == found(project, TOKEN) == set()
    assert found(project, "more capacity") == {"TestNode"}
    assert_index_is_true()


def test_retention_run_removal_and_deleting_a_project(project):
    store_night(project, 0, failed("TestNode", "a quokka\n" + "a line of noise\n" * 500 + CAPACITY))
    store_night(project, 1, failed("TestVm", SKU))
    assert found(project, "quokka") == {"TestNode"}
    project.keep_logs_days = 30
    drop_old_logs(project)
    assert (found(project, "quokka"), found(project, "more capacity")) == (set(), {"TestNode"})
    assert found(project, "Standard_F2") == {"TestVm"}
    remove_runs(project.runs.filter(ci_id="run-1"))
    derive(project)
    assert found(project, "Standard_F2") == set()
    assert_index_is_true()

    Project.objects.filter(pk=project.pk).delete()
    assert messages_holding(project, ["capacity"]) == []
    assert_index_is_true()


def test_a_migration_that_remakes_the_table(transactional_db, project):
    store_night(project, 0, failed("TestVm", SKU))
    present, wider = Message._meta.get_field("cause"), models.CharField(max_length=99)
    wider.set_attributes_from_name("cause")
    with connection.schema_editor() as editor:
        editor.alter_field(Message, present, wider)
        editor.alter_field(Message, wider, present)
    assert has_index() == (connection.vendor == "postgresql")
    store_night(project, 1, failed("TestNode", CAPACITY))
    assert found(project, "capacity") == {"TestNode"}

    emit_post_migrate_signal(0, False, "default")
    assert_index_is_true()
    assert (found(project, "capacity"), found(project, "Standard_F2")) == ({"TestNode"}, {"TestVm"})


def test_on_postgresql_it_needs_no_superuser_and_works_without_the_extension(site, postgres_url):
    address = urlsplit(postgres_url)
    name = address.path[1:]
    site.env["DATABASE_URL"] = address._replace(
        netloc=f"{name}:plain@{address.hostname}:{address.port}"
    ).geturl()
    (site.folder / "night.csv").write_text(
        "run,started_at,suite,test,status,message\n1,2023-04-01,tpu,TestVm,failed,no Standard_F2s_v2 left\n"
    )
    with psycopg.connect(postgres_url, autocommit=True) as server:
        server.execute(f"CREATE ROLE {name} LOGIN PASSWORD 'plain'; GRANT ALL ON SCHEMA public TO {name}")
        site.run("import_results", "night.csv", "--project", "provider")
        for is_owner in (False, True):
            done = site.run("search", "standard_f2", "--project", "provider", "--format", "json")
            assert [row["tests"] for row in json.loads(done.stdout)] == [[{"suite": "tpu", "test": "TestVm"}]]
            assert ("Search has no index" not in done.stderr) == is_owner
            assert server.execute("SELECT to_regclass(%s) IS NOT NULL", [INDEX]).fetchone() == (is_owner,)
            server.execute(f"ALTER DATABASE {name} OWNER TO {name}")
