"""A failure's text as it is kept: without colour codes, and shortened around the error."""

import re
from itertools import pairwise

from ingest.formats.limits import MAX_MESSAGE_LENGTH
from triage.classify.secrets.cutting import keep_parts
from triage.classify.vagueness import says_nothing

CUT = "\n[... shortened ...]\n"

# XML writers that may not emit the escape character leave one of these stand-ins for it.
_TERMINAL_CODE = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]_][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B)?"
    r"|(?:\ufffd|\u241b|#x1B|&#27;|&amp#27;)\[[0-9;?]*[A-HJKhlm]"
)
# Go prints these for tools, and its JUnit converters and TeamCity keep them as the test's output.
_GO_NOTE = re.compile(r"^=== (?:ARTIFACTS|ATTR) +(?:Test|Fuzz|Example|Benchmark).*\n?", re.MULTILINE)
# From the surest sign of the cause to the weakest.
_ERROR_SIGNS = (
    ("panic: ", "fatal error: "),
    ("Error: ", " error: ", "Exception: ", "Traceback (most", "[FAILED]"),
    ("ERROR", "FATAL", "FAIL", "Exception"),
    ("Error", "error", "failed", "timeout", "timed out"),
)
_START = MAX_MESSAGE_LENGTH // 5
_END = MAX_MESSAGE_LENGTH * 2 // 5
_AROUND_ERROR = MAX_MESSAGE_LENGTH - _START - _END - 2 * len(CUT)
_BEFORE_ERROR = _AROUND_ERROR // 8


def tidy_message(text: str) -> str:
    """The text without colour codes or Go's notes, and within the limit on a message's length."""
    text = without_colours(text).replace("\r\n", "\n")
    if "=== A" in text:
        text = _GO_NOTE.sub("", text)
    return shorten(text.lstrip("\n").rstrip())


def join_messages(*parts: str) -> str:
    """One tidy message from several parts, leaving out a part that the next one repeats."""
    kept = [part for part, following in pairwise((*parts, "")) if part.strip() not in following]
    return tidy_message("\n".join(kept))


def explained(message: str, *outputs: str) -> str:
    """The message, with the test's output added if the message alone says nothing."""
    return join_messages(message, *outputs) if says_nothing(message) else message


def without_colours(text: str) -> str:
    return _TERMINAL_CODE.sub("", text) if "[" in text or "\x1b" in text else text


def shorten(text: str) -> str:
    """Keep a long text's start, its end, and the part around the first error between them."""
    if len(text) <= MAX_MESSAGE_LENGTH:
        return text
    return keep_parts(text, _parts_to_keep(text), CUT)


def _parts_to_keep(text: str) -> list[tuple[int, int]]:
    end = len(text) - _END, len(text)
    # The search overlaps both ends, as an error at the edge of either would be cut in two.
    error = _first_error(text, _START - _BEFORE_ERROR, len(text) - _END + _BEFORE_ERROR)
    if error is None or error - _BEFORE_ERROR <= _START:
        return [(0, _START + _AROUND_ERROR), end]
    around = error - _BEFORE_ERROR
    if around + _AROUND_ERROR >= len(text) - _END:
        return [(0, _START), (around, around + _AROUND_ERROR + _END)]
    return [(0, _START), (around, around + _AROUND_ERROR), end]


def _first_error(text: str, start: int, end: int) -> int | None:
    for signs in _ERROR_SIGNS:
        if places := [place for sign in signs if (place := text.find(sign, start, end)) >= 0]:
            return min(places)
    return None


class MessageBuffer:
    """Gathers a message piece by piece, in memory that does not grow with it."""

    __slots__ = ("_length", "_pieces")

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._length = 0

    def add(self, piece: str) -> None:
        self._pieces.append(piece)
        self._length += len(piece)
        if self._length > 3 * MAX_MESSAGE_LENGTH:
            self._pieces = [shorten("".join(self._pieces))]
            self._length = len(self._pieces[0])

    def text(self) -> str:
        return tidy_message("".join(self._pieces))
