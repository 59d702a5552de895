import json
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from triage.classify import Category, classify
from triage.classify.scoring import Answer, score
from triage.lib.tables import write_rows

FIELDS = ("category", "cause", "signature", "evidence", "facts", "title", "rule")
SCORE_COLUMNS = ("category", "rows", "precision", "recall", "f1")


class Command(BaseCommand):
    help = (
        "Prints a JSON line that says why a test failed. Needs no database. "
        "Examples: classify failure.log, or classify labelled.jsonl --jsonl --score"
    )
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", nargs="?", default="-", metavar="FILE", help="(standard input)")
        parser.add_argument("--jsonl", action="store_true", help='read a {"text": …} a line, not one message')
        parser.add_argument(
            "--score",
            action="store_true",
            help='with --jsonl, print how well the answers match each row\'s "category" or one in its "also"',
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if options["score"] and not options["jsonl"]:
            raise CommandError("--score reads labelled rows, so it needs --jsonl too.")
        content = read(options["file"])
        if options["score"]:
            self.print_score([answer(number, row) for number, row in rows(content)])
            return
        texts = [row["text"] for _, row in rows(content)] if options["jsonl"] else [content]
        for result in map(classify, texts):
            self.stdout.write(json.dumps({field: getattr(result, field) for field in FIELDS}))

    def print_score(self, answers: list[Answer]) -> None:
        if not answers:
            raise CommandError("There are no rows to score.")
        result = score(answers)
        table = [
            {"category": category.value, **figures._asdict()}
            for category, figures in result.categories.items()
        ]
        write_rows(self.stdout, SCORE_COLUMNS, table, "table")
        self.stdout.write(f"\naccuracy {result.accuracy:.3f} on {result.rows} rows")


def read(name: str) -> str:
    try:
        content = sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    except OSError as error:
        raise CommandError(f"Cannot read {name}: {error.strerror}.") from error
    return content.decode("utf-8-sig", errors="replace")


def rows(content: str) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(content.split("\n"), start=1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except (ValueError, RecursionError) as error:
            reason = getattr(error, "msg", error)
            raise CommandError(f"Line {number} is not JSON: {reason}.") from error
        if not isinstance(row, dict) or not isinstance(row.get("text"), str):
            raise CommandError(
                f'Line {number} has no "text". Each line should be like {{"text": "Error: …"}}.'
            )
        yield number, row


def answer(number: int, row: dict[str, Any]) -> Answer:
    also = row.get("also") or []
    labels = [row.get("category"), *(also if isinstance(also, list) else [also])]
    try:
        label, *others = (Category(str(name).strip().lower().replace(" ", "_")) for name in labels)
    except ValueError as error:
        raise CommandError(
            f'Line {number}: "category" and "also" must be among {", ".join(Category)}.'
        ) from error
    return Answer(classify(row["text"]).category, label, tuple(others))
