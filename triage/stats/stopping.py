"""Whether a way of failing has stopped. Every page that says so asks here.

`struck` has a flag for each night on which it could have struck, oldest first.
"""

from collections.abc import Sequence
from itertools import dropwhile

FEWEST_QUIET_NIGHTS, ENOUGH_QUIET_NIGHTS = 3, 7
CHANCE_TO_STOP = 0.05
HABIT_NIGHTS = 28


def has_stopped(struck: Sequence[bool]) -> bool:
    quiet = quiet_at_end(struck)
    if quiet < FEWEST_QUIET_NIGHTS:
        return False
    return quiet >= ENOUGH_QUIET_NIGHTS or sum(struck) < 2 or chance_of_quiet(struck) < CHANCE_TO_STOP


def quiet_at_end(struck: Sequence[bool]) -> int:
    return next((quiet for quiet, failed in enumerate(reversed(struck)) if failed), len(struck))


def chance_of_quiet(struck: Sequence[bool]) -> float:
    """Of the quiet nights at the end, had it gone on as before. That rate is unsure too (Beta-binomial)."""
    quiet = quiet_at_end(struck)
    habit = list(dropwhile(lambda failed: not failed, struck[: len(struck) - quiet][-HABIT_NIGHTS:]))
    # The first and last are failures by construction, and so are no evidence.
    between = habit[1:-1]
    chance = 1.0
    for night in range(min(quiet, HABIT_NIGHTS)):
        chance *= (between.count(False) + 1 + night) / (len(between) + 2 + night)
    return chance
