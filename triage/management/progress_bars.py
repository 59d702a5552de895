from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from rich.console import Console
from rich.progress import Progress as Bars
from rich.progress import TaskID

from triage.progress import Progress

SECONDS_BETWEEN_LINES = 2


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Shows progress on standard error: bars on a terminal, and otherwise a line now and then."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield _lines(console)
        return
    steps: dict[str, TaskID] = {}
    with Bars(console=console, transient=True, redirect_stdout=False) as bars:

        def show(step: str, done: int, total: int) -> None:
            if step not in steps:
                steps[step] = bars.add_task(step)
            bars.update(steps[step], completed=done, total=total)

        yield show


def _lines(console: Console) -> Progress:
    last_shown = monotonic()

    def show(step: str, done: int, total: int) -> None:
        nonlocal last_shown
        if total and monotonic() - last_shown > SECONDS_BETWEEN_LINES:
            console.out(f"{step}: {done / total:.0%}", highlight=False)
            last_shown = monotonic()

    return show
