"""When a text has what was asked for: anywhere, in any letter case, however its lines wrap."""

import re
from collections.abc import Sequence

from triage.classify.lines import without_colours
from triage.lib.errors import BadInput
from triage.models import Message, Project
from triage.models.bulk import in_batches
from triage.models.text_index import messages_holding
from triage.record.text import storable

LONGEST_QUERY = 200_000
_MOST_PIECES = 24
_BEFORE, _AFTER, _LONGEST_MARK = 90, 170, 300
# Terraform draws a box around its errors, which a sentence runs through where it wraps.
_BOX = "│╷╵"
# Colour codes stand next to other punctuation, so only these join the parts of a piece.
_PIECE = re.compile(r"\w+(?:[-./]\w+)*")


def checked(query: str) -> str:
    if len(query) > LONGEST_QUERY:
        raise BadInput(f"A search can have at most {LONGEST_QUERY:,} characters.")
    return storable(query).strip()


def one_line(text: str) -> str:
    text = without_colours(text)
    for character in _BOX:
        text = text.replace(character, " ")
    return " ".join(text.split())


def folded(text: str) -> str:
    return one_line(text).lower().replace("ς", "σ")


def pieces_of(phrase: str) -> list[str]:
    """Parts that any text with the phrase has as they stand, but for the case of ASCII letters."""
    # The databases disagree on the case of other letters, so those are compared here instead.
    comparable = "".join(each if each.isascii() or each.lower() == each.upper() else " " for each in phrase)
    pieces = list(dict.fromkeys(piece[:100] for piece in _PIECE.findall(comparable)))
    return pieces[:: len(pieces) // _MOST_PIECES + 1]


def messages_with(project: Project, phrases: Sequence[str]) -> list[int]:
    """The ids of the messages that have all of the phrases."""
    pieces = [piece for phrase in phrases for piece in pieces_of(phrase)]
    candidates = messages_holding(project, pieces)
    if pieces == list(phrases):
        return candidates
    wanted, found = list(map(folded, phrases)), []
    for ids in in_batches(candidates):
        for pk, text in Message.objects.filter(pk__in=ids).values_list("pk", "text").iterator(chunk_size=50):
            if all(map(folded(text).__contains__, wanted)):
                found.append(pk)
    return found


def marked(text: str, phrases: Sequence[str]) -> list[str]:
    """The text in parts, of which every second one is a match."""
    longest_first = sorted((re.escape(each[:_LONGEST_MARK]) for each in phrases), key=len, reverse=True)
    return re.split(f"({'|'.join(longest_first)})", text, flags=re.IGNORECASE) if phrases else [text]


def passage(text: str, phrases: Sequence[str]) -> list[str]:
    """Like `marked`, for the words around the first match. Empty if there is none."""
    line = one_line(text)
    before, *rest = marked(line, phrases)
    if not rest:
        return []
    start, end = max(0, len(before) - _BEFORE), len(before) + len(rest[0]) + _AFTER
    return marked(f"{'…' if start else ''}{line[start:end]}{'…' if end < len(line) else ''}", phrases)
