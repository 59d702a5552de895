"""The real messages in the reference data."""

import csv
import gzip
import json

from tests.shared_data import SHARED


def labelled_rows(name="labelled.jsonl"):
    lines = (SHARED / "failures" / name).read_text(encoding="utf-8").split("\n")
    return [json.loads(line) for line in lines if line]


def azure_messages():
    path = SHARED / "history" / "azure-terraform-quickstarts" / "results.csv.gz"
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        return [
            row["message"] for row in csv.DictReader(file) if row["status"] == "failed" and row["message"]
        ]
