"""Patterns that run in linear time, whatever a log contains."""

from typing import Any

import re2

from triage.classify.patterns import on_first_use

OPTIONS = re2.Options()
OPTIONS.encoding = re2.Options.Encoding.LATIN1
OPTIONS.log_errors = False


def as_bytes(text: str) -> bytes:
    """One byte a character, so that a match's offsets hold in the text too. Non-ASCII becomes `?`."""
    return text.encode("ascii", "replace")


def linear(pattern: str) -> Any:
    """Compiles a pattern for the output of `as_bytes`."""
    return on_first_use(lambda: re2.compile(pattern.encode("ascii"), OPTIONS))
