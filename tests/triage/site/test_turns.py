from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import pytest

from tests.programs import wait_for
from triage.site.turns import PAGES_AT_ONCE, in_turns


def ask(application, path, method="GET"):
    return application({"REQUEST_METHOD": method, "PATH_INFO": path}, None)


@contextmanager
def every_turn_taken(patience):
    """Yields the application, a pool to call it from, and the event that ends the slow pages."""
    drawing, finish = [], Event()

    def site(request, start):
        if request["PATH_INFO"] == "/p/slow/":
            drawing.append(request)
            finish.wait()
        return [b"drawn"]

    application = in_turns(site, patience)
    with ThreadPoolExecutor(PAGES_AT_ONCE + 1) as pool:
        try:
            for _ in range(PAGES_AT_ONCE):
                pool.submit(ask, application, "/p/slow/")
            wait_for(lambda: len(drawing) == PAGES_AT_ONCE, "the slow pages")
            yield application, pool, finish
        finally:
            finish.set()


def test_a_page_waits_for_a_turn():
    with every_turn_taken(patience=600) as (application, pool, finish):
        page = pool.submit(ask, application, "/p/quick/")
        with pytest.raises(TimeoutError):
            page.result(0.1)
        finish.set()
        assert page.result(30) == [b"drawn"]


def test_slow_pages_hold_another_up_only_for_a_while():
    with every_turn_taken(patience=0.01) as (application, pool, _):
        assert pool.submit(ask, application, "/p/quick/").result(30) == [b"drawn"]


@pytest.mark.parametrize("asked", [("/health/",), ("/api/v1/projects/p/inbox",), ("/p/quick/", "POST")])
def test_health_the_api_and_forms_take_no_turn(asked):
    with every_turn_taken(patience=600) as (application, pool, _):
        assert pool.submit(ask, application, *asked).result(30) == [b"drawn"]
