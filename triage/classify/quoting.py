"""Chooses the words of a log that people are shown."""

from triage.classify.passages import Passage

LONGEST_EVIDENCE = 500
LONGEST_EXCERPT = 1200
_LINES_BEFORE = 3
_MOST_LINES = 16
_LEAD = 150


def evidence(passage: Passage, start: int, end: int) -> str:
    """The log's line that holds the middle of `passage.text[start:end]`, cut around it if it is long."""
    index, offset = passage.locate((start + end) // 2)
    line = passage.lines[index]
    if len(line) <= LONGEST_EVIDENCE:
        return line
    # The passage's text has single spaces and the line may not, so count words, not characters.
    words_before = " ".join(line.split())[:offset].count(" ")
    position = len(line) - len(line.split(maxsplit=words_before)[-1])
    begin = max(0, max(position, offset) - (end - start) // 2 - _LEAD)
    return line[begin : begin + LONGEST_EVIDENCE].strip()


def excerpt(passage: Passage, start: int, end: int) -> str:
    """The evidence with the lines around it."""
    index, _ = passage.locate((start + end) // 2)
    before = [line[:200] for line in passage.lines[max(0, index - _LINES_BEFORE) : index]]
    after = passage.lines[index + 1 : index + _MOST_LINES]
    changes = [line for line in passage.lines[index + 1 :] if line.startswith(("~ ", "+ ", "- ", "-/+ "))]
    if len(after) == _MOST_LINES - 1 and changes:
        after = changes[:_MOST_LINES]  # in a long plan, the changes are the error
    text = "\n".join([*before, evidence(passage, start, end), *(line[:LONGEST_EVIDENCE] for line in after)])
    return text if len(text) <= LONGEST_EXCERPT else text[: LONGEST_EXCERPT - 1] + "…"
