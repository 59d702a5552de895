import re

import pytest
import requests

from tests.programs import free_port, is_listening, wait_for
from tests.shared_data import CHECKOUT

READS_A_SETTING = re.compile(r"""(?:setting\(\s*|environ\.get\(|environ\[|getenv\()"([A-Z_]+)\"""")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TRIAGE_URL", "triage.example.com"),
        ("TRIAGE_URL", "https://example.com/triage"),
        ("DATABASE_URL", "postgres://triage:hunter2#@db:port/triage"),
        ("DATABASE_URL", "mysql://triage:hunter2@db/triage"),
        ("REDIS_URL", "redis:6379"),
        ("EMAIL_URL", "mail.example.com"),
        ("EMAIL_FROM", "Flake Triage"),
        ("ALLOWED_HOSTS", "https://triage.example.com"),
        ("TRIAGE_PROXIES", "proxy.example.com"),
        ("TRIAGE_USER_HEADER", "X-Forwarded-User"),
        ("TRIAGE_HTTP_TIMEOUT", "nan"),
        ("WEB_CONCURRENCY", "0"),
        ("TRIAGE_DEBUG", "perhaps"),
    ],
)
def test_a_bad_setting_names_itself_and_keeps_its_password(site, name, value):
    site.env[name] = value
    done = site.run("health", "worker", check=False)
    assert done.returncode == 1
    assert done.stderr.startswith(f"Bad setting: {name} ")
    assert "hunter2" not in done.stderr


def test_every_setting_is_documented():
    sources = [path for package in ("ingest", "triage") for path in (CHECKOUT / package).rglob("*.py")]
    names = {name for path in sources for name in READS_A_SETTING.findall(path.read_text())}
    documented = set(re.findall(r"^\| `([A-Z_]+)`", (CHECKOUT / "docs/settings.md").read_text(), re.M))
    assert names == documented


def test_an_https_address_makes_the_deployment_check_clean(site):
    site.env["TRIAGE_URL"] = "https://triage.example.com"
    assert "no issues (0 silenced)" in site.run("check", "--deploy", "--fail-level", "WARNING").stdout


def visitor_of(site, *command):
    port = free_port()
    site.start(*command, "--port", port)
    wait_for(lambda: is_listening(port), "the web server")
    return lambda path, headers: requests.get(
        f"http://127.0.0.1:{port}{path}", headers=headers, allow_redirects=False, timeout=60
    )


def test_the_real_server_takes_a_proxys_word_for_https_and_the_user(site):
    site.env |= {
        "TRIAGE_URL": "https://triage.example.com",
        "TRIAGE_PROXIES": "127.0.0.1",
        "TRIAGE_USER_HEADER": "X-Forwarded-User",
    }
    get = visitor_of(site, "web")
    proxied = {"Host": "triage.example.com", "X-Forwarded-Proto": "https"}
    assert get("/", {}).headers["Location"] == "https://triage.example.com/"
    assert get("/health/database/", {}).status_code == 200
    assert get("/", proxied | {"X_Forwarded_User": "smuggled"}).status_code == 302

    page = get("/", proxied | {"X-Forwarded-User": "maintainer"})
    assert page.status_code == 200
    assert all(cookie.secure for cookie in page.cookies)
    assert "Strict-Transport-Security" in page.headers
    assert "ALLOWED_HOSTS" in get("/", proxied | {"Host": "other.example.com"}).text


def test_serving_on_every_address_works_under_any_name_and_says_what_to_set(site):
    get = visitor_of(site, "serve", "--host", "0.0.0.0")
    assert get("/accounts/login/", {"Host": "workstation.example.com"}).status_code == 200
    assert "Set TRIAGE_URL" in site.log.read_text()
