"""Cuts a log into passages, each one error or one stretch of other output, and drops the noise."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from triage.classify.lines import looks_dumped, read_line, was_retried

_MOST_LINES = 2000
# A line with this much room left was ended by its author, not wrapped by a terminal.
_NARROWEST_WRAP = 38
_WIDEST_WRAP = 100


class Role(Enum):
    ERROR = auto()  # marked as an error
    PLAIN = auto()  # unmarked
    CHATTER = auto()  # logs below error level, warnings and retried errors


@dataclass(slots=True)
class Passage:
    role: Role
    cleanup: bool = False
    address: str = ""  # the line in which Terraform names the resource
    lines: list[str] = field(default_factory=list)  # as in the log, less their decoration
    pieces: list[str] = field(default_factory=list)  # each line with single spaces, after its separator
    text: str = ""  # the pieces together, in which wrapped lines are one again

    def add(self, line: str, fresh: bool) -> None:
        """Adds a line. A `fresh` one is known not to continue the line before."""
        spaced = " ".join(line.split())
        room_needed = len(spaced.partition(" ")[0])
        wrapped = not fresh and spaced and self.lines and len(self.lines[-1]) + room_needed >= _NARROWEST_WRAP
        self.pieces.append((" " if wrapped else "\n") + spaced)
        self.lines.append(line)

    def takes(self, line: str) -> bool:
        """Whether an unmarked line, straight after another, belongs here."""
        return len(self.lines) < _MOST_LINES and (self.role is Role.ERROR or not was_retried(line))

    def close(self) -> "Passage":
        self.text = "".join(self.pieces)[1:]
        return self

    def locate(self, offset: int) -> tuple[int, int]:
        """The index of the line that holds an offset of `text`, and how far into the line it is."""
        index = 0
        while offset >= len(self.pieces[index]):
            offset -= len(self.pieces[index])
            index += 1
        return index, offset


_DROPPED = frozenset(("blank", "frame", "progress", "echo", "python_frame"))
_WORDLESS = frozenset(("herald", "title", "pytest_source", "address"))
_OPENS = {
    "herald": Role.ERROR,
    "error": Role.ERROR,
    "exception": Role.ERROR,
    "cleanup": Role.ERROR,
    "pytest_error": Role.ERROR,
    "debug": Role.CHATTER,
    "aside": Role.CHATTER,
    "chatter": Role.CHATTER,
    "title": Role.PLAIN,
    "entry": Role.PLAIN,
    "pytest_source": Role.PLAIN,
}
# Kinds whose passage ends with their last line. The others take in the unmarked lines that follow.
_SELF_CONTAINED = ("chatter", "pytest_error")
_OPEN_ENDED = frozenset(("blank", *_OPENS)) - {"debug", *_SELF_CONTAINED}
_MID_SENTENCE = (":", ",", " error", " with")


def read_passages(log: str) -> Iterator[Passage]:
    """Yields the passages of a log without colours in order, reading no further than the caller asks."""
    passage = Passage(Role.PLAIN)
    opener = previous = "blank"
    for line in log.splitlines():
        kind, words = read_line(line)
        if kind in _DROPPED or (previous == "python_frame" and line.startswith("    ")):
            previous = kind
            continue
        if kind == previous == "text" and opener in _OPEN_ENDED and passage.takes(words):
            passage.add(words, fresh=False)  # the commonest case, spared the questions below
            continue
        if kind == "text" and previous == "chatter" and _goes_on(passage.lines[-1], words):
            passage.add(words, fresh=False)
            continue
        adjacent = previous not in _DROPPED and bool(passage.lines)
        kind = _kind_in_context(kind, words, passage, adjacent)
        if opener == "debug" and kind == "text" and not looks_dumped(words):
            kind = "entry"
        if role := _role_opened(kind, opener, passage):
            if passage.lines and kind != "pytest_source":  # pytest prints the test's source up to there
                yield passage.close()
            passage, opener = Passage(role, passage.cleanup or kind == "cleanup"), kind
        if kind == "address":
            passage.address = passage.address or words
        elif kind not in _WORDLESS:
            passage.add(
                words[1:].lstrip() if kind == "pytest_error" else words, kind != "text" or not adjacent
            )
        previous = kind
    if passage.lines:
        yield passage.close()


def _goes_on(line: str, following: str) -> bool:
    """Whether a log entry was wrapped in mid-sentence."""
    last_word, next_word = line.rpartition(" ")[2], following.partition(" ")[0].rstrip(",;.")
    between_words = last_word.isalpha() and next_word.isalpha() and next_word.islower()
    return between_words and _NARROWEST_WRAP <= len(line) <= _WIDEST_WRAP


def _kind_in_context(kind: str, words: str, passage: Passage, adjacent: bool) -> str:
    """Any word can come to stand at the start of a line when an error is wrapped."""
    within_error = adjacent and passage.role is Role.ERROR
    if kind in ("text", "entry"):
        return "chatter" if not within_error and was_retried(words) else kind
    if kind in ("error", "exception") and was_retried(words):
        return "chatter"
    if kind == "exception" and adjacent and passage.role is not Role.CHATTER:
        return "text" if within_error or passage.lines[-1].endswith(_MID_SENTENCE) else kind
    if kind == "error" and adjacent and passage.lines[-1].endswith(("Original", "googleapi:")):
        return "text"
    return kind


def _role_opened(kind: str, opener: str, passage: Passage) -> Role | None:
    """The role of the passage that a line of this kind begins, or None if it begins none."""
    role = _OPENS.get(kind)
    if len(passage.lines) >= _MOST_LINES:
        return role or passage.role
    if role is None:
        return Role.PLAIN if opener in _SELF_CONTAINED and kind != "detail" else None
    if kind == opener and (kind in _SELF_CONTAINED or kind == "debug"):
        return None
    return None if role is passage.role is Role.PLAIN and kind != "pytest_source" else role
