"""Finds a failure's evidence in its text."""

import re

# What the classifier drops between two words of a line: spaces and colour codes.
BETWEEN_WORDS = r"(?:\s|\x1b\[[0-9;]{0,20}m){1,200}+"


def split_at(text: str, evidence: str) -> tuple[str, str, str]:
    """The text before the evidence, the evidence as the text has it, and the rest. Like `str.partition`."""
    if not evidence.strip():
        return text, "", ""
    if evidence in text:
        return text.partition(evidence)
    match = re.search(BETWEEN_WORDS.join(map(re.escape, evidence.split())), text)
    return (text[: match.start()], match[0], text[match.end() :]) if match else (text, "", "")
