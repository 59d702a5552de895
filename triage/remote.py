"""Released programs import these from here. Our own code uses `triage.lib.remote`."""

from triage.lib.remote import FinalError, Params, Remote, RemoteError, TemporaryError, basic, bearer

__all__ = ["FinalError", "Params", "Remote", "RemoteError", "TemporaryError", "basic", "bearer"]
