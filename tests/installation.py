"""A whole installation in a scratch folder, run as its users run it: by commands, in other processes."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

from tests.databases import scratch_database, sqlite_template
from tests.programs import Redis, free_port, wait_for
from tests.shared_data import CHECKOUT

NETWORK_GUARD = str(CHECKOUT / "tests/offline")


class Installation:
    """It is on PostgreSQL and Redis whenever the suite is. Add to `env` before running anything.

    It starts from nothing, or with `migrated` from a copy of an empty database that has its tables.
    """

    def __init__(self, folder, migrated=False):
        self._migrated = migrated
        self.folder = folder
        self.home = folder / "home"
        self.log = folder / "processes.log"
        self.command = [sys.executable, str(CHECKOUT / "manage.py")]
        self._refused_hosts = folder / "refused-hosts.txt"
        self.env = os.environ | {
            "PYTHONPATH": os.pathsep.join(filter(None, [NETWORK_GUARD, os.environ.get("PYTHONPATH")])),
            "TEST_REFUSED_HOSTS_FILE": str(self._refused_hosts),
            "TRIAGE_HOME": str(self.home),
            "DJANGO_SETTINGS_MODULE": "triage.site.settings",
        }
        self.env.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)
        self._cleanup = ExitStack()

    def __enter__(self):
        self.env |= {"DATABASE_URL": "", "REDIS_URL": ""}
        if server_url := os.environ.get("TEST_DATABASE_URL"):
            self.env["DATABASE_URL"] = self._cleanup.enter_context(
                scratch_database(server_url, self._migrated)
            )
        elif self._migrated:
            self.home.mkdir(mode=0o700)
            shutil.copy(sqlite_template(), self.home / "triage.sqlite3")
        return self

    def __exit__(self, *_):
        self._cleanup.close()
        if self.log.exists():
            print(self.log.read_text()[-6000:])  # pytest shows it if the test failed
        if self._refused_hosts.exists():
            raise AssertionError(f"A command tried to reach {self._refused_hosts.read_text().split()}")

    def run(self, *arguments, check=True, input=None):
        command = [*self.command, *map(str, arguments)]
        done = subprocess.run(
            command, env=self.env, input=input, capture_output=True, text=True, cwd=self.folder
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    def rows(self, listing, project):
        return json.loads(self.run(listing, "--project", project, "--format", "json").stdout)

    def start(self, *arguments):
        """Starts a long-running command, such as `worker`, in a process group of its own."""
        if os.environ.get("TEST_REDIS_URL") and not self.env["REDIS_URL"]:
            self.env["REDIS_URL"] = self._cleanup.enter_context(Redis()).url
        with self.log.open("a") as log:
            process = subprocess.Popen(
                [*self.command, *map(str, arguments)],
                env=self.env,
                cwd=self.folder,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._cleanup.callback(_stop, process)
        return process

    def serve(self):
        """Starts `serve` and sets `url`."""
        self.url = f"http://127.0.0.1:{free_port()}"
        process = self.start("serve", "--port", urlsplit(self.url).port)
        wait_for(lambda: f"is at {self.url}" in self.log.read_text() or process.poll() is not None, "serve")
        assert process.poll() is None
        return process

    @property
    def setup_link(self):
        return wait_for(lambda: re.search(rf"{self.url}/accounts/setup/\S+", self.log.read_text()), "a link")[
            0
        ]


def _stop(process):
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(15)
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
