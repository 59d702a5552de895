"""The web server: gunicorn, with several processes of several threads."""

import socket
from collections.abc import Iterable, Sequence
from http import HTTPStatus
from tempfile import TemporaryFile
from typing import IO, Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.db import connection
from gunicorn.app.base import BaseApplication

from ingest.formats.limits import MAX_UPLOAD_BYTES, in_megabytes
from triage.site.storage import DISK_FULL, means_disk_full
from triage.site.turns import in_turns

OPTIONS = {
    "worker_class": "gthread",
    "graceful_timeout": 3,  # `serve` kills what has not stopped after five seconds
    "timeout": 120,  # for a process that no longer answers; a request may take longer
    "loglevel": "warning",
    "control_socket_disable": True,
    "http_parser": "fast",
    "limit_request_line": 0,  # 1 MB with that parser; a search may be a whole pasted error
    "limit_request_field_size": 2**16,  # sign-on proxies set large cookies
    "forwarded_allow_ips": "",  # `trust_proxies` decides, by TRIAGE_PROXIES
}
# On SQLite every writer waits for any long import, and readers need threads that are not waiting.
# On PostgreSQL each thread costs one of the server's connections.
THREADS = {"sqlite": 48, "postgresql": 8}
TOO_LARGE = f"A request may have at most {in_megabytes(MAX_UPLOAD_BYTES)}, so nothing was stored."
_PIECE = 2**16


def listen(host: str, port: int) -> list[socket.socket]:
    """A name such as `localhost` may stand for several addresses."""
    name = None if host == "*" else host.strip("[]")
    found = socket.getaddrinfo(name, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
    return [socket.create_server(address[:2], family=family) for family, *_, address in dict.fromkeys(found)]


class Server(BaseApplication):
    def __init__(self, site: WSGIApplication, sockets: Sequence[socket.socket], processes: int) -> None:
        self._site = in_turns(site) if connection.vendor == "sqlite" else site
        self._options = OPTIONS | {
            "bind": [f"fd://{each.detach()}" for each in sockets],
            "workers": processes,
            "threads": THREADS[connection.vendor],
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> WSGIApplication:
        return self._with_limited_body

    def _with_limited_body(self, request: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        if "HTTP_TRANSFER_ENCODING" not in request:
            return self._within_limit(request, start)
        # Django reads only as much as Content-Length says, and a body sent in chunks has none.
        try:
            with TemporaryFile() as body:
                length = _copy_up_to(MAX_UPLOAD_BYTES, request["wsgi.input"], body)
                return self._within_limit(
                    request | {"wsgi.input": body, "CONTENT_LENGTH": str(length)}, start
                )
        except OSError as error:
            if not means_disk_full(error):
                raise
            return _refuse(HTTPStatus.INSUFFICIENT_STORAGE, DISK_FULL, start)

    def _within_limit(self, request: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        if int(request.get("CONTENT_LENGTH") or 0) > MAX_UPLOAD_BYTES:
            return _refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, TOO_LARGE, start)
        return self._site(request, start)


def _copy_up_to(limit: int, source: Any, target: IO[bytes]) -> int:
    """Stops just past the limit, and returns how much was copied."""
    length = 0
    while length <= limit and (piece := source.read(_PIECE)):
        length += target.write(piece)
    target.seek(0)
    return length


def _refuse(status: HTTPStatus, reason: str, start: StartResponse) -> Iterable[bytes]:
    body = f"{reason}\n".encode()
    start(
        f"{status.value} {status.phrase}",
        [("Content-Type", "text/plain"), ("Content-Length", str(len(body)))],
    )
    return [body]
