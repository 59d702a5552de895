"""Cuts a log into passages, each one error or one stretch of other output, and drops the noise."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from triage.classify.lines import read_line, without_colours

MAX_LINES = 2000
# A line this much shorter than any terminal was ended by its author, not wrapped.
_NARROWEST_WRAP = 38


class Role(Enum):
    ERROR = auto()  # marked as an error
    PLAIN = auto()  # unmarked
    CHATTER = auto()  # logs below error level, warnings and retried errors


@dataclass(slots=True)
class Passage:
    role: Role
    cleanup: bool = False
    lines: list[str] = field(default_factory=list)  # as in the log, less their decoration
    address: str = ""  # the line in which Terraform names the resource
    text: str = ""  # the lines with single spaces; wrapped ones are joined again
    _parts: list[str] = field(default_factory=list)
    _starts: list[int] = field(default_factory=lambda: [0])

    def add(self, line: str, fresh: bool) -> None:
        """Adds a line. A `fresh` one is known not to continue the line before."""
        words = " ".join(line.split())
        if self._parts:
            previous = len(self.lines[-1])
            wrapped = not fresh and (
                previous >= _NARROWEST_WRAP or previous + len(words.partition(" ")[0]) >= _NARROWEST_WRAP
            )
            self._parts.append(" " if wrapped else "\n")
        self._parts.append(words)
        self.lines.append(line)
        self._starts.append(self._starts[-1] + len(words) + 1)

    def close(self) -> "Passage":
        self.text = "".join(self._parts)
        return self

    def locate(self, offset: int) -> tuple[int, int]:
        """The index of the line that holds an offset of `text`, and how far into the line it is."""
        index = bisect_right(self._starts, offset) - 1
        return index, offset - self._starts[index]


_NOISE = {"blank", "frame", "progress", "python_frame", "address", "echo", "title", "pytest_source"}
_OPENS = {
    "error": Role.ERROR,
    "cleanup": Role.ERROR,
    "pytest_error": Role.ERROR,
    "dump": Role.CHATTER,
    "chatter": Role.CHATTER,
    "retry": Role.CHATTER,
    "title": Role.PLAIN,
    "entry": Role.PLAIN,
    "pytest_source": Role.PLAIN,
}
# Kinds whose passage ends with their last line. The others take in the unmarked lines that follow.
_SELF_CONTAINED = {"chatter", "retry", "pytest_error"}


def read_passages(log: str) -> Iterator[Passage]:
    """Yields passages in order, reading no further than the caller asks."""
    passage = Passage(Role.PLAIN)
    opener = previous = "blank"
    for kind, line in _lines(log):
        if kind == "pytest_source":
            passage = Passage(Role.PLAIN, passage.cleanup)  # what came before it was the test's source
        role = _next_role(kind, opener, passage)
        if role:
            if passage.lines:
                yield passage.close()
            passage, opener = Passage(role, passage.cleanup or kind == "cleanup"), kind
        if kind == "address":
            passage.address = passage.address or line
        elif kind == "pytest_error":
            passage.add(line[1:].lstrip(), fresh=True)
        elif kind not in _NOISE:
            passage.add(line, fresh=kind != "text" or previous in _NOISE)
        previous = kind
    if passage.lines:
        yield passage.close()


def _next_role(kind: str, opener: str, passage: Passage) -> Role | None:
    """The role of the passage that a line of this kind begins, or None if it begins none."""
    role = _OPENS.get(kind)
    if len(passage.lines) >= MAX_LINES:
        return role or passage.role
    if role is None:
        return Role.PLAIN if opener in _SELF_CONTAINED and kind != "blank" else None
    continues = (kind == opener and kind in _SELF_CONTAINED) or role is passage.role is Role.PLAIN
    return None if continues else role


def _lines(log: str) -> Iterator[tuple[str, str]]:
    kind = ""
    for line in without_colours(log).splitlines():
        under_frame = kind == "python_frame"
        kind, body = read_line(line)
        if under_frame and kind == "text" and line.endswith("    " + body):
            kind = "echo"  # the source line of a Python traceback
        yield kind, body
