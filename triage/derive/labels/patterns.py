"""Project rules' text and patterns. RE2 runs both, so no rule can take more than linear time."""

import re

import re2

from triage.lib.errors import BadInput
from triage.models import ProjectRule

LONGEST_PATTERN = 500
_EVIDENCE_REACH = 120
# Logs wrap their lines, and Terraform draws a box around them.
_GAP = r"[\s│]+"
_COLOUR_CODE = re.compile(rb"\x1b\[[0-9;]*[A-Za-z]")


def searchable(text: str) -> bytes:
    return _COLOUR_CODE.sub(b"", text.encode())


class Matcher:
    """Raises BadInput for a rule that is not valid, or that would match every message."""

    def __init__(self, kind: str, pattern: str) -> None:
        if len(pattern) > LONGEST_PATTERN:
            raise BadInput(f"A rule can have at most {LONGEST_PATTERN} characters.")
        options = re2.Options()
        options.log_errors = False
        options.never_capture = True
        if kind == ProjectRule.Kind.TEXT:
            expression = "(?i)" + _GAP.join(map(re2.escape, pattern.split()))
        else:
            expression = f"(?m){pattern}"
        try:
            self._expression = re2.compile(expression.encode(), options)
        except re2.error as error:
            reason = error.args[0].decode(errors="replace").replace("(?m)", "")
            raise BadInput(
                f"This is not a valid RE2 pattern ({reason}). RE2 has no look-around or back-references."
            ) from error
        if self._expression.search(b""):
            raise BadInput("This matches an empty message, so it would match every failure.")

    def evidence(self, log: bytes) -> str | None:
        """The line of a `searchable` text that matches, if any does."""
        match = self._expression.search(log)
        if match is None:
            return None
        start, end = match.start(), min(match.end(), match.start() + 2 * _EVIDENCE_REACH)
        before = log[max(0, start - _EVIDENCE_REACH) : start].rpartition(b"\n")[2]
        after = log[end : end + _EVIDENCE_REACH].partition(b"\n")[0]
        return (before + log[start:end] + after).decode(errors="ignore").strip()
