"""Hides keys, tokens and passwords in a log."""

import re

_ASSIGNED = re.compile(r"(?i)((?:password|secret|token)\"?\s?[=:]\s?\"?|Bearer )[^\s\"]{6,}")


def mask_secrets(text: str) -> str:
    return _ASSIGNED.sub(r"\1[masked]", text)
