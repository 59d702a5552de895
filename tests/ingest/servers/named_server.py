"""The real server that the environment names, if any, and a way to it that can only read."""

import os
from contextlib import contextmanager
from unittest import mock
from urllib.parse import urlsplit

import pytest
import requests

from ingest.servers import SERVERS, Selection
from tests.offline import network_guard
from triage.lib.github import api_url
from triage.lib.remote import RemoteError

PATIENCE = 30


def is_named():
    return bool(os.environ.get("TEST_SERVER_URL") or os.environ.get("TEST_SERVER_KIND"))


def hosts_of(server):
    own = api_url(server.base_url) if server.kind == "github" else server.base_url
    return [urlsplit(own).hostname, *os.environ.get("TEST_SERVER_OTHER_HOSTS", "").replace(",", " ").split()]


@contextmanager
def named_server():
    refused = []
    try:
        server = _connect()
        with network_guard.allowing(hosts_of(server)) as refused, _only_reading():
            yield server
        return
    except RemoteError as error:
        problem = (
            f"To let it reach {refused[0]}, add that to TEST_SERVER_OTHER_HOSTS." if refused else str(error)
        )
    pytest.fail(problem, pytrace=False)  # a traceback would show the token among the arguments


def _connect():
    kind, variable = os.environ.get("TEST_SERVER_KIND", "").lower(), os.environ.get("TEST_SERVER_TOKEN_ENV")
    if kind not in SERVERS:
        pytest.fail(f"Set TEST_SERVER_KIND to one of {', '.join(SERVERS)}.", pytrace=False)
    if variable and not os.environ.get(variable):
        pytest.fail("TEST_SERVER_TOKEN_ENV must name a variable that holds the token.", pytrace=False)
    token = os.environ[variable] if variable else ""
    return SERVERS[kind](os.environ.get("TEST_SERVER_URL", ""), token, Selection(), PATIENCE)


def _only_reading():
    send = requests.Session.send

    def checked(session, request, **options):
        if request.method != "GET":
            pytest.fail(f"The named server may only be read, and this was a {request.method}.", pytrace=False)
        return send(session, request, **options)

    return mock.patch.object(requests.Session, "send", checked)
