"""Released migrations import this from here. Our own code uses `triage.lib.token_variables`."""

from triage.lib.token_variables import validate_token_name

__all__ = ["validate_token_name"]
