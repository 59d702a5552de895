"""The verdicts, in a module of their own so that the models can name them without loading NumPy."""

from enum import StrEnum


class Verdict(StrEnum):
    """The gravest first, as pages list them."""

    BROKEN = "broken"
    NEW = "new"
    FLAKY = "flaky"
    RECOVERED = "recovered"
    HEALTHY = "healthy"
    INACTIVE = "inactive"
