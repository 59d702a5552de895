"""Masks secrets in titles, facts and reports, where the name that gave them away may be missing."""

import html
from collections import defaultdict
from itertools import takewhile
from typing import Any

from triage.classify.patterns import regex
from triage.classify.secrets import mask_secrets
from triage.classify.secrets.names import is_secret, secrecy_of
from triage.classify.secrets.spans import MASK, Span, Without, hide, secret_spans

_SHORTEST = 8  # a shorter value would be found in innocent text
_ESCAPE = regex(r"\\")
_PIECE = regex(r"[^\r\n]+")
_BASE64 = regex(r"[A-Za-z0-9+/]{20,}")
_WORD_START = regex(r"(?<![A-Za-z0-9])\S")
_TAG = regex(r"(<(?!wbr>)[^<>]*>)")


class KnownSecrets:
    def __init__(self) -> None:
        self._by_start: dict[str, set[str]] = defaultdict(set)

    def learn(self, text: str) -> None:
        for start, end in secret_spans(text):
            secret = text[start:end].replace("\\n", "\n").replace("\\", "")
            for piece in map(str.strip, [*_PIECE.findall(secret), *_BASE64.findall(secret)]):
                if len(piece) >= _SHORTEST and not (piece.isalpha() and piece[1:].islower()):
                    self._by_start[piece[:_SHORTEST]].add(piece)

    def mask(self, text: str) -> str:
        """Finds them even if they were escaped for Markdown, or cut short."""
        if self._by_start:
            plain = Without(text, _ESCAPE)
            text = hide(text, map(plain.original, self._spans(plain.text)))
        return mask_secrets(text)

    def mask_html(self, page: str) -> str:
        pieces = _TAG.split(page)
        for index in range(0, len(pieces), 2):
            text = html.unescape(pieces[index].replace("<wbr>", ""))
            if (masked := self.mask(text)) != text:
                pieces[index] = html.escape(masked)
        return "".join(pieces)

    def mask_json(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.mask_json(each) for each in value]
        if isinstance(value, dict):
            secrecy = secrecy_of(str(value.get("name", "")))  # of an attribute that drifted
            return {
                key: MASK
                if key in ("before", "after") and is_secret(str(each or ""), secrecy)
                else self.mask_json(each)
                for key, each in value.items()
            }
        return self.mask(value) if isinstance(value, str) else value

    def _spans(self, text: str) -> list[Span]:
        found = []
        for word in _WORD_START.finditer(text):
            start = word.start()
            for secret in self._by_start.get(text[start : start + _SHORTEST], ()):
                pairs = zip(secret, text[start : start + len(secret)], strict=False)
                end = start + len([*takewhile(lambda pair: pair[0] == pair[1], pairs)])
                if end - start == len(secret) or text[end : end + 1] in ("", "…", "\n"):
                    found.append((start, end))
        return found
