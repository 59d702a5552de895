"""Finds a failure's evidence in its text."""

import re

from triage.classify.quoting import without_margins

# What the classifier drops between two words of a line: spaces and colour codes.
BETWEEN_WORDS = r"(?:\s|\x1b\[[0-9;]{0,20}m){1,200}+"
# Where a sentence wraps, a log has a margin and an excerpt has none.
BETWEEN_LINES = r"[^\n]{0,200}+\n[^\n]{0,300}?"


def split_at(text: str, evidence: str) -> tuple[str, str, str]:
    """The text before the evidence, the evidence as the text has it, and the rest. Like `str.partition`."""
    if not evidence.strip():
        return text, "", ""
    if evidence in text:
        return text.partition(evidence)
    lines = (BETWEEN_WORDS.join(map(re.escape, line.split())) for line in without_margins(evidence))
    match = re.search(BETWEEN_LINES.join(lines), text)
    return (text[: match.start()], match[0], text[match.end() :]) if match else (text, "", "")
