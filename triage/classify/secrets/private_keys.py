"""Finds private keys, even those that have lost their first or last line."""

import re
from collections.abc import Iterator

from triage.classify.linear import linear
from triage.classify.patterns import regex

_MARKER = linear(r"-----(BEGIN|END)[ A-Z0-9_-]{0,40}?PRIVATE KEY(?: BLOCK)?-----")
_LONGEST_KEY = 16_000
_CUT = "[... shortened ...]"
_ESCAPED_BREAK = regex(r"\\[nr]")
_BASE64 = r"[A-Za-z0-9+/=]"
_MARGIN = r"""[\s?"',|>\\]"""  # box drawing is `?` here
# It reads the same backwards, so it also finds the lines above a key's last.
_LINES = regex(
    rf"(?:{_MARGIN}*+{_BASE64}{{20,}}+"
    rf"|{_MARGIN}*+{_BASE64}++(?={_MARGIN}++{_BASE64}{{60}})"
    rf"|(?:[^\n]{{0,100}}+\n){{1,4}}?[^\n]{{0,100}}?{_BASE64}{{60,}}+)*+"  # after a time stamp or a header
    rf"(?:[ \r\\]*+\n{_MARGIN}*+{_BASE64}++(?:(?<==)|(?=[\s?]*+\Z)))?"  # a short end
)


def private_keys(data: bytes) -> Iterator[tuple[int, int]]:
    if b"PRIVATE KEY" not in data:
        return
    start, is_open = 0, False
    for marker in _MARKER.finditer(data):
        closes = marker.group(1) == b"END"
        yield from _between(data, start, marker.start(), is_open, closes)
        start, is_open = marker.end(), not closes
    yield from _between(data, start, len(data), is_open, False)


def _between(data: bytes, start: int, end: int, opened: bool, closed: bool) -> Iterator[tuple[int, int]]:
    if opened and closed and end - start <= _LONGEST_KEY and data.find(_CUT.encode(), start, end) < 0:
        yield start, end
    elif opened or closed:
        text = _ESCAPED_BREAK.sub(" \n", data[start:end].decode())
        if opened:
            yield start, start + _length(_LINES.match(text.partition(_CUT)[0]))
        if closed:
            yield end - _length(_LINES.match(text.rpartition(_CUT)[2][::-1])), end


def _length(match: re.Match[str] | None) -> int:
    return match.end() if match else 0
