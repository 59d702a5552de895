"""Why a file is refused."""


class UnreadableFile(Exception):
    """A file that cannot be imported. The message has its name and the cause."""


class NoResults(UnreadableFile):
    """Content that is in no known format, or that holds no results."""


class EmptyReport(NoResults):
    """A report in a known format with no test in it, as a shard with nothing to run writes."""


class UnsupportedReport(NoResults):
    """Results in a format that has no reader."""

    def __init__(self, reason: str, shows_failures: bool = False) -> None:
        super().__init__(reason)
        self.shows_failures = shows_failures


class LimitExceeded(UnreadableFile):
    """Input past one of the stated limits."""
