import json
import os
import subprocess
import time
from math import inf
from statistics import median
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cost_of(command, **options):
    """The wall time and peak memory of a command, from its start to its exit."""
    started = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(list(map(str, command)), **quiet, **options) as process:
        complaints = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, complaints.decode()
    return Cost(time.perf_counter() - started, usage.ru_maxrss / 1024)


def import_cost(site, path):
    return cost_of([*site.command, "import_results", path, "--project", "large"], env=site.env)


def printed_by(site, module, function):
    """The JSON that a benchmark's function prints when it is run inside an installation."""
    code = f"from tests.benchmarks.{module} import {function}; {function}()"
    return json.loads(site.run("shell", "-v0", "-c", code).stdout)


def median_cost(costs):
    return Cost(*map(median, zip(*costs, strict=True)))


def report(what, ours, theirs, unit, *, at_most=inf, at_least=0):
    ratio = ours / theirs
    verdict = "met" if at_least <= ratio <= at_most else "MISSED"
    target = f"at least {at_least:.2f}" if at_least else f"at most {at_most:.2f}"
    figures = f"{ours:7.2f} / {theirs:7.2f} {unit:2} = {ratio:5.2f}"
    print(f"{what:52} {figures}  ({target}: {verdict})", flush=True)
