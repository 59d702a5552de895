"""No other host is tried here: the guard is told that loopback is not local, and refuses our own port."""

import os
import socket
import subprocess
import sys

import pytest

from tests.browsing import is_on_this_machine
from tests.installation import Installation
from tests.offline import network_guard
from tests.shared_data import CHECKOUT

CATCH_A_REFUSAL = """
    network_guard.is_local = lambda host: False
    with contextlib.suppress(OSError):
        socket.create_connection({address})
"""


@pytest.fixture
def address():
    """Of a port of our own, which nothing may have reached by the end of the test."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_only_this_machine_is_local():
    local = ["127.0.0.1", "127.0.0.2", "::1", "localhost", b"localhost", "0.0.0.0", "", None]
    others = ["ci.invalid", "localhost.invalid", "127.0.0.1.invalid", "192.0.2.1", "2001:db8::1"]
    assert list(filter(network_guard.is_local, local + others)) == local


def test_only_this_machine_is_open_to_a_page():
    local = ["http://127.0.0.1:8000/", "http://[::1]/", "data:image/png;base64,", "blob:http://localhost/1"]
    others = ["https://ci.invalid/a.js", "http://127.0.0.1@ci.invalid/"]
    assert list(filter(is_on_this_machine, local + others)) == local


@pytest.mark.parametrize("call", ["connect", "connect_ex", "sendto", *network_guard.LOOK_UPS])
def test_each_call_is_refused_and_noted(call, address, refused_hosts, monkeypatch):
    monkeypatch.setattr(network_guard, "is_local", lambda host: False)
    arguments = {
        "connect": [address],
        "connect_ex": [address],
        "sendto": [b"", address],
        "getaddrinfo": address,
    }
    with socket.socket() as client, pytest.raises(PermissionError, match="only loopback"):
        getattr(socket if call in network_guard.LOOK_UPS else client, call)(*arguments.get(call, address[:1]))
    assert refused_hosts == ["127.0.0.1"]
    refused_hosts.clear()


def test_a_refusal_fails_a_test_that_catches_it(address, tmp_path):
    imports = "import contextlib, socket\nfrom tests.offline import network_guard\n"
    (tmp_path / "test_it.py").write_text(f"{imports}def test_it():{CATCH_A_REFUSAL.format(address=address)}")
    (tmp_path / "conftest.py").write_text("from tests.conftest import refused_hosts")
    command = [sys.executable, "-m", "pytest", "--ds", "tests.settings"]
    env = os.environ | {"PYTHONPATH": str(CHECKOUT)}
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 1
    assert "The test tried to reach ['127.0.0.1']" in done.stdout


def test_a_refusal_in_a_command_fails_its_test(address, tmp_path):
    code = f"import contextlib, socket, network_guard\nif True:{CATCH_A_REFUSAL.format(address=address)}"
    with (
        pytest.raises(AssertionError, match=r"tried to reach \['127.0.0.1'\]"),
        Installation(tmp_path) as site,
    ):
        site.run("shell", "--command", code)
