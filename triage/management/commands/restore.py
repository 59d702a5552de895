import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from triage.data.command import BackupCommand
from triage.data.restore import restore_backup
from triage.lib.errors import BadInput


class Command(BackupCommand):
    help = "Loads a backup into an empty database, SQLite or PostgreSQL. Example: restore triage.backup.gz"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="a file that `backup` wrote, or - for standard input")

    def handle(self, *args: Any, file: str, **options: Any) -> None:
        try:
            with sys.stdin.buffer if file == "-" else Path(file).open("rb") as source:
                count = restore_backup(source)
        except OSError as error:
            raise BadInput(f"{file} cannot be read: {error.strerror}.") from error
        self.stderr.write(f"Restored {count:,} rows.")
