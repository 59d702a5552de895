"""How long work tells its caller where it has got to."""

from collections.abc import Callable

# Called with the step's name, how much of it is done, and its size.
Progress = Callable[[str, int, int], None]


def no_progress(step: str, done: int, total: int) -> None:
    pass
