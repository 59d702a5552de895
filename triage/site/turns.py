"""Lets a web process draw only a few pages at once.

SQLite hands Python's interpreter to another thread at every row. With ten threads drawing pages, up to a
quarter of the processor's time goes on those switches.
"""

from collections.abc import Iterable
from threading import Semaphore
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

PAGES_AT_ONCE = 2
PATIENCE_SECONDS = 1.0  # then a page is drawn anyway, so slow pages hold no other up for longer


def in_turns(site: WSGIApplication, patience: float = PATIENCE_SECONDS) -> WSGIApplication:
    turns = Semaphore(PAGES_AT_ONCE)

    def application(request: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        # Forms and the API may wait for a writer, and health checks must not wait at all.
        is_page = request["REQUEST_METHOD"] == "GET" and request["PATH_INFO"].startswith("/p/")
        has_turn = is_page and turns.acquire(timeout=patience)
        try:
            return site(request, start)
        finally:
            if has_turn:
                turns.release()

    return application
