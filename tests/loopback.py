"""A loopback HTTP server, on which the stand-ins for CI servers and trackers are built."""

import json
import threading
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes

    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    """`body` is bytes, text, or a value to send as JSON."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    hang: float = 0  # seconds of silence before the answer
    cut_off: bool = False  # promise the whole body and send half
    drop: bool = False  # close the connection with no answer


class StandIn:
    """Subclasses implement `answer`. `fault` may be a function that returns another Reply, or None."""

    def __init__(self):
        self.requests = []
        self.fault = None
        self._closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def answer(self, request):
        raise NotImplementedError

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        stand_in = self.server.stand_in
        url = urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, sent)
        stand_in.requests.append(request)
        reply = (stand_in.fault and stand_in.fault(request)) or stand_in.answer(request)
        stand_in._closing.wait(reply.hang)
        if reply.drop:
            return
        body, kind = _encode(reply.body)
        try:
            self.send_response(reply.status)
            for name, value in {"Content-Type": kind, "Content-Length": len(body), **reply.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if reply.cut_off else body)
        except ConnectionError:
            pass  # the client gave up, as it should after a hang

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond

    def log_message(self, *_):
        pass


def _encode(body):
    if isinstance(body, bytes):
        return body, "application/octet-stream"
    if isinstance(body, str):
        return body.encode(), "text/plain; charset=utf-8"
    return json.dumps(body).encode(), "application/json"
