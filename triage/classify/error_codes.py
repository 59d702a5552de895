"""Finds the vendor's error code in an error, and its HTTP or gRPC status."""

from collections.abc import Iterator
from typing import NamedTuple

from triage.classify.linear import as_bytes, linear
from triage.classify.patterns import regex
from triage.classify.rulebook import Hit, Stage

_CAMEL = r"[A-Z][A-Za-z0-9]*[a-z0-9][A-Z.][\w.]*\w"
# Each form has one group, the code.
_LABELLED = (
    r"""(?:\b(?:[Ee]rror ?)?[Cc]ode|\bStatus)\\*["']?(?:=>|[:=]) ?\\*["']([A-Za-z][\w.-]*\w)\\*["']""",
    r"(?:ERROR CODE:|Error ?Code:|\b[Cc]ode:|code =|api error|An error occurred \(|<Code>) ?([A-Z][\w.]*\w)",
    r"(?:with error:|RequestID: [\w-]+,|Error: \d\d\d-) ?([A-Z][\w.]*\w)[:,]",
    r"\b(AADSTS\d+|ORA-\d{5}|TC_[A-Z_]+)\b",
    r"(?:\[|generic::)([A-Z]+_[A-Z_]+)[\]:]",
)
_BEFORE_COLON = (rf"(?:^|: )({_CAMEL}|Throttling|Unsupported):(?: |$)",)
_NUMBERED = (
    r"(?i:\berror code) \"?(\d{1,2})\b",
    r"(?i:\b(?:error|status(?: ?code)?|code|http(?:/[\d.]+)?|response))\"?[ :=]+([45]\d\d)\b",
    r"\b([45]\d\d) "
    r"(?:\(request|Bad |Forbidden|Unauthorized|Not Found|Conflict|Too Many|Internal|Service|Gateway)",
)
_FORMS = [linear("|".join(forms)) for forms in (_LABELLED, _BEFORE_COLON, _NUMBERED)]
_LOOKS_LIKE_CODE = regex(rf"{_CAMEL}|[A-Z]+[_:][A-Z_]+")
# Labels, and codes that say only that something inside them failed.
_SAYS_NOTHING = regex(
    r"Failed|Unknown|InProgress|DeploymentFailed|InvalidTemplateDeployment|Resource(?:Deployment|Operation)Failure"
    r"|RetryableError|CREATE_FAILED|(?:Host|Request|Activity)I[Dd]|StatusCode|Timeout(?:Error|Exception)|Test[A-Z].*"
)


class ErrorCode(NamedTuple):
    value: str
    end: int  # where the vendor's message may follow


def error_codes(text: str, hit: Hit | None) -> Iterator[ErrorCode]:
    """An error's codes, the most telling first: one that a specific rule knew, a named one, a status."""
    matched = hit and _LOOKS_LIKE_CODE.fullmatch(text, hit.start, hit.end)
    if hit and matched and hit.rule.stage in (Stage.SHORTAGE, Stage.CODE):
        yield ErrorCode(matched.group(), hit.end)
    data = as_bytes(text).replace(b"\n", b" ")
    for form in _FORMS:
        for match in form.finditer(data):
            start, end = match.span(match.lastindex)
            if not _SAYS_NOTHING.fullmatch(text, start, end):
                yield ErrorCode(text[start:end], end)
                break
