"""Databases for tests. Migrating takes seconds, so it is done once, to a template that tests copy."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import uuid
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import psycopg

from tests.shared_data import CHECKOUT

CACHE = CHECKOUT / ".database_cache"


@contextmanager
def scratch_database(server_url, migrated=False):
    """The URL of a new database on a PostgreSQL server."""
    name = f"site_{uuid.uuid4().hex}"
    template = postgres_template(server_url) if migrated else "template1"
    with psycopg.connect(server_url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        try:
            yield _url_of(server_url, name)
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


def sqlite_template():
    """The path of a migrated file, which later runs reuse until a migration changes."""
    template = CACHE / f"{_template_name()}.sqlite3"
    with _one_process_at_a_time():
        if not template.exists():
            with _migrated_home(database_url="") as home:
                shutil.move(home / "triage.sqlite3", CACHE / "draft")
            (CACHE / "draft").rename(template)
    return template


def postgres_template(server_url):
    """The name of a migrated database, which stays on the server."""
    name = _template_name()
    with _one_process_at_a_time(), psycopg.connect(server_url, autocommit=True) as server:
        if not server.execute("SELECT FROM pg_database WHERE datname = %s", [name]).rowcount:
            with scratch_database(server_url) as draft, _migrated_home(draft):
                server.execute(f"CREATE DATABASE {name} TEMPLATE {urlsplit(draft).path[1:]}")
    return name


@cache
def _template_name():
    digest = hashlib.sha256(f"{version('django')} {version('django-axes')}".encode())
    for package in ("ingest", "triage"):
        for path in sorted((CHECKOUT / package).glob("**/migrations/*.py")):
            digest.update(path.name.encode() + path.read_bytes())
    digest.update((CHECKOUT / "triage/site/settings.py").read_bytes())  # it lists the apps
    return f"template_{digest.hexdigest()[:16]}"


@contextmanager
def _one_process_at_a_time():
    CACHE.mkdir(exist_ok=True)
    with (CACHE / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@contextmanager
def _migrated_home(database_url):
    with TemporaryDirectory() as home:
        command = [sys.executable, CHECKOUT / "manage.py", "migrate", "--skip-checks", "--verbosity=0"]
        env = os.environ | {"TRIAGE_HOME": home, "DATABASE_URL": database_url}
        subprocess.run(command, env=env | {"DJANGO_SETTINGS_MODULE": "triage.site.settings"}, check=True)
        yield Path(home)


def _url_of(server_url, name):
    return urlsplit(server_url)._replace(path=f"/{name}").geturl()
