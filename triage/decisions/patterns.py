"""Which patterns cover a test. They ignore letter case, and one that covers a Go test covers its subtests.

They are matched in Python, because SQLite and PostgreSQL disagree on the case of letters beyond ASCII.
"""

import fnmatch
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Generic, TypeVar

from triage.models.decisions import Patterns
from triage.reported.subtests import parents_of

Entry = TypeVar("Entry", bound=Patterns)


class Matcher(Generic[Entry]):
    """Tries only the patterns that begin as the name does, so hundreds take little longer than one."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._entries = [(entry.suite.casefold(), entry.name.casefold(), entry) for entry in entries]
        self._by_suite: dict[str, dict[int, dict[str, list[tuple[str, Entry]]]]] = {}

    def __bool__(self) -> bool:
        return bool(self._entries)

    def covering(self, suite: str, name: str) -> list[Entry]:
        """With an empty name, those that cover the whole suite. One may be listed twice."""
        by_length = self._of_suite(suite)
        return [
            entry
            for text in map(str.casefold, [name, *parents_of(name)] if by_length else [])
            for length, by_start in by_length.items()
            for pattern, entry in by_start.get(text[:length], ())
            if matches(pattern, text)
        ]

    def _of_suite(self, suite: str) -> dict[int, dict[str, list[tuple[str, Entry]]]]:
        """Its name patterns, by the length and the text of what stands before their first `*`."""
        if suite not in self._by_suite:
            found = self._by_suite[suite] = defaultdict(dict)
            folded = suite.casefold()
            for suite_pattern, name_pattern, entry in self._entries:
                if matches(suite_pattern, folded):
                    start = name_pattern.partition("*")[0]
                    found[len(start)].setdefault(start, []).append((name_pattern, entry))
        return self._by_suite[suite]


def matches(pattern: str, text: str) -> bool:
    if "*" not in pattern:
        return pattern in ("", text)
    return _compiled(pattern).match(text) is not None


@lru_cache(maxsize=10_000)
def _compiled(pattern: str) -> re.Pattern[str]:
    # Only `*` is a wildcard: brackets and question marks are common in the names of parametrised tests.
    return re.compile(fnmatch.translate(re.sub(r"[\[?]", r"[\g<0>]", pattern)))
