"""One night's results as plain arrays: the input of outages and verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from triage.classify.categories import Category

Ints = NDArray[np.integer]
Flags = NDArray[np.bool_]
Records = NDArray[np.void]


class NightFailure(NamedTuple):
    """How a result with a failed attempt failed."""

    result: int  # its place in the night's arrays
    signature: str
    category: Category = Category.UNKNOWN
    silent: bool = False  # it came with no message


@dataclass(frozen=True, slots=True)
class NightResults:
    """The arrays have one item a result. A series is a test in a variant, and its results are in run order.

    Ids only tell things apart: no answer depends on their values.
    """

    night: date
    series: Ints
    tests: Ints
    variants: Ints
    runs: Ints
    outcomes: Ints
    failures: Sequence[NightFailure]
    variants_with_runs: Sequence[int] = ()  # a build that fails to compile has a night and no results
