"""A real Redis and a real mail server, with certificates from a private authority."""

import ssl

import pytest
import trustme
from aiosmtpd.smtp import AuthResult
from django.core.mail import send_mail

from tests.programs import Redis
from tests.triage.reports.mail_server import MailServer
from triage.site.environment import email_url

CONNECT = "from triage.site.celery import app; app.connection_for_write().ensure_connection(max_retries=0)"


@pytest.fixture
def authority(tmp_path):
    authority = trustme.CA()
    authority.file = str(tmp_path / "authority.pem")
    authority.cert_pem.write_to_path(authority.file)
    return authority


@pytest.fixture
def tls_redis(authority, tmp_path):
    def serving(name):
        authority.issue_cert(name).private_key_and_cert_chain_pem.write_to_path(tmp_path / "redis.pem")
        return Redis(tmp_path / "redis.pem")

    return serving


def refusal(site, **variables):
    site.env |= variables
    return site.run("shell", "-c", CONNECT, check=False).stderr


def test_redis_must_have_a_certificate_from_a_known_authority(site, tls_redis, authority):
    with tls_redis("127.0.0.1") as redis:
        assert "CERTIFICATE_VERIFY_FAILED" in refusal(site, REDIS_URL=redis.url)
        assert refusal(site, REDIS_URL=f"{redis.url}?ssl_ca_certs={authority.file}") == ""
        assert refusal(site, REDIS_URL=redis.url, SSL_CERT_FILE=authority.file) == ""


def test_a_certificate_for_another_name_is_refused_unless_the_url_turns_the_check_off(
    site, tls_redis, authority
):
    with tls_redis("redis.example.com") as redis:
        assert "mismatch" in refusal(site, REDIS_URL=redis.url, SSL_CERT_FILE=authority.file)
        assert "Error" not in refusal(site, REDIS_URL=f"{redis.url}?ssl_cert_reqs=none")


@pytest.mark.filterwarnings("ignore:Session.login_data")
@pytest.mark.parametrize(("scheme", "option"), [("smtps", "ssl_context"), ("smtp+tls", "tls_context")])
def test_mail_goes_over_tls_with_a_password(scheme, option, authority, settings, monkeypatch):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    passwords = []
    server = MailServer(
        authenticator=lambda *request: passwords.append(tuple(request[-1])) or AuthResult(success=True),
        auth_require_tls=option == "tls_context",  # aiosmtpd counts only STARTTLS
        **{option: context},
    )
    for name, value in email_url(f"{scheme}://triage:p%40ss@127.0.0.1:{server.port}").items():
        setattr(settings, name, value)
    server.start()
    try:
        with pytest.raises(ssl.SSLCertVerificationError):
            send_mail("Hello", "", None, ["team@example.com"])
        monkeypatch.setenv("SSL_CERT_FILE", authority.file)
        send_mail("Hello", "", None, ["team@example.com"])
    finally:
        server.stop()
    assert (server.recipients, passwords) == (["team@example.com"], [(b"triage", b"p@ss")])


def test_smtps_on_a_starttls_port_still_means_starttls():
    assert email_url("smtps://mail.example.com:587")["EMAIL_USE_TLS"]
    assert email_url("smtps://mail.example.com")["EMAIL_USE_SSL"]
