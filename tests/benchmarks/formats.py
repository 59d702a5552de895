"""How reading large files compares with a bare pass over them, and how much memory it takes.

Run as `python -m tests.benchmarks.formats`. It writes up to 500 MB to the temporary folder.
"""

import csv
import json
import multiprocessing
import resource
import tempfile
import time
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from xml.parsers import expat

from ingest.formats import read_paths

MEGABYTE = 1024**2
DEBUG_LINE = "2025/03/04 01:00:00 [DEBUG] " + "waiting for the operation to finish " * 4 + "\n"
TESTS = 500


def go_text(megabytes):
    for number in range(TESTS):
        yield f"=== RUN   Test{number}\n" + DEBUG_LINE * (megabytes * MEGABYTE // TESTS // len(DEBUG_LINE))
        yield f"    a_test.go:9: quota\n--- {'PASS' if number % 10 else 'FAIL'}: Test{number} (9.00s)\n"
    yield "FAIL\texample.com/app\t9.0s\n"


def go_json(megabytes):
    def event(action, number, **more):
        return json.dumps({"Action": action, "Package": "app", "Test": f"Test{number}", **more}) + "\n"

    for number in range(TESTS):
        line = event("output", number, Output=DEBUG_LINE)
        yield event("run", number) + line * (megabytes * MEGABYTE // TESTS // len(line))
        yield event("pass" if number % 10 else "fail", number)


def one_cdata(megabytes):
    yield '<testsuite><testcase name="a"><failure><![CDATA['
    yield from [DEBUG_LINE * (MEGABYTE // len(DEBUG_LINE))] * megabytes
    yield "]]></failure></testcase></testsuite>"


def junit_cases(cases):
    yield "<testsuite>"
    yield from (f'<testcase classname="s{n % 50}" name="t{n}" time="1.5"/>\n' for n in range(cases))
    yield "</testsuite>"


def history(rows):
    yield "run,started_at,suite,test,status,duration,message\n"
    for row in range(rows):
        run, test = divmod(row, 4000)
        status, message = ("passed", "") if row % 20 else ("failed", f"Error: no capacity for node {row}")
        started_at = f"2025-01-{run % 28 + 1:02}T01:00:00Z"
        yield f"{run},{started_at},s{test % 50},Test{test},{status},{row % 9973 / 10},{message}\n"


def lines(file):
    deque(file, maxlen=0)


def json_lines(file):
    lines(map(json.loads, file))


def csv_rows(file):
    lines(csv.reader(file))


def xml(file):
    expat.ParserCreate().ParseFile(file.buffer)


CASES = {
    "go test text, 50 MB": (go_text(50), lines),
    "go test text, 500 MB": (go_text(500), lines),
    "go test -json, 500 MB": (go_json(500), json_lines),
    "JUnit, one 60 MB CDATA": (one_cdata(60), xml),
    "JUnit, 200,000 cases": (junit_cases(200_000), xml),
    "history CSV, 1,000,000 rows": (history(1_000_000), csv_rows),
}


def measure(path, bare_pass):
    started = time.process_time()
    read_paths([path])
    seconds = time.process_time() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    started = time.process_time()
    with path.open() as file:
        bare_pass(file)
    return seconds, seconds / (time.process_time() - started), peak


def main():
    for name, (pieces, bare_pass) in CASES.items():
        # A process of its own, so that each peak is its own.
        with (
            tempfile.TemporaryDirectory() as folder,
            ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
        ):
            path = Path(folder, "input")
            with path.open("w") as file:
                file.writelines(pieces)
            seconds, ratio, peak = pool.submit(measure, path, bare_pass).result()
        print(f"{name}: {seconds:.1f} s, {ratio:.1f} times a bare pass, peak {peak:.0f} MB")


if __name__ == "__main__":
    main()
