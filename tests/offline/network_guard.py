"""Refuses every connection and name look-up that would leave this machine.

pytest-socket does not fit: once it allows loopback it allows every look-up, and it reaches no other process.
"""

import ipaddress
import socket
from contextlib import contextmanager
from fnmatch import fnmatchcase
from functools import wraps

LOOK_UPS = ("getaddrinfo", "gethostbyname", "gethostbyname_ex", "gethostbyaddr")

_allowed = []  # patterns of host names, and the addresses that those were found to have
_refused_meanwhile = []


@contextmanager
def allowing(hosts):
    """Opens the way to a server that whoever runs the tests has named. Yields the hosts that it refuses."""
    _allowed[:] = [host.lower() for host in hosts]
    _refused_meanwhile.clear()
    try:
        yield _refused_meanwhile
    finally:
        _allowed.clear()


def is_allowed(host):
    return isinstance(host, str) and any(fnmatchcase(host.lower(), pattern) for pattern in _allowed)


def is_local(host):
    host = host.decode() if isinstance(host, bytes) else host
    if not host or host.lower() == "localhost":
        return True
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return False
    return address.is_loopback or address.is_unspecified  # servers listen on 0.0.0.0


def install(note_refusal):
    """The product survives network errors, so raising one is not enough: each is also noted."""

    def check(host):
        if not (is_local(host) or is_allowed(host)):
            _refused_meanwhile.append(host)
            note_refusal(host)
            raise PermissionError(f"Tests may use only loopback, not {host}")

    def guard_look_up(look_up):
        @wraps(look_up)
        def guarded(host, *arguments, **options):
            check(host)
            found = look_up(host, *arguments, **options)
            if look_up.__name__ == "getaddrinfo" and is_allowed(host):
                _allowed.extend({address[0] for *_, address in found} - set(_allowed))
            return found

        return guarded

    def guard_method(method):
        @wraps(method)
        def guarded(self, *arguments):
            if self.family in (socket.AF_INET, socket.AF_INET6):
                check(arguments[-1][0])
            return method(self, *arguments)

        return guarded

    for name in LOOK_UPS:
        setattr(socket, name, guard_look_up(getattr(socket, name)))
    for name in ("connect", "connect_ex", "sendto"):
        setattr(socket.socket, name, guard_method(getattr(socket.socket, name)))
    # Mail libraries ask for this machine's full name, which would be a look-up.
    socket.getfqdn = lambda name="": name or socket.gethostname()
