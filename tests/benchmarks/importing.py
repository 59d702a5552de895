"""An import's time against the floor, and its memory with long messages."""

import csv
import sys
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from tests.benchmarks.large_project import LAST_NIGHT, night_results, write_history
from tests.benchmarks.measuring import cost_of, import_cost, median_cost, report
from tests.installation import Installation

NIGHTS, ROUNDS = 50, 3
SHORTEST, LONGEST = 5_000, 60_000


@contextmanager
def empty_site():
    with TemporaryDirectory() as folder, Installation(Path(folder), migrated=True) as site:
        yield site


def write_long_messages(path, nights):
    """Each failure comes after a log of its own."""
    with path.open("w", newline="") as file:
        writer, dice = csv.writer(file), Random(1)
        writer.writerow(["run", "started_at", "suite", "test", "status", "duration", "message"])
        for ago in reversed(range(nights)):
            night = LAST_NIGHT - timedelta(days=ago)
            for *row, message in night_results(ago):
                lines = range(dice.randint(SHORTEST, LONGEST) // 70 if message else 0)
                log = "".join(
                    f"module.main.thing_{dice.getrandbits(48):012x}: Still creating... [{n:05}s elapsed]\n"
                    for n in lines
                )
                writer.writerow([f"{row[0]}-{night}", f"{night}T02:00:00Z", *row, log + message])
    return path


def time_against_the_floor(folder):
    history, pairs = write_history(folder / "history.csv", range(NIGHTS)), []
    for _ in range(ROUNDS):
        with empty_site() as site:
            floor = [
                sys.executable,
                "-m",
                "tests.benchmarks.import_floor",
                history,
                site.folder / "floor.sqlite3",
            ]
            pairs.append([import_cost(site, history), cost_of(floor)])
    ours, floor = map(median_cost, zip(*pairs, strict=True))
    report("Importing 500,000 results / the floor", ours.seconds, floor.seconds, "s", at_most=3)


def measure_memory(folder):
    peaks = []
    for nights in (20, 2):
        with empty_site() as site:
            peaks.append(import_cost(site, write_long_messages(folder / "long.csv", nights)).megabytes)
    report("Memory with long messages, 20 nights / 2", *peaks, "MB", at_most=1.5)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        time_against_the_floor(Path(scratch))
        measure_memory(Path(scratch))
