"""A check of 10,000 results against reading their file, at two lengths of history. It is CPU time."""

import json
import os
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tests.benchmarks.large_project import write_history, write_junit
from tests.benchmarks.measuring import import_cost, printed_by, report
from tests.installation import Installation

NIGHTS = (30, 150)
REPEATS = 7


def cpu_time(work):
    started = time.process_time()
    work()
    return 1000 * (time.process_time() - started)


def print_times():
    from ingest.checks.files import check_files
    from ingest.formats import read_paths
    from triage.models import Project
    from triage.record.messages import draft_message

    project, paths = Project.objects.get(), [Path(os.environ["REPORT"])]
    texts = {attempt.message for run in read_paths(paths) for attempt in run.attempts} - {""}
    steps = {
        "read": lambda: read_paths(paths),
        "classify": lambda: [draft_message(project, "", text) for text in texts],
        "check": lambda: check_files(project, paths, ""),
    }
    rounds = [[cpu_time(step) for step in steps.values()] for _ in range(REPEATS)]
    print(json.dumps(dict(zip(steps, map(median, zip(*rounds, strict=True)), strict=True))))


def main():
    lengths, measured = tuple(map(int, sys.argv[1:])) or NIGHTS, []
    for nights in lengths:
        with TemporaryDirectory() as name, Installation(folder := Path(name), migrated=True) as site:
            for start in reversed(range(0, nights, 100)):
                import_cost(site, write_history(folder / "part.csv", range(start, min(start + 100, nights))))
            site.env["REPORT"] = str(write_junit(folder / "report.xml", -1))
            measured.append(times := printed_by(site, "check_speed", "print_times"))
        report(f"Check / reading the file, {nights} nights", times["check"], times["read"], "ms", at_most=1.5)
        print(f"(classifying its messages is {times['classify']:.0f} ms of the check)")
    short, long = measured[0]["check"], measured[-1]["check"]
    report(f"Check, {lengths[-1]} nights / {lengths[0]} nights", long, short, "ms", at_most=1.5)


if __name__ == "__main__":
    main()
