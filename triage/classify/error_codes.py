"""Finds the vendor's error code in an error, or else its HTTP or gRPC status."""

import re
from typing import NamedTuple

from triage.classify.linear import as_bytes, linear
from triage.classify.names import is_in_name

_WORD = r"[A-Za-z][\w.-]*\w"
_CAMEL = r"[A-Z]+[a-z0-9]+[A-Z][\w.]*\w"
_NAMED = linear(
    "|".join(
        (
            rf"""(?:\b(?:[Ee]rror ?)?[Cc]ode|\bStatus|ERROR CODE)\\*["']?(?:=>|[:=]) ?\\*["']({_WORD})\\*["']""",
            rf"(?:ERROR CODE:|Error ?Code:|\bCode:|\bcode:|code =|api error|An error occurred \(|<Code>) ?([A-Z][\w.]*\w)",
            rf"(?:with error:|RequestID: [\w-]+,|Error: \d\d\d-) ?([A-Z][\w.]*\w)[:,]",
            rf"(?:^|: )({_CAMEL}|Throttling|Unsupported): [^\n]*[ \n]status code: \d",
            r"\b(AADSTS\d+|TC_[A-Z_]+)\b",
            r"(?:\[|generic::)([A-Z]+_[A-Z_]+)(?:\]|:)",
        )
    )
)
_NUMBERED = linear(
    r"(?i)\b(?:error code \"?(\d{1,2})\b|(?:error|status(?: ?code)?|code|http(?:/[\d.]+)?|response)\"?[ :=]+([45]\d\d)\b)"
)
_LOOKS_LIKE_CODE = re.compile(rf"(?:{_CAMEL}|[A-Z]+_[A-Z_]+)$")
# Codes that say only that something inside them failed.
_ENVELOPES = {
    "Failed",
    "Unknown",
    "InProgress",
    "DeploymentFailed",
    "InvalidTemplateDeployment",
    "ResourceDeploymentFailure",
    "ResourceOperationFailure",
    "RetryableError",
    "CREATE_FAILED",
}


class ErrorCode(NamedTuple):
    value: str
    end: int  # where the vendor's message may follow


def find_error_code(text: str, start: int, end: int) -> ErrorCode | None:
    """The code of the error in `text`, whose deciding words are `text[start:end]`."""
    data = as_bytes(text)
    for match in _NAMED.finditer(data):
        begin, stop = match.span(match.lastindex)
        if text[begin:stop] not in _ENVELOPES and not is_in_name(text, begin, stop):
            return ErrorCode(text[begin:stop], stop)
    if _LOOKS_LIKE_CODE.match(text[start:end]):
        return ErrorCode(text[start:end], end)
    if match := _NUMBERED.search(data.replace(b"\n", b" ")):
        return ErrorCode(match.group(match.lastindex).decode(), match.end())
    return None
