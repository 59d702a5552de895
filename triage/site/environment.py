"""Reads settings from the environment. A bad one is named, but never quoted, as it may hold a password."""

import math
import os
import re
from collections.abc import Callable
from email.utils import parseaddr
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Any, TypeVar
from urllib.parse import SplitResult, parse_qsl, urlencode, urlsplit

from django.core.exceptions import ImproperlyConfigured
from environ import Env

Value = TypeVar("Value")
STARTTLS_PORTS = (25, 587, 2525, 2587)


def setting(name: str, parse: Callable[[str], Value], default: Any) -> Value:
    """An empty variable counts as unset."""
    text = os.environ.get(name, "").strip()
    try:
        return parse(text) if text else default
    except (ValueError, ImproperlyConfigured):
        raise ImproperlyConfigured(f"{name} must be {EXPECTED[parse]}.") from None


def site_url(text: str) -> str:
    url = _url(text, "http", "https")
    _require(url.hostname and not (url.path.strip("/") or url.query or url.fragment or url.username))
    return f"{url.scheme}://{url.netloc.lower()}"


def database_url(text: str) -> dict[str, Any]:
    _require(_url(text, "postgres", "postgresql", "sqlite").path.strip("/"))
    return Env.db_url_config(text)


def redis_url(text: str) -> str:
    _url(text, "redis", "rediss", "redis+socket")
    return text


def verified(redis: str) -> str:
    """Celery accepts any certificate unless the URL says otherwise. What the URL does say stands."""
    url = urlsplit(redis)
    if url.scheme != "rediss":
        return redis
    options = {"ssl_cert_reqs": "required"} | dict(parse_qsl(url.query))
    checks_name = options["ssl_cert_reqs"].lower() not in ("none", "cert_none")
    return url._replace(query=urlencode({"ssl_check_hostname": checks_name} | options)).geturl()


def email_url(text: str) -> dict[str, Any]:
    url = _url(text, *Env.EMAIL_SCHEMES)
    # `smtps` means TLS from the first byte, but django-environ takes it for STARTTLS.
    if url.scheme == "smtps" and url.port not in STARTTLS_PORTS:
        text = url._replace(scheme="smtp+ssl").geturl()
    return Env.email_url_config(text)


def sender(text: str) -> str:
    _require("@" in parseaddr(text)[1] and text.isprintable())
    return text


def host_names(text: str) -> list[str]:
    names = text.replace(",", " ").split()
    _require(all(re.fullmatch(r"\*|[\w.-]+|\[[\da-fA-F:.]+\]", name) for name in names))
    return names


def networks(text: str) -> list[IPv4Network | IPv6Network]:
    return [ip_network(each, strict=False) for each in text.replace(",", " ").split()]


def header(text: str) -> str:
    """The header's key in a request's META."""
    _require(re.fullmatch(r"[A-Za-z0-9-]+", text))
    return f"HTTP_{text.upper().replace('-', '_')}"


def seconds(text: str) -> float:
    _require(0 < float(text) < math.inf)
    return float(text)


def count(text: str) -> int:
    _require(int(text) > 0)
    return int(text)


def switch(text: str) -> bool:
    on, off = ("1", "true", "yes", "on"), ("0", "false", "no", "off")
    _require(text.lower() in on + off)
    return text.lower() in on


EXPECTED: dict[Callable[[str], Any], str] = {
    site_url: "an address with no path, such as https://triage.example.com",
    database_url: "like postgres://user:password@host:5432/database, with special characters %-encoded",
    redis_url: "like redis://host:6379/0",
    email_url: "like smtp+tls://user:password@host:587, with special characters %-encoded",
    sender: "an e-mail address, such as “Flake Triage <triage@example.com>”",
    host_names: "host names with no scheme or port, such as “triage.example.com,10.0.0.5”",
    networks: "IP addresses or networks, such as “127.0.0.1,10.0.0.0/24”",
    header: "a header's name, such as X-Forwarded-User",
    seconds: "a positive number of seconds",
    count: "a whole number above 0",
    switch: "1 or 0",
}


def _url(text: str, *schemes: str) -> SplitResult:
    url = urlsplit(text)
    _require(url.scheme in schemes and "://" in text and url.port != 0)  # reading the port checks it
    return url


def _require(condition: object) -> None:
    if not condition:
        raise ValueError
