"""The least that an import can cost: parse the file, number its runs and tests, and insert the bare rows.

The table has the two indexes that results have: one result a test and run, and a test's results by date.
"""

import csv
import sqlite3
import sys
from pathlib import Path

SCHEMA = """
PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA cache_size=-32000;
CREATE TABLE run (id INTEGER PRIMARY KEY, name);
CREATE TABLE test (id INTEGER PRIMARY KEY, suite, name);
CREATE TABLE result (run INTEGER, test INTEGER, night, status, duration REAL, message);
CREATE UNIQUE INDEX one_result_a_test ON result (run, test);
CREATE INDEX results_of_a_test ON result (test, night);
"""

if __name__ == "__main__":
    history, database_path = sys.argv[1:]
    database = sqlite3.connect(database_path)
    database.executescript(SCHEMA)
    runs, tests = {}, {}
    with Path(history).open(newline="") as file, database:
        rows = csv.reader(file)
        next(rows)
        numbered = (
            (runs.setdefault(run, len(runs)), tests.setdefault((suite, test), len(tests)), start[:10], *rest)
            for run, start, suite, test, *rest in rows
        )
        database.executemany("INSERT INTO result VALUES (?, ?, ?, ?, ?, ?)", numbered)
        database.executemany("INSERT INTO run VALUES (?, ?)", ((pk, name) for name, pk in runs.items()))
        database.executemany("INSERT INTO test VALUES (?, ?, ?)", ((pk, *name) for name, pk in tests.items()))
    database.close()
