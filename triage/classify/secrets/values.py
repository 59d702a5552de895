"""Finds the values of names that are a secret's, in HCL, YAML, JSON, XML, shells and Go's dumps.

Each name is read once, and a search that finds nothing stops within a fixed distance or at the next of its
kind, so time is linear.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from triage.classify.linear import linear
from triage.classify.patterns import regex
from triage.classify.secrets.names import Secrecy, is_secret, looks_random, secrecy_of

Span = tuple[int, int]

_NEAR = 300  # between a name and its value, and how much of a value is judged
_FAR = 16_000  # the longest list or element
_DEEPEST = 6

_NAME = linear(r"[\w.-]*(?i:pass|pwd|secret|token|cred|key)[\w.-]*")
_Q = r"""\\*+["']?"""
_IS = rf"{_Q}\]?[ \t]*+(?:=>|:=|[:=])"
_ASSIGNED = regex(
    rf":? was (?=cty\.)|(?P<is>{_IS})[ \t]*+|' expected |\"[ ]?(?=\{{)"
    r"""|(?P<tag>(?: [^<>\n]{0,100})?>)|["'](?P<attribute>>)"""
)
_ESCAPED = r'\\++"((?:[^"\\\n]|\\++[^"\\\n])*+)(?:\\++")?'
_STRING = rf"""{_ESCAPED}|"((?:[^"\\\n]|\\.)*+)"?|[bu]?'([^'\n]*+)'?"""
# A type, as in Go's `(*string)(0xc0001)((len=8) "…")` and Gomega's `<string>: "…"`.
_TYPE = r"(?:\([\w*. =\[\]]{1,40}\) ?|\((?=\()|<\w+>: |&){0,6}"
_QUOTED = regex(rf"(?:\r?\n[ \t│]*+)?{_TYPE}(?:{_STRING})")
_BARE = regex(r"""([^\s"'\\,;&(<{\[=][^\s"'\\,;&]*+)""")
_CHANGED_TO = regex(r"\)?(?: [-=]> |, got |, but now )")
_OPENING = regex(rf"{_TYPE}(?:(?:\[\])?[\w.]{{0,60}}+(?:\[\w+\]\w+)?[(\[{{]|[\w.]{{1,60}}+<(?=\"))")
_IN_BRACKETS = regex(
    rf"(?:{_STRING})(?P<key>[ ]*+[:=])?|(?P<field>\b\w++)[ ]*+[:=]"
    rf"|(?P<open>[(\[{{<])|(?P<close>[)\]}}]|(?<=\")>)"
)
_LETTER = regex("[A-Za-z]")
_PLAIN_LIST = regex(r"""\[([^\[\]{}"'\n:]++)\]""")
_HEREDOC = regex(r"""<<[-~]?["']?(\w++)["']?[^\n]{0,40}\n""")
_BLOCK = regex(r"(?P<scalar>[|>][+-]?)?[ \t]*+\r?\n")
_LINE = regex(r"([ \t│]*+)(- )?([^\r\n]*+)\r?\n?")
_MARGIN = regex(r"[ \t│>-]*+")
_LINE_END = regex(r"[ \t]*+(?:\r?\n|\Z)")
_ELEMENT = regex(r"\s*+(?:<(?i:value|string)>\s*+)?(?:<!\[CDATA\[([^\n]{1,4000}?)\]\]>|([^<]*[^<\s])\s*+</)")
_VALUE_WORD = r"(?:\w{0,20}Value|(?:\w{1,20}_)?value|VALUE|default|v|val|data|plaintext)"
_HOLDS_VALUE = regex(_VALUE_WORD)
_VALUE_FIELD = regex(rf"(?<![\w/]){_VALUE_WORD}(?:(?P<is>{_IS})[ \t]*+|(?P<tag>>))")
_NAME_WORD = r"(?<![\w/])(?:\w{0,20}(?:Name|Key)|(?:\w{1,20}_)?(?:name|key)|NAME|KEY)"
_NAME_FIELD = regex(rf"{_NAME_WORD}(?:{_IS}|>)\s*+{_TYPE}(?:[\w.]++\()?{_Q}[\w/:]*?\Z")
# What lies between two entries of a list, and never between one entry's name and its value.
_OTHER_ENTRY = regex(r"[{}]|/>|</\w+>\s*+</|\n[ \t│]*+- \w+:|\n\s*?\n")
_ANOTHER_NAME = regex(rf"{_NAME_WORD}(?:{_IS}|>)")
_KUBERNETES_DATA = regex(r"\b(?:data|stringData):(?=\r?\n)")


def named_values(text: str, data: bytes) -> Iterator[Span]:
    done = 0
    for match in _NAME.finditer(data):
        start, end = match.span()
        name = text[max(start, end - 100) : end]
        if end <= done or (secrecy := secrecy_of(name)) is Secrecy.NONE:
            continue
        if name.lower() == "token" and text.endswith(("help ", "Help "), 0, start):
            continue
        for span in [*_assigned(text, start, end, secrecy), *_paired(text, start, end, secrecy)]:
            done = max(done, span[1])
            yield span
    if "kind: Secret" in text:
        yield from _kubernetes_data(text)


def _assigned(text: str, start: int, end: int, secrecy: Secrecy) -> list[Span]:
    sign = _ASSIGNED.match(text, end, end + _NEAR)
    if not sign or (sign["tag"] and text[start - 1 : start] not in ("<", ":")):
        return []
    if sign["tag"] or sign["attribute"]:
        return _element(text, sign.end(), secrecy)
    name = text[start:end].lower()
    is_setting = (
        _MARGIN.fullmatch(_line_before(text, start))
        and ("pass" in name or "_" in name)
        and secrecy is Secrecy.ALWAYS
    )
    return _values(text, sign, start, secrecy, bool(is_setting))


def _values(
    text: str, sign: re.Match[str], name_start: int, secrecy: Secrecy, is_setting: bool
) -> list[Span]:
    """The value after a sign, and the one that it changed to."""
    at = sign.end()
    if heredoc := _HEREDOC.match(text, at, at + _NEAR):
        return _heredoc(text, heredoc, secrecy)
    if sign[0].rstrip().endswith(":") and (block := _BLOCK.match(text, at, at + _NEAR)):
        indent = len(_line_before(text, name_start).rstrip("\"'"))
        if found := _block(text, block, indent, secrecy):
            return found
    found, after = _enclosed(text, at, secrecy)
    if after == at and sign["is"]:
        found, after = _bare(text, sign, secrecy, is_setting)
    if changed := _CHANGED_TO.match(text, after):
        found += _enclosed(text, changed.end(), secrecy)[0]
    return found


def _enclosed(text: str, at: int, secrecy: Secrecy) -> tuple[list[Span], int]:
    """The secrets in quotes or brackets, and where those end."""
    if quoted := _QUOTED.match(text, at, at + _NEAR):
        if not is_secret(quoted[quoted.lastindex or 0], secrecy):
            return [], quoted.end()
        whole = _QUOTED.match(text, at) or quoted
        return [whole.span(whole.lastindex or 0)], whole.end()
    if (plain := _PLAIN_LIST.match(text, at, at + _NEAR)) and is_secret(plain[1], Secrecy.IF_RANDOM):
        return [plain.span(1)], plain.end()
    if opening := _OPENING.match(text, at, at + _NEAR):
        found, end = _in_brackets(text, opening.end(), secrecy)
        # Without a string in them, the brackets may be part of a bare password.
        return found, end if found or "." in opening[0] or not opening[0][0].isalnum() else at
    return [], at


def _in_brackets(text: str, at: int, secrecy: Secrecy) -> tuple[list[Span], int]:
    """A list's strings, and an object's `value`. Its other fields are judged by their own names."""
    found: list[Span] = []
    # The field being read at each depth. In an object, a string outside any field is no value.
    fields = ["{" if text.endswith((" {", '"{', ":{"), 0, at) else ""]
    for token in _IN_BRACKETS.finditer(text, at, at + _FAR):
        string = next((group for group in (1, 2, 3) if token[group] is not None), 0)
        if token["open"]:
            fields.append(fields[-1])
        elif token["close"]:
            fields.pop()
        elif token["field"] or token["key"]:
            fields[-1] = token["field"] or token[string]
        elif (not fields[-1] or _HOLDS_VALUE.fullmatch(fields[-1])) and is_secret(
            token[string][:_NEAR], secrecy
        ):
            found.append(token.span(string))
        if not 0 < len(fields) <= _DEEPEST:
            return found, token.end()
    # The brackets never close, so the list ends where other text begins.
    gaps = zip([at, *(end for _, end in found)], found, strict=False)
    return [span for _, span in takewhile(lambda gap: not _LETTER.search(text, gap[0], gap[1][0]), gaps)], at


def _bare(text: str, sign: re.Match[str], secrecy: Secrecy, is_setting: bool) -> tuple[list[Span], int]:
    at = sign.end()
    bare = _BARE.match(text, at, at + _NEAR)
    if not bare or sign[0].startswith("= "):  # an empty variable, and then the next word
        return [], at
    # A colon is also how errors are worded, as in "reading secret: AccessDenied".
    is_prose = sign["is"].endswith(":") and not (is_setting and _LINE_END.match(text, bare.end()))
    if not is_secret(bare[1], secrecy) or (is_prose and not looks_random(bare[1])):
        return [], bare.end()
    end = (_BARE.match(text, at) or bare).end()
    if end - at > 1 and text[end - 1] == "]" and text.find("[", at, end) < 0:  # as in `test[token=…]`
        end -= 1
    return [(at, end)], end


def _element(text: str, at: int, secrecy: Secrecy) -> list[Span]:
    element = _ELEMENT.match(text, at, at + _FAR)
    if not element or not is_secret(element[element.lastindex or 0][:_NEAR], secrecy):
        return []
    return [element.span(element.lastindex or 0)]


def _heredoc(text: str, opening: re.Match[str], secrecy: Secrecy) -> list[Span]:
    """It ends at its closing word or, if that was cut off, at an empty line."""
    lines: list[Span] = []
    for line in _LINE.finditer(text, opening.end()):
        if line[3].startswith(opening[1]):
            return _whole(text, lines, secrecy)
        if _HEREDOC.search(line[0]):
            break
        lines.append(line.span(3))
    empty = next((index for index, (start, end) in enumerate(lines) if start == end), len(lines))
    return _whole(text, lines[:empty], secrecy)


def _block(text: str, opening: re.Match[str], indent: int, secrecy: Secrecy) -> list[Span]:
    """YAML's lines under a name: a text, a list, or one value."""
    lines = []
    for line in _LINE.finditer(text, opening.end()):
        if not line[3] or min(len(line[1]) + bool(line[2]), _NEAR) <= indent:
            break
        if opening["scalar"]:
            lines.append(line.span(3))
        elif field := _VALUE_FIELD.match(text, line.start(3), line.end(3)):
            return _enclosed(text, field.end(), secrecy)[0] or _bare(text, field, secrecy, True)[0]
        elif " " in line[3].rstrip() or line[3].endswith(":") or (line[3][0] in "\"'[{" and not line[2]):
            break
        elif line[2] or looks_random(line[3][:_NEAR]):
            lines.append(line.span(3))
    if opening["scalar"]:
        return _whole(text, lines, secrecy)
    return [(start, end) for start, end in lines if is_secret(text[start:end][:_NEAR], secrecy)]


def _whole(text: str, lines: list[Span], secrecy: Secrecy) -> list[Span]:
    if any(is_secret(text[start:end][:_NEAR], secrecy) for start, end in lines):
        return [(lines[0][0], lines[-1][1])]
    return []


def _paired(text: str, start: int, end: int, secrecy: Secrecy) -> list[Span]:
    """For `name = "DB_PASSWORD"`, the `value` of the same entry, whether it comes before or after."""
    if text[start - 1 : start] not in "\"' >=:/":
        return []
    name = _NAME_FIELD.search(text, max(0, start - 80), start)
    if not name:
        return []
    candidates = []
    if after := _VALUE_FIELD.search(text, end, end + _NEAR):
        candidates.append((text[end : after.end()], _field_values(text, after, secrecy)))
    before = [*_VALUE_FIELD.finditer(text, max(0, name.start() - _NEAR), name.start())]
    if not before and (far := text.rfind("alue", max(0, start - _FAR), start)) >= 0:
        before = [*_VALUE_FIELD.finditer(text, max(0, far - 22), far + 20)]
    if before and (found := _field_values(text, before[-1], secrecy)):
        gap = text[found[-1][1] : name.end()]
        if len(gap) < _NEAR:
            candidates.append((gap, found))
    own = [
        (gap, found)
        for gap, found in candidates
        if not _OTHER_ENTRY.search(gap) and len(_ANOTHER_NAME.findall(gap)) <= gap.endswith(name[0])
    ]
    on_its_line = [(gap, found) for gap, found in own if "\n" not in gap]
    return [span for _, found in on_its_line or own for span in found]


def _field_values(text: str, field: re.Match[str], secrecy: Secrecy) -> list[Span]:
    if field["tag"]:
        return _element(text, field.end(), secrecy)
    return _values(text, field, field.start(), secrecy, True)


def _kubernetes_data(text: str) -> Iterator[Span]:
    """Every value of a Secret's manifest, whatever its name."""
    done = 0
    for data in _KUBERNETES_DATA.finditer(text):
        if data.start() < done:
            continue
        indent, found, done = len(_line_before(text, data.start())), [], data.end()
        for line in _LINE.finditer(text, text.index("\n", done) + 1):
            if len(line[1]) <= indent:
                break
            key, colon, value = line[3].partition(": ")
            done = line.end()
            if colon and is_secret(value[:_NEAR], Secrecy.ALWAYS):
                found.append((line.start(3) + len(key + colon), line.end(3)))
        above = text[max(0, data.start() - _FAR) : data.start()].rpartition("apiVersion:")[2]
        if "kind: Secret" in above or text[done : done + _NEAR].lstrip().startswith("kind: Secret"):
            yield from found


def _line_before(text: str, at: int) -> str:
    return text[max(0, at - _NEAR) : at].rpartition("\n")[2]
