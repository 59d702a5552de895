"""Finds the secrets that their own shape, or the syntax around them, gives away."""

import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import re2

from triage.classify.linear import OPTIONS, linear
from triage.classify.patterns import regex
from triage.classify.secrets.names import is_placeholder, looks_random

_PORT = regex(r"\d{1,5}/")
_CHECKS = {
    "tokens": lambda value: True,
    "syntax": lambda value: True,
    "unless_placeholder": lambda value: not is_placeholder(value),
    "unless_port": lambda value: not _PORT.match(value),
    "if_random": lambda value: not is_placeholder(value) and looks_random(value),
}


def known_shapes(data: bytes) -> Iterator[tuple[int, int]]:
    any_of, shapes = _compiled()
    for index in any_of.Match(data) or ():
        pattern, is_secret = shapes[index]
        for match in pattern.finditer(data):
            start, end = match.span(1)
            if is_secret(data[start : min(end, start + 200)].decode()):
                yield start, end


@cache
def _compiled() -> tuple[Any, list[tuple[Any, Any]]]:
    """One pass tells which patterns occur at all, and in most logs none does."""
    tables = tomllib.loads(Path(__file__).with_name("shapes.toml").read_text(encoding="utf-8"))
    # A token may follow an escaped line break, where there is no word boundary.
    tables["tokens"] = {"any": rf"(?:\b|\\[nrt])((?:{'|'.join(tables['tokens'].values())}))"}
    any_of = re2.Set.SearchSet(OPTIONS)
    shapes = []
    for table, patterns in tables.items():
        for pattern in patterns.values():
            any_of.Add(pattern.encode())
            shapes.append((linear(pattern), _CHECKS[table]))
    any_of.Compile()
    return any_of, shapes
