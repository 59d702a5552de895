"""Feeds a real history to the product run by run, beside an independent reading of the same rows."""

import csv
import gzip
import io
from collections import Counter, defaultdict
from datetime import date, datetime, timedelta
from typing import NamedTuple

import time_machine

from ingest.formats import read_stream
from tests.histories import store
from tests.replay.record_so_far import RecordSoFar
from tests.shared_data import SHARED
from triage.figures.weeks import Week

# The longest first.
HISTORIES = ["canonical-pgbouncer-nightly", "alibaba-terraform-quickstarts", "azure-terraform-quickstarts"]
MOST_SHOWN = 60


class Step(NamedTuple):
    """One more run has been stored and counted."""

    record: RecordSoFar
    now: datetime
    week: Week | None  # if a weekly mail is due


def replay(project, name):
    record, last_mail = RecordSoFar(), date.min
    for rows in _runs_in(SHARED / "history" / name / "results.csv.gz"):
        record.add(rows)
        now = datetime.fromisoformat(rows[0]["started_at"]) + timedelta(minutes=1)
        with time_machine.travel(now):
            store(project, *read_stream(_as_csv(rows), name))
        mail_is_due = (record.night - last_mail).days >= 7
        last_mail = record.night if mail_is_due else last_mail
        yield Step(record, now, Week(record.night) if mail_is_due else None)


class Claims:
    """Collects them all, so that one replay shows everything that is untrue."""

    def __init__(self):
        self.made = Counter()
        self.untrue = defaultdict(list)

    def add(self, step, claims):
        """Each is its kind, whether it is true, and what it is about."""
        for kind, is_true, about in claims:
            self.made[kind] += 1
            if not is_true:
                self.untrue[kind].append(f"{step.record.night} {kind}: {about}")

    def assert_true(self, at_least):
        """A replay that never made one of the kinds in `at_least` has not checked it."""
        print(dict(self.made))
        lines = [line for each in self.untrue.values() for line in each[: MOST_SHOWN // len(self.untrue)]]
        assert not lines, "\n".join([str({kind: len(each) for kind, each in self.untrue.items()}), *lines])
        assert not (never := set(at_least) - set(self.made)), f"Never claimed: {never}"


def _runs_in(path):
    """Each run's rows, oldest first."""
    runs = defaultdict(list)
    with gzip.open(path, "rt", newline="") as file:
        for row in csv.DictReader(file):
            runs[row["run"]].append(row)
    return sorted(runs.values(), key=lambda rows: rows[0]["started_at"])


def _as_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return io.BytesIO(text.getvalue().encode())
