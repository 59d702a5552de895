"""Chooses the words of a log that people are shown."""

from triage.classify.passages import Passage

LONGEST_EVIDENCE = 500
LONGEST_EXCERPT = 1200
_LINES_BEFORE = 3
_LINES_AFTER = 12
_LEAD = 150


def quote(passage: Passage, start: int, end: int) -> tuple[str, str]:
    """The line that holds the middle of `passage.text[start:end]`, and an excerpt around that line."""
    index, offset = passage.locate((start + end) // 2)
    evidence = passage.lines[index]
    if len(evidence) > LONGEST_EVIDENCE:
        # The passage's text has single spaces and the line may not, so count words, not characters.
        words_before = passage.pieces[index].count(" ", 1, offset + 1)
        word_start = len(evidence) - len(evidence.split(maxsplit=words_before)[-1])
        begin = max(0, max(word_start, offset) - min(_LEAD, (end - start) // 2) - _LEAD)
        evidence = evidence[begin : begin + LONGEST_EVIDENCE].strip()

    before = [line[:200] for line in passage.lines[max(0, index - _LINES_BEFORE) : index]]
    after = passage.lines[index + 1 :]
    if len(after) > _LINES_AFTER:  # in a long plan, the changes are the error
        after = [line for line in after if line.startswith(("~ ", "+ ", "- ", "-/+ "))] or after
    excerpt = "\n".join([*before, evidence, *after[:_LINES_AFTER]])
    return evidence, excerpt if len(excerpt) <= LONGEST_EXCERPT else excerpt[: LONGEST_EXCERPT - 1] + "…"
