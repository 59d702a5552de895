"""Believes what a request says about its sender only if it comes from one of TRIAGE_PROXIES."""

from collections.abc import Callable
from ipaddress import IPv4Address, IPv6Address, ip_address

from django.conf import settings
from django.http import HttpRequest, HttpResponse

Handler = Callable[[HttpRequest], HttpResponse]


def trust_proxies(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        peer = _parsed(request.META.get("REMOTE_ADDR", ""))
        if peer and _is_proxy(peer):
            request.META["REMOTE_ADDR"] = str(_client(peer, request.headers.get("X-Forwarded-For", "")))
        else:
            request.META.pop(settings.TRIAGE_USER_HEADER, None)
        return get_response(request)

    return middleware


def _client(peer: IPv4Address | IPv6Address, forwarded_for: str) -> IPv4Address | IPv6Address:
    """Each proxy appends the address that called it, so anything further left may be made up."""
    for hop in map(_parsed, reversed(forwarded_for.split(","))):
        if hop is None or not _is_proxy(hop):
            return hop or peer
    return peer


def _is_proxy(address: IPv4Address | IPv6Address) -> bool:
    return any(address in network for network in settings.TRIAGE_PROXIES)


def _parsed(text: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(text.strip())
    except ValueError:
        return None
