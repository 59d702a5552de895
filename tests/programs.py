"""Real programs for tests: found on the machine, started on loopback and stopped afterwards."""

import shutil
import socket
import subprocess
import time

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

    def __init__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_for(lambda: is_listening(self.port), "Redis")
        return self

    def stop(self):
        self._process.kill()
        self._process.wait()

    __enter__ = start

    def __exit__(self, *_):
        self.stop()
