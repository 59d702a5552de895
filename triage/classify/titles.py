"""A title as a pattern with blanks, and how it is shown with the values that its failures agree on."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from triage.classify.patterns import regex

BLANK = "…"
LONGEST_TITLE = 140
# The least that a row shows of a title, on a narrow screen.
LEAD = 80
_LONG_VALUE = 40
_LONGEST_VALUE = 90
_LONGEST_LABEL = 55

# While a title is put together, control characters enclose its values.
_MARKS = regex("[\0-\3]")
_MARKED = regex("([\1\3])([^\2]*)\2")
_NEIGHBOURS = regex("\1[^\2]*\2(?:(?:[ ,:;/-]|=(?!=)|\3[^\2]*\2)*\1[^\2]*\2)+")
# Ids tell a reader nothing, and a long random string may be a secret of no known shape.
_OPAQUE = regex(
    r"[0-9a-fA-F]{8}-[0-9a-fA-F]{4}-|0x[0-9a-f]{6}|@[0-9a-f]{6}|[0-9a-f]{16}|\[masked\]"
    r"|(?<![A-Za-z\d+])(?=(?:[A-Za-z+]*\d+[A-Za-z+]){3})[A-Za-z\d+]{16}"
)
_ABOUT_A_SECRET = regex(
    r"(?i)(?:pass(?:word|wd|phrase)|secret|token|credentials?|api.?key)"
    r"\W+(?:\w+\W+){0,2}$"
)
_LONG_PATH = regex(r"""(\w+://[^/\s"']+)[^\s"']*|[\w.-]*(?:/[^/\s"']+){3,}/(?=[^/\s"'])""")
# A sentence reads as well without these, if their value is not shown.
_NEEDLESS = regex(
    rf" (?:with (?:the )?(?:object )?(?i:id|name)|named|called) {BLANK}"
    rf"|(?: {BLANK})? (?:in|over|on|at|for) (?:the )?(?:location|region|scope|zone|url:) {BLANK}"
    r"(?=$|[,:]| or )"
    rf"|(?: with)? (?:Activity|Request) I[Dd]: {BLANK}|(?<!\bin)(?<!got): {BLANK}(?=$|:)|^{BLANK}: "
    rf"|(?i:(?<=\bclient)|(?<=cluster)|(?<=the resource)|(?<=gateway)|(?<=account)|(?<=policy)"
    rf"|(?<=subscription)|(?<=network)|(?<=\bgroup)|(?<=\bimage)|(?<=bucket)|(?<=instance)|(?<=\bname))"
    rf" {BLANK}(?= (?:is|was|has|does|cannot|already|with|for|used|in|failed)\b)"
)
_BLANKS = regex(rf"{BLANK}(?:[\s,:;/-]*{BLANK})+")
_QUOTED_NAME = regex(r"(?<!\w)'[^']+'")
_CLAUSE_END = regex(r"[,;] (?=[a-z])| - | which | (?:in|for|from) (?:this|the|your) ")
_LISTED = regex(r"(?:, [^\s,]+)+")


def unmarked(text: str) -> str:
    return _MARKS.sub("", text)


def blank(value: str) -> str:
    """Marks a value that does not divide signatures. Where failures differ in it, a title has a blank."""
    return f"\1{value}\2"


def aside(words: str) -> str:
    """Marks words that do not divide signatures. Where failures differ in them, a title leaves them out."""
    return f"\3{words}\2" if words else ""


def plain(marked: str) -> str:
    """The words that do divide signatures."""
    return _MARKED.sub(lambda mark: BLANK if mark[1] == "\1" else "", marked)


class Value(NamedTuple):
    start: int  # in the pattern
    end: int  # equal to `start` for an aside
    text: str


class Title(NamedTuple):
    """It is stored as JSON, in nested lists."""

    pattern: str
    values: Sequence[Value] = ()

    @classmethod
    def from_marked(cls, marked: str) -> "Title":
        pattern, *rest = _MARKED.split(_NEIGHBOURS.sub(_as_one_blank, marked))
        values = []
        for mark, text, following in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            start, filler = len(pattern), BLANK if mark == "\1" else ""
            if not _ABOUT_A_SECRET.search(pattern, max(0, start - 30)) and (text := _readable(text)):
                values.append(Value(start, start + len(filler), text))
            pattern += filler + following
        return cls(pattern, values)

    @classmethod
    def from_json(cls, stored: Sequence[Any]) -> "Title":
        return cls(stored[0], [Value(*value) for value in stored[1]])

    def in_full(self) -> str:
        """With its values, less those that the sentence can spare or that are long, if it would be cut."""
        values = list(self.values)
        text = self._filled(values)
        for value in sorted(values, key=lambda value: -len(value.text)):
            if len(text) <= LONGEST_TITLE:
                break
            rest = [other for other in values if other != value]
            shorter = self._filled(rest)
            if len(value.text) > _LONG_VALUE or shorter.count(BLANK) <= text.count(BLANK):
                values, text = rest, shorter
        return text

    def _filled(self, values: Sequence[Value]) -> str:
        text = self.pattern
        for start, end, value in reversed(values):
            text = text[:start] + value + text[end:]
        return (_BLANKS.sub(BLANK, _NEEDLESS.sub("", text)) or text) if BLANK in text else text


def agreed(titles: Iterable[Title]) -> Title:
    """The pattern with only those values that all the titles have. Order and grouping make no difference."""
    by_pattern = defaultdict(list)
    for title in titles:
        by_pattern[title.pattern].append(title.values)
    # Patterns differ only while an upgrade is under way.
    pattern = max(by_pattern, key=lambda each: (len(each), each))
    first, *others = by_pattern[pattern]
    return Title(pattern, [value for value in first if all(value in values for values in others)])


def shortened(title: str) -> str:
    """A list ends in a count. A sentence loses its middle, as its point or its quoted name comes last."""
    if len(title) <= LONGEST_TITLE:
        return title
    comma = title.rfind(", ", 0, LONGEST_TITLE - len(" and 99 more"))
    if comma > 0 and _LISTED.fullmatch(title, comma):
        return f"{title[:comma]} and {title.count(', ', comma)} more"
    names = [name.end() for name in _QUOTED_NAME.finditer(title)]
    clause_ends = [end.start() for end in _CLAUSE_END.finditer(title, 0, LONGEST_TITLE)]
    if clause_ends and clause_ends[-1] >= max([LEAD, *names]):
        return title[: clause_ends[-1]]
    if names and names[-1] > LEAD:
        title = title[: names[-1]]
        if len(title) <= LONGEST_TITLE:
            return title
    head = _whole_words(title, LEAD).rstrip(f" ,:{BLANK}")
    tail = _whole_words(title[::-1], LONGEST_TITLE - len(head) - 3)[::-1].lstrip(f" ,:{BLANK}")
    return f"{head} {BLANK} {tail}"


def told_apart(titles: Mapping[str, str], fallbacks: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Takes full titles by key. Those that would look alike in a row show early what sets them apart.

    Where a title's own words do not suffice, its `fallbacks` are tried in turn. The last must be unique.
    """
    group_of = {key: title[:LEAD] for key, title in titles.items()}
    while True:
        groups: dict[str, dict[str, str]] = defaultdict(dict)
        for key, group in group_of.items():
            groups[group][key] = titles[key]
        shown: dict[str, str] = {}
        for alike in groups.values():
            shown |= _with_labels(alike, {key: fallbacks[key] for key in alike})
        # A label can push the difference between two groups out of sight, and then they are one.
        by_lead = defaultdict(set)
        for key, title in shown.items():
            by_lead[title[:LEAD]].add(group_of[key])
        clashing = min((sorted(each) for each in by_lead.values() if len(each) > 1), default=None)
        if not clashing:
            return shown
        group_of = {key: clashing[0] if group in clashing else group for key, group in group_of.items()}


def _with_labels(titles: Mapping[str, str], fallbacks: Mapping[str, Sequence[str]]) -> dict[str, str]:
    words = {key: [word.strip(",:;'\"()") for word in title.split()] for key, title in titles.items()}
    labels = _labels(words)
    for tried in zip(*fallbacks.values(), strict=True):
        uses = Counter(labels.values())
        labels |= {key: label for key, label in zip(fallbacks, tried, strict=True) if uses[labels[key]] > 1}
    return {key: _labelled(shortened(title), labels[key]) for key, title in titles.items()}


def _labels(words: Mapping[str, list[str]]) -> dict[str, str]:
    """Each title's rarest words. Titles that share those get the rarest words among themselves as well."""
    holders = Counter(word for each in words.values() for word in set(each))
    by_phrase: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for key, each in words.items():
        telling = [word for word in each if holders[word] < len(words) and word != BLANK]
        rarest = min(telling, key=holders.__getitem__, default="")
        by_phrase[rarest and _phrase(each[each.index(rarest) :], telling)][key] = each
    if len(by_phrase) == 1:
        return dict.fromkeys(words, "")
    return {
        key: ", ".join(filter(None, [phrase, label]))
        for phrase, sharers in by_phrase.items()
        for key, label in _labels(sharers).items()
    }


def _phrase(words: list[str], telling: list[str]) -> str:
    phrase = words[0]
    if len(phrase) > _LONG_VALUE and "/" not in phrase:
        return phrase.rpartition(".")[2][-_LONGEST_LABEL:]  # an attribute, without its resource and blocks
    for word in words[1:]:
        if word not in telling or "_" in word or len(phrase) + len(word) >= _LONG_VALUE:
            break
        phrase += f" {word}"
    return phrase[-_LONGEST_LABEL:]


def _labelled(title: str, label: str) -> str:
    if not label:
        return title
    title = re.sub(rf"\b(action|namespace) '{re.escape(label)}'", r"this \1", title)
    heading, colon, rest = title.partition(": ")
    if colon and len(heading) + len(label) < LEAD - 5:
        return f"{heading} [{label}]: {rest}"
    return f"[{label}] {title}"


def _as_one_blank(neighbours: re.Match[str]) -> str:
    """So that the length of a list does not divide signatures."""
    return blank(unmarked(neighbours[0]))


def _readable(value: str) -> str:
    """A long address shrinks to its host and a long path to its end. Empty if not worth showing."""
    if len(value) > _LONG_VALUE:
        value = _LONG_PATH.sub(lambda path: path[1] or "", value[:1000])
    return "" if len(value) > _LONGEST_VALUE or _OPAQUE.search(value) else value


def _whole_words(text: str, room: int) -> str:
    return text[: room + 1].rpartition(" ")[0] or text[:room]
