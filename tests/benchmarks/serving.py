"""Pages a second against the first release, and pages and writes during a large import against idle."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urljoin

import requests

from tests.benchmarks.importing import empty_site
from tests.benchmarks.large_project import write_history
from tests.benchmarks.measuring import import_cost, report
from tests.installation import Installation
from tests.releases.released import RELEASES, unpack

READERS, WRITERS, SECONDS = 20, 8, 20
STORED_NIGHTS, IMPORTED_NIGHTS = 10, 40
PAGES = ["", "tests/", "trends/", "nights/", "capacity/", "tickets/"]
TARGETS_DURING_IMPORT = {"page": 3, "snooze": 10, "sign-in": 10}
TOKEN = "a" * 32  # any will do, if the cookie and the form agree
SIGN_IN = """
from django.contrib.auth.models import User
from django.test import Client
from triage.models import Signature
client = Client()
client.force_login(User.objects.create(username="admin", is_superuser=True))
User.objects.create_user("visitor", password="a long enough password")
print(client.cookies["sessionid"].value, Signature.objects.order_by("-failure_count")[0].pk)
"""


class Visitor:
    def __init__(self, site):
        import_cost(site, write_history(site.folder / "history.csv", range(STORED_NIGHTS)))
        session, self._signature = site.run("shell", "-v0", "-c", SIGN_IN).stdout.split()
        site.serve()
        self._url, self._cookies = f"{site.url}/p/large/", {"sessionid": session, "csrftoken": TOKEN}
        site.log.unlink()  # or the installation would print it

    def seconds_for(self, page, form=None, signed_in=True):
        started = time.perf_counter()
        answer = requests.request(
            "POST" if form else "GET",
            urljoin(self._url, page),
            data=form,
            cookies=self._cookies if signed_in else {"csrftoken": TOKEN},
            allow_redirects=False,
        )
        assert answer.status_code == (302 if form else 200), page
        return time.perf_counter() - started

    def read(self, goes_on, first=0):
        pages = islice(cycle(PAGES), first, None)
        return [self.seconds_for(next(pages)) for _ in iter(goes_on, False)]

    def snooze(self, goes_on):
        form = {"csrfmiddlewaretoken": TOKEN, "signature": self._signature, "days": 7}
        return [time.sleep(2) or self.seconds_for("inbox/snooze/", form) for _ in iter(goes_on, False)]

    def sign_in(self, goes_on):
        form = {"csrfmiddlewaretoken": TOKEN, "username": "visitor", "password": "a long enough password"}
        return [
            time.sleep(2) or self.seconds_for("/accounts/login/", form, signed_in=False)
            for _ in iter(goes_on, False)
        ]


def for_seconds(seconds):
    end = time.monotonic() + seconds
    return lambda: time.monotonic() < end


def pages_a_second(site):
    visitor = Visitor(site)
    with ThreadPoolExecutor(READERS) as pool:
        for seconds in (3, SECONDS):  # the first warms it up
            goes_on, started = for_seconds(seconds), time.monotonic()
            count = sum(map(len, pool.map(visitor.read, [goes_on] * READERS, range(READERS))))
    return count / (time.monotonic() - started)


def slowest(visitor, goes_on):
    """The seconds of the slowest page, snooze and sign-in."""
    with ThreadPoolExecutor(WRITERS) as pool:
        signing_in = pool.submit(visitor.sign_in, goes_on)
        snoozing = [pool.submit(visitor.snooze, goes_on) for _ in range(WRITERS - 1)]
        pages = visitor.read(goes_on)
    return max(pages), max(max(each.result()) for each in snoozing), max(signing_in.result())


def compare_with_the_release():
    with empty_site() as site:
        ours = pages_a_second(site)
    with TemporaryDirectory() as folder, Installation(Path(folder)) as site:
        code = unpack(RELEASES[0], Path(folder) / "code")
        site.command = [sys.executable, str(code / "manage.py")]
        site.env["PYTHONPATH"] = str(code)
        report(
            f"Pages a second for {READERS} readers / the first release",
            ours,
            pages_a_second(site),
            "",
            at_least=2,
        )


def compare_with_idle():
    with empty_site() as site:
        visitor, history = Visitor(site), write_history(site.folder / "other.csv", range(IMPORTED_NIGHTS))
        visitor.read(for_seconds(3))
        idle = slowest(visitor, for_seconds(SECONDS))
        command = [*site.command, "import_results", history, "--project", "other"]
        with subprocess.Popen(command, env=site.env, stderr=subprocess.DEVNULL) as importing:
            busy = slowest(visitor, lambda: importing.poll() is None)
    for (what, target), *seconds in zip(TARGETS_DURING_IMPORT.items(), busy, idle, strict=True):
        report(f"Slowest {what} during a large import / idle", *seconds, "s", at_most=target)


if __name__ == "__main__":
    compare_with_the_release()
    compare_with_idle()
