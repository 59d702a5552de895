import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from triage.lib.progress import Progress

SECONDS_BETWEEN_LINES = 2


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Shows progress on standard error: bars on a terminal, and otherwise a line now and then."""
    if not sys.stderr.isatty():
        yield _lines()
        return
    # Only here, so that an import in CI starts sooner.
    from rich.console import Console
    from rich.progress import Progress as Bars
    from rich.progress import TaskID

    steps: dict[str, TaskID] = {}
    with Bars(console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:

        def show(step: str, done: int, total: int) -> None:
            if step not in steps:
                steps[step] = bars.add_task(step)
            bars.update(steps[step], completed=done, total=total)

        yield show


def _lines() -> Progress:
    last_shown = monotonic()

    def show(step: str, done: int, total: int) -> None:
        nonlocal last_shown
        if total and monotonic() - last_shown > SECONDS_BETWEEN_LINES:
            print(f"{step}: {done / total:.0%}", file=sys.stderr)
            last_shown = monotonic()

    return show
