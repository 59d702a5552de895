class BadInput(Exception):
    """A request that cannot be met. The message is for the person who made it, and names the cause."""


class RemoteError(Exception):
    """From an outside server. Its text is safe to show. `status` is None unless the server sent one."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class FinalError(RemoteError):
    """Trying again will not help until somebody changes something."""


class TemporaryError(RemoteError):
    """Worth another try, after `retry_after` seconds if the server named a wait."""

    def __init__(self, message: str, status: int | None = None, retry_after: float | None = None) -> None:
        super().__init__(message, status)
        self.retry_after = retry_after
