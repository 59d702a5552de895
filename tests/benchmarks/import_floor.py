"""The least that an import can cost: parse the file, and insert its bare rows into an indexed table.

The table has the two indexes that results have: one result a test and run, and a test's results by date.
"""

import csv
import sqlite3
import sys
from pathlib import Path

SCHEMA = """
PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA cache_size=-32000;
CREATE TABLE result (run, started_at, suite, test, status, duration REAL, message);
CREATE UNIQUE INDEX one_result_a_test ON result (run, suite, test);
CREATE INDEX results_of_a_test ON result (suite, test, started_at);
"""

if __name__ == "__main__":
    history, database_path = sys.argv[1:]
    database = sqlite3.connect(database_path)
    database.executescript(SCHEMA)
    with Path(history).open(newline="") as file, database:
        rows = csv.reader(file)
        next(rows)
        database.executemany("INSERT INTO result VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
    database.close()
