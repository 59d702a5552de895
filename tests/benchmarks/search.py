"""A rare word at ten times the history, and what the index costs an import.

`python -m tests.benchmarks.search 20` takes 20 nights as the usual size. With TEST_DATABASE_URL it uses
PostgreSQL, and measures wall time, as the server does the work. On SQLite it measures CPU time.
"""

import csv
import json
import os
import sys
import time
from contextlib import ExitStack
from datetime import timedelta
from io import StringIO
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest import mock

from tests.benchmarks.large_project import LAST_NIGHT, USUAL_NIGHTS, write_history
from tests.benchmarks.measuring import import_cost, printed_by, report
from tests.installation import Installation
from tests.shared_data import SHARED

clock = time.perf_counter if os.environ.get("TEST_DATABASE_URL") else time.process_time
ROUNDS, REPEATS = 3, 7
RARE = 'Error: creating "tf-test-5be0c7d41a93": size Standard_F2s_v2 is under reconciliation in shard 4711'
QUERIES = {
    "a rare word": "Standard_F2",
    "a rare id": "5be0c7d41a93",  # each of its trigrams is in many other messages
    "a rare phrase": "is under reconciliation",
    "a pasted error": RARE.replace("4711", "9026"),
}
COMMON = "capacity"


def print_times():
    """Run inside an installation's shell."""
    from tests.benchmarks.pages import signed_in_client
    from triage.models import Project
    from triage.search.results import Search
    from triage.search.text import messages_with

    def milliseconds(work):
        started = clock()
        assert work()
        return 1000 * (clock() - started)

    client, project = signed_in_client(), Project.objects.named("large")
    work = {name: lambda text=text: len(Search(project, text).hits) == 1 for name, text in QUERIES.items()}
    work |= {
        "a rare word, the page": lambda: "<mark>" in client.get(project.url("search", q="Standard_F2")).text,
        "a rare word, the index alone": lambda: messages_with(project, [QUERIES["a rare word"]]),
        "a rare id, the index alone": lambda: messages_with(project, [QUERIES["a rare id"]]),
        "a common word (no target)": lambda: Search(project, COMMON).hits,
    }
    print(json.dumps({name: [milliseconds(each) for _ in range(REPEATS)] for name, each in work.items()}))


def print_import_time():
    """Run inside an installation's shell."""
    from django.core.management import call_command
    from django.db import connection

    from triage.models.text_index import INDEX

    if os.environ["INDEXED"] == "no":
        drop = "INDEX {}" if connection.vendor == "postgresql" else "TRIGGER {}_insert"
        connection.cursor().execute(f"DROP {drop.format(INDEX)}")
    started = clock()
    with mock.patch("triage.management.base.ensure_index"):
        call_command("import_results", os.environ["HISTORY"], project="large", stdout=StringIO())
    print(clock() - started)


def import_seconds(history, indexed):
    with TemporaryDirectory() as folder, Installation(Path(folder), migrated=True) as site:
        site.env |= {"HISTORY": str(history), "INDEXED": indexed}
        return printed_by(site, "search", "print_import_time")


def time_imports(name, history):
    pairs = [[import_seconds(history, indexed) for indexed in ("yes", "no")] for _ in range(ROUNDS)]
    report(
        f"Importing {name}, with / without the index", *map(min, zip(*pairs, strict=True)), "s", at_most=1.25
    )


def fill(site, folder, nights):
    for end in range(nights, 0, -USUAL_NIGHTS):
        import_cost(site, write_history(folder / "part.csv", range(max(0, end - USUAL_NIGHTS), end)))
    with (folder / "rare.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["run", "started_at", "suite", "test", "status", "message"])
        for ago in range(3):
            writer.writerow([ago, LAST_NIGHT - timedelta(ago), "odd", "TestOdd", "failed", RARE])
    import_cost(site, folder / "rare.csv")


def main(nights):
    with ExitStack() as stack:
        folder, *homes = (Path(stack.enter_context(TemporaryDirectory())) for _ in range(3))
        sites = [stack.enter_context(Installation(home, migrated=True)) for home in homes]
        for site, times in zip(sites, (1, 10), strict=True):
            fill(site, folder, times * nights)
        # In turns, so that a busy minute slows both alike.
        rounds = [[printed_by(site, "search", "print_times") for site in sites] for _ in range(ROUNDS)]
        print(f"Searching {10 * nights} / {nights} nights for:")
        for name in rounds[0][0]:
            small, large = (median(each for of in rounds for each in of[size][name]) for size in (0, 1))
            report(name, large, small, "ms", at_most=1.5)

        time_imports(f"{nights} nights", write_history(folder / "usual.csv", range(nights)))
        if SHARED.is_dir():
            time_imports("Azure", SHARED / "history/azure-terraform-quickstarts/results.csv.gz")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else USUAL_NIGHTS)
