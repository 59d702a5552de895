"""Chooses the words of a log that people are shown."""

from triage.classify.lines import read_line
from triage.classify.passages import Passage
from triage.classify.patterns import regex

LONGEST_EVIDENCE = 500
LONGEST_EXCERPT = 1200
_LINES_BEFORE = 3
_LINES_AFTER = 12
_LEAD = 200
_MOST_WRAPS = 8
_WIDEST_WRAP = 132
_WIDEST_MARGIN = 300
_MOST_TRIES = 50

_SENTENCE_END = regex(r"(?<!\be\.g)(?<!\bi\.e)[.!?][\"')\]]{0,2}(?=\s|$)")
# A line of a diff, a list or a dump, which does not go on from the line above.
_STRUCTURED = regex(r"[-+~#*]\s|[-+]/[-+] |[{}\[\]]\W*$|\"[^\"]+\":\s|\S+ += |\(string\) |\S+: +\".*\" => ")
_FIELD = regex(r"[A-Z][\w ]{0,30}:(?:\s|$)")
_PROGRESS = regex(r"(?<=:) ?[\w.\[\]\"-]+: (?:Refreshing state|Reading)\.\.\..*")


def quote(log: str, passage: Passage, start: int, end: int) -> tuple[str, str]:
    """The evidence for `passage.text[start:end]`, as the log has it, and an excerpt around that.

    The evidence is the line that holds those words, with the rest of any sentence that wraps past it.
    """
    index, offset = passage.locate((start + end) // 2)
    first = last = index
    while index - first < _MOST_WRAPS and _wraps(passage, first - 1):
        first -= 1
    while last - index < _MOST_WRAPS and _wraps(passage, last):
        last += 1
    line, text = passage.lines[index], "\n".join(passage.lines[first : last + 1])
    line_start = sum(len(each) + 1 for each in passage.lines[first:index])
    # The passage's text has single spaces and the line may not, so count words, not characters.
    words_before = passage.pieces[index].count(" ", 1, offset + 1)
    word_start = len(line) - len("".join(line.split(maxsplit=words_before)[-1:]))
    deciding = line_start + max(word_start, offset) - min(_LEAD, (end - start) // 2)
    begin, stop = _whole_sentences(text, line_start, line_start + len(line))
    if stop - begin > LONGEST_EVIDENCE:
        begin, stop = _shortened(text, begin, stop, max(begin, deciding))
    words = text[begin:stop].strip()

    top, bottom = first + text.count("\n", 0, begin), first + text.count("\n", 0, stop)
    whole = "\n".join(passage.lines[top : bottom + 1])
    excerpt = _excerpt(passage, top, bottom, whole if len(whole) < LONGEST_EVIDENCE + _LEAD else words)
    return _as_in_log(log, words) or line[:LONGEST_EVIDENCE], excerpt


def quote_change(log: str, passage: Passage, start: int, end: int, change: str) -> tuple[str, str]:
    """Like `quote`, but the evidence is the words of a `change`, and the excerpt shows the verdict too."""
    verdict, excerpt = quote(log, passage, start, end)
    change = " ".join(change.split())
    found = passage.text.replace("\n", " ").find(change) if change else -1
    if found < 0:
        return verdict, excerpt
    evidence, around = quote(log, passage, found, found + min(len(change), _LEAD))
    if change not in " ".join(excerpt.split()):
        verdict_line = passage.lines[passage.locate((start + end) // 2)[0]]
        excerpt = _clipped(f"{verdict_line[:_LEAD]}\n{around}")
    head, newline, rest = excerpt.partition("\n")
    return evidence, _PROGRESS.sub("", head) + newline + rest


def without_margins(evidence: str) -> list[str]:
    """Its lines, less the time stamps and box drawing that the log puts before each."""
    first, *others = evidence.split("\n")
    read = map(read_line, others)
    return [
        first.rstrip(),
        *(words[1:].lstrip() if kind == "pytest_error" else words for kind, words in read),
    ]


def _wraps(passage: Passage, index: int) -> bool:
    """Whether a line stops in mid-sentence, and the next one goes on with it."""
    if not 0 <= index < len(passage.lines) - 1 or not passage.pieces[index + 1].startswith(" "):
        return False
    line, following = passage.lines[index : index + 2]
    if (len(line) > _WIDEST_WRAP and " " in line) or _STRUCTURED.match(following):
        return False
    if line.endswith((".", "!", "?", '."', "{")) or line.startswith(("~ ", "+ ", "- ", "# ")):
        return False
    return line[-1:].isalpha() or line.endswith((",", ":")) or not _FIELD.match(following)


def _whole_sentences(text: str, begin: int, stop: int) -> tuple[int, int]:
    """Widens a span to the sentences that it touches."""
    begin = max((end.end() for end in _SENTENCE_END.finditer(text, 0, begin)), default=0)
    end = _SENTENCE_END.search(text, stop - 1) if stop < len(text) else None
    return _past_spaces(text, begin), end.end() if end else len(text)


def _shortened(text: str, begin: int, stop: int, deciding: int) -> tuple[int, int]:
    """Cuts a span down around the deciding words: between sentences if it can, else between words."""
    earliest = deciding - _LEAD
    if earliest > begin:
        end = _SENTENCE_END.search(text, earliest, deciding)
        clause, space = text.find(": ", earliest, deciding), text.find(" ", earliest, deciding)
        begin = _past_spaces(text, end.end() if end else clause + 1 or space + 1 or earliest)
    latest = begin + LONGEST_EVIDENCE
    if latest >= stop:
        return begin, stop
    ends = [end.end() for end in _SENTENCE_END.finditer(text, deciding, latest + 1) if end.end() <= latest]
    space = text.rfind(" ", latest - 50, latest + 1)
    return begin, ends[-1] if ends else space if space > 0 else latest


def _past_spaces(text: str, position: int) -> int:
    return position + (text[position : position + 1] in (" ", "\n"))


def _as_in_log(log: str, words: str) -> str:
    """The stretch of the log that has these lines, with the margins between them. Empty if none has."""
    first, *others = words.split("\n")
    if not others:
        return words
    start = -1
    for _ in range(_MOST_TRIES):
        if (start := log.find(first, start + 1)) < 0:
            break
        end = start + len(first)
        for line in others:
            next_line = log.find("\n", end, end + _WIDEST_MARGIN) + 1
            found = log.find(line, next_line, next_line + _WIDEST_MARGIN + len(line)) if next_line else -1
            if found < 0:
                break
            end = found + len(line)
        else:
            return log[start:end]
    return ""


def _excerpt(passage: Passage, top: int, bottom: int, middle: str) -> str:
    room = min(200, (LONGEST_EXCERPT - _LEAD - len(middle)) // _LINES_BEFORE - 1)
    before = [line[:room] for line in passage.lines[max(0, top - _LINES_BEFORE) : top]]
    after = passage.lines[bottom + 1 :]
    if len(after) > _LINES_AFTER:  # in a long plan, the changes are the error
        after = [line for line in after if line.startswith(("~ ", "+ ", "- ", "-/+ "))] or after
    return _clipped("\n".join([*before, middle, *after[:_LINES_AFTER]]))


def _clipped(excerpt: str) -> str:
    return excerpt if len(excerpt) <= LONGEST_EXCERPT else excerpt[: LONGEST_EXCERPT - 1] + "…"
