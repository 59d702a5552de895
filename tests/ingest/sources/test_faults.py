"""A backfill from flaky servers, while a worker is killed and the broker loses every message."""

import os
import random
import signal
import threading
from collections import Counter
from contextlib import ExitStack
from itertools import count

from tests.ingest.servers.stand_ins import STAND_INS, Case
from tests.loopback import Reply
from tests.programs import Redis, wait_for

NIGHTS = 12
TOKEN = "bot:s3cret-token"


def add_history(ci, ago, dice):
    """Returns how often each test ran and failed."""
    truth = Counter()
    for days in range(1, NIGHTS + 1):
        cases = [Case(f"Test{n}", dice.choice(["passed", "failed"]), f"Error {days}") for n in range(5)]
        ci.add_build(ago(days), cases)
        truth.update((ci.kind, case.name, "runs") for case in cases)
        truth.update((ci.kind, case.name, "failures") for case in cases if case.status == "failed")
    return truth


class Gremlin:
    """Spoils every third answer, in each way in turn."""

    def __init__(self, ci):
        self.ci, self.done, self.answers = ci, set(), count(1)

    def __call__(self, request):
        turn, spared = divmod(next(self.answers), 3)
        if spared:
            return None
        answer = self.ci.answer(request)
        faults = {
            "429": Reply("", 429, {"Retry-After": "1"}),
            "500": Reply("", 500),
            "hang": Reply(hang=30, drop=True),
            "cut off": Reply(answer.body, answer.status, answer.headers, cut_off=True),
            "sign-in": Reply("<html>Sign in</html>", headers={"Content-Type": "text/html"}),
        }
        name = list(faults)[turn % len(faults)]
        self.done.add(name)
        return faults[name]


def stored(site):
    counts = Counter()
    for row in site.rows("rates", "provider"):
        counts.update({(row["variant"], row["test"], figure): row[figure] for figure in ("runs", "failures")})
    return +counts


def test_no_result_is_lost_or_doubled(site, ago):
    with Redis() as redis, ExitStack() as stack:
        site.env |= {"REDIS_URL": redis.url, "TRIAGE_HTTP_TIMEOUT": "1", "CI_TOKEN": TOKEN}
        servers = [stack.enter_context(kind(token=TOKEN)) for kind in STAND_INS.values()]
        truth, dice = Counter(), random.Random(7)
        for ci in servers:
            truth += add_history(ci, ago, dice)
            flags = ["--project", "provider", "--variant", ci.kind, "--token-env", "CI_TOKEN"]
            site.run("add_source", ci.kind, ci.page_url, *flags)
        gremlins = [Gremlin(ci) for ci in servers]
        for ci, gremlin in zip(servers, gremlins, strict=True):
            ci.fault = gremlin

        mid_build = threading.Event()

        def hold_a_build(request):
            if "build:(id:3)" in request.query["locator"] and not mid_build.is_set():
                mid_build.set()
                return Reply(hang=30, drop=True)
            return gremlins[0](request)

        servers[0].fault = hold_a_build
        worker = site.start("worker")
        site.start("beat")
        assert mid_build.wait(120)
        os.killpg(worker.pid, signal.SIGKILL)

        asked = sum(len(ci.requests) for ci in servers)
        site.start("worker", "--concurrency", 4)
        wait_for(lambda: sum(len(ci.requests) for ci in servers) > asked + 10, "the second worker")
        redis.stop()
        redis.start()

        wait_for(lambda: stored(site).total() >= truth.total(), "the backfill", seconds=300)
        assert stored(site) == truth
        assert len(site.rows("failures", "provider")) == sum(
            n for key, n in truth.items() if key[2] == "failures"
        )
        assert [len(gremlin.done) for gremlin in gremlins] == [5] * len(servers)
        assert "s3cret" not in site.log.read_text()
