"""Released programs import these from here. Our own code uses `triage.lib.errors`."""

from triage.lib.errors import BadInput, FinalError, RemoteError, TemporaryError

__all__ = ["BadInput", "FinalError", "RemoteError", "TemporaryError"]
