from ipaddress import ip_network

import pytest


@pytest.fixture
def behind_proxy(settings):
    """The test client calls from 127.0.0.1, so it is the proxy."""
    settings.TRIAGE_PROXIES = [ip_network("127.0.0.0/24")]
    settings.TRIAGE_USER_HEADER = "HTTP_X_FORWARDED_USER"
    settings.TRIAGE_EMAIL_HEADER = "HTTP_X_FORWARDED_EMAIL"
