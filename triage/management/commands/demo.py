from typing import Any

from triage.demo.loading import load_demo
from triage.management.base import DatabaseCommand
from triage.management.progress_bars import progress_bars


class Command(DatabaseCommand):
    help = "Loads a project named demo, with over a year of made-up results. Example: demo"

    def handle(self, *args: Any, **options: Any) -> None:
        with progress_bars() as progress:
            project, is_new = load_demo(progress)
        if is_new:
            self.stderr.write(f"Loaded made-up results into the project “{project}”.")
        else:
            self.stderr.write(f"The project “{project}” is already there. Delete it to load it afresh.")
