"""A PostgreSQL server for the tests that need one even when the suite runs on SQLite."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.databases import scratch_database
from tests.programs import free_port, program


@contextmanager
def throwaway_server():
    pg_ctl = program("pg_ctl", *map(str, Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")))
    owner = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        if owner:
            shutil.chown(folder, owner)

        def control(*arguments):
            command = [pg_ctl, "--silent", "--pgdata", f"{folder}/data", *arguments]
            subprocess.run(command, user=owner, cwd=folder, check=True)

        control("init", "-o", "--username=postgres --auth=trust --encoding=UTF8 --no-locale --no-sync")
        # Tests roll their rows back, so autovacuum would teach the planner that every table is empty.
        options = f"-h 127.0.0.1 -p {port} -k {folder} -F -c autovacuum=off"
        control("start", "--log", f"{folder}/log", "-o", options)
        try:
            yield f"postgres://postgres@127.0.0.1:{port}/postgres"
        finally:
            control("stop", "--mode", "immediate")


@pytest.fixture(scope="session")
def postgres_server():
    if url := os.environ.get("TEST_DATABASE_URL"):
        yield url
    else:
        with throwaway_server() as url:
            yield url


@pytest.fixture
def postgres_url(postgres_server):
    """A database with no tables."""
    with scratch_database(postgres_server) as url:
        yield url
