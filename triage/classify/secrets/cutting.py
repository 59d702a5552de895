"""Cuts a text without leaving a piece of a secret that masking would no longer recognise."""

from collections.abc import Sequence

from triage.classify.secrets.spans import MASK, Span, joined, secret_spans

_CONTEXT = 20_000  # more than the longest key
CONTEXT_LINES = 200  # how many more lines than it wants a caller of `last_lines` should hold


def keep_parts(text: str, parts: Sequence[Span], gap: str = "") -> str:
    """The parts, with `gap` between them.

    Other secrets are left for `mask_secrets`: a delivery is known by its text, so if that changed
    with every new rule for masking, a file that is sent again would count twice.
    """
    kept = gap.join(text[start:end] for start, end in parts)
    secrets = []
    offset = 0
    for start, end in parts:
        origin = max(0, start - _CONTEXT)
        for first, last in secret_spans(text[origin : end + _CONTEXT]):
            first, last = max(first + origin, start), min(last + origin, end)
            if first < last:
                secrets.append((first - start + offset, last - start + offset))
        offset += min(end, len(text)) - start + len(gap)
    if not secrets:
        return kept
    shown = list(kept)
    for start, end in secret_spans(kept):
        shown[start:end] = " " * (end - start)
    pieces = list(kept)
    for start, end in reversed(joined(secrets)):
        if any(map(str.isalnum, shown[start:end])):
            pieces[start:end] = MASK if end - start >= len(MASK) else "*" * (end - start)
    return "".join(pieces)


def start_of(text: str, length: int) -> str:
    return text if len(text) <= length else keep_parts(text, [(0, length)])


def last_lines(lines: Sequence[str], count: int) -> str:
    text, start = "".join(lines), sum(map(len, lines[:-count]))
    return keep_parts(text, [(start, len(text))]) if start else text
