import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from triage.data.backup import write_backup
from triage.data.command import BackupCommand
from triage.lib.errors import BadInput


class Command(BackupCommand):
    help = "Saves the whole database, while the site runs. Example: backup triage.backup.gz"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="a new file, or - for standard output")

    def handle(self, *args: Any, file: str, **options: Any) -> None:
        count = write_backup(sys.stdout.buffer) if file == "-" else _write_new_file(Path(file))
        self.stderr.write(f"Saved {count:,} rows.")


def _write_new_file(path: Path) -> int:
    """The file appears only once it is whole, and only its owner can read it."""
    if path.exists():
        raise BadInput(f"{path} exists already. Name a new file.")
    try:
        with NamedTemporaryFile(dir=path.parent, prefix=".backup-", delete=False) as draft:
            try:
                count = write_backup(draft)
                draft.flush()
                Path(draft.name).rename(path)
            finally:
                Path(draft.name).unlink(missing_ok=True)
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}.") from error
    return count
