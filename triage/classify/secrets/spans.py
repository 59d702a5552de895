"""Where a text's secrets are."""

import re
from bisect import bisect_right
from collections.abc import Iterable

from triage.classify.linear import as_bytes
from triage.classify.patterns import regex
from triage.classify.secrets.private_keys import private_keys
from triage.classify.secrets.shapes import known_shapes
from triage.classify.secrets.values import named_values

MASK = "[masked]"

Span = tuple[int, int]

_COLOUR = regex(r"\x1b\[[0-9;]*+m")


class Without:
    """A text without a pattern's matches, and the way back from its offsets to the original's."""

    def __init__(self, text: str, pattern: re.Pattern[str]) -> None:
        self.text = pattern.sub("", text)
        self._places, self._removed = [0], [0]
        for match in pattern.finditer(text):
            self._places.append(match.start() - self._removed[-1])
            self._removed.append(self._removed[-1] + len(match[0]))

    def original(self, span: Span) -> Span:
        first, last = (
            at + self._removed[bisect_right(self._places, at) - 1] for at in (span[0], span[1] - 1)
        )
        return first, last + 1


def secret_spans(text: str) -> list[Span]:
    """In order, and with no overlaps."""
    if "\x1b" in text and (plain := Without(text, _COLOUR)).text != text:
        return [plain.original(span) for span in _spans(plain.text)]
    return _spans(text)


def _spans(text: str) -> list[Span]:
    data = as_bytes(text)
    found = [*known_shapes(data), *private_keys(data), *named_values(text, data)]
    return joined(span for span in found if span[0] < span[1] and text[span[0] : span[1]] != MASK)


def joined(spans: Iterable[Span]) -> list[Span]:
    apart: list[Span] = []
    for start, end in sorted(spans):
        if apart and start < apart[-1][1]:
            apart[-1] = apart[-1][0], max(end, apart[-1][1])
        else:
            apart.append((start, end))
    return apart


def hide(text: str, spans: Iterable[Span]) -> str:
    pieces = []
    done = 0
    for start, end in joined(spans):
        pieces += [text[done:start], MASK]
        done = end
    return "".join([*pieces, text[done:]])
