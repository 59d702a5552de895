"""Real programs for tests: found on the machine, started on loopback and stopped afterwards."""

import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest


def program(*names):
    """The path of the first of these that is installed. Skips the test if none is."""
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"{names[0]} is not installed")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def is_running(pid):
    """Not if it has ended and only waits for a parent to notice."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def children_of(process):
    listed = Path(f"/proc/{process.pid}/task").glob("*/children")
    return {int(pid) for path in listed for pid in path.read_text().split() if is_running(pid)}


def wait_for(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while True:
        began = time.monotonic()
        if value := condition():
            return value
        assert began < deadline, f"gave up waiting for {what}"
        # A costly condition, such as a command, is asked less often, to leave the processor to the work.
        time.sleep(min(0.05 + time.monotonic() - began, 2))


class Redis:
    """Saves nothing, so stopping and starting it loses every message."""

    def __init__(self, certificate=None):
        """With a PEM file that holds a certificate and its key, it speaks only TLS."""
        self.port = free_port()
        self._ports = ["--port", str(self.port)]
        if certificate:
            self._ports = ["--port", "0", "--tls-port", str(self.port), "--tls-auth-clients", "no"]
            self._ports += ["--tls-cert-file", certificate, "--tls-key-file", certificate]
        self.url = f"{'rediss' if certificate else 'redis'}://127.0.0.1:{self.port}/0"

    def start(self):
        command = [program("redis-server"), "--bind", "127.0.0.1", *self._ports, "--save", ""]
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_for(lambda: is_listening(self.port), "Redis")
        return self

    def stop(self):
        self._process.kill()
        self._process.wait()

    __enter__ = start

    def __exit__(self, *_):
        self.stop()
