"""The check of a real server, tried on stand-ins. The guard is told that loopback is not local."""

import os
import subprocess
import sys

import pytest

from ingest.servers import SERVERS
from tests.ingest.servers.named_server import hosts_of, named_server
from tests.ingest.servers.reading import add_recent_builds, scrape
from tests.ingest.servers.stand_ins import GitHubStandIn
from tests.offline import network_guard
from tests.shared_data import CHECKOUT
from triage.lib.remote import Remote, TemporaryError

TOKEN = "s3cret-of-the-stand-in"


@pytest.fixture
def ci(monkeypatch):
    with GitHubStandIn(token=TOKEN) as stand_in:
        add_recent_builds(stand_in)
        monkeypatch.setenv("TEST_SERVER_KIND", "github")
        monkeypatch.setenv("TEST_SERVER_URL", stand_in.page_url)
        monkeypatch.setenv("TEST_SERVER_TOKEN_ENV", "STAND_IN_TOKEN")
        monkeypatch.setenv("STAND_IN_TOKEN", TOKEN)
        monkeypatch.delenv("TEST_SERVER_OTHER_HOSTS", raising=False)
        monkeypatch.setattr(network_guard, "is_local", lambda host: False)
        yield stand_in


def test_the_documented_command_checks_the_named_server(ci):
    command = [
        sys.executable,
        "-m",
        "pytest",
        "tests/ingest/servers/test_contract_read_only.py",
        "-k",
        "named",
    ]
    env = {
        name: value for name, value in os.environ.items() if not name.startswith(("PYTEST_", "TEST_DATABASE"))
    }
    done = subprocess.run(command, cwd=CHECKOUT, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert {request.method for request in ci.requests} == {"GET"}


def test_the_named_host_is_open_by_name_and_only_meanwhile(ci, monkeypatch, refused_hosts):
    ci.url = ci.url.replace("127.0.0.1", "localhost")
    monkeypatch.setenv("TEST_SERVER_URL", ci.page_url)
    with named_server() as server:
        assert server.list_builds(ci.builds[0].started)
    assert refused_hosts == []
    with pytest.raises(TemporaryError):
        Remote(ci.url).get_json("/")
    assert refused_hosts.pop() == "localhost"


def test_a_download_from_another_host_needs_that_host_named(ci, monkeypatch, refused_hosts):
    ci.storage_url = ci.url.replace("127.0.0.1", "localhost")
    monkeypatch.setattr("tests.ingest.servers.named_server.PATIENCE", 0)
    monkeypatch.setattr("tests.ingest.servers.reading.SINCE", ci.builds[0].started)
    with pytest.raises(pytest.fail.Exception, match="TEST_SERVER_OTHER_HOSTS"), named_server() as server:
        scrape(server)
    assert refused_hosts.pop() == "localhost"
    monkeypatch.setenv("TEST_SERVER_OTHER_HOSTS", "local*")
    with named_server() as server:
        assert scrape(server)


def test_a_write_is_never_sent(ci):
    with pytest.raises(pytest.fail.Exception, match="only be read"), named_server():
        Remote(ci.url).send_json("POST", "/", {})
    assert ci.requests == []


@pytest.mark.parametrize(
    ("variable", "value", "advice"),
    [
        ("TEST_SERVER_KIND", "travis", "one of teamcity"),
        ("TEST_SERVER_URL", "", "a URL like"),
        ("TEST_SERVER_TOKEN_ENV", TOKEN, "must name a variable"),
    ],
)
def test_a_wrong_setting_says_what_to_fix(ci, monkeypatch, variable, value, advice):
    monkeypatch.setenv(variable, value)
    with pytest.raises(pytest.fail.Exception, match=advice) as caught, named_server():
        pass
    assert TOKEN not in str(caught.value)


def test_github_is_reached_at_its_apis_host(ci):
    assert hosts_of(SERVERS["github"]("https://acme.ghe.com/o/r")) == ["api.acme.ghe.com"]
