"""Tells a word that reports an error from the same word in a test's, resource's or attribute's name."""

from triage.classify.patterns import regex

_REACH = 200
_NAME_CHARACTERS = regex(r"[\w./:#$-]*")
_TEST_NAME = regex(
    r"(?:^|[./:#])(?:[Tt]est(?:[A-Z_0-9])|should[A-Z_])(?!imedOut|ailedDue|ailedException|imeoutExc)"
)
_TEST_CLASS_OR_FILE = regex(r"\w*(?:Tests?|Suite|Spec|IT|\.(?:go|py|java|scala|tf|[jt]s))\b")
_ADDRESS = regex(r"://|^(?:module|data|var|local)\.|^[a-z0-9]+_\w+\.$")
_PLANNED_VALUE = regex(r'[-+~] \S+ = (?:"[^"]*" -> )?"[^"]*$')
_NAME_LABEL = regex(r"(?:[Nn]ame[d:]?|[Aa]ttribute|argument|resource \"\w+\") [\"']$")


def is_in_name(text: str, start: int, end: int) -> bool:
    """Whether `text[start:end]` is, or begins or ends in, part of a name."""
    found = text[start:end]
    lead = text[max(0, start - _REACH) : start]
    before = _glued(lead[::-1])[::-1]
    after = _glued(text[end : end + _REACH])
    first_word = found.partition(" ")[0]
    if ' = "' in lead and _PLANNED_VALUE.search(lead):
        return True
    if not (before or after) and first_word != found:
        return False
    before = before if found[0].isalnum() else ""
    if _TEST_NAME.search(before + first_word) or _ADDRESS.search(before):
        return True
    if first_word.islower() and before[-2:-1].isalnum() and before[-1] in "-_/.":
        return True
    if before[-2:-1].isalnum() and before[-1] == "-" and not before[-2].isdigit():
        return True
    if first_word != found:
        return False
    quoted_word = found.isalpha() and found.islower() and lead[-1:] in ('"', "'", "`")
    goes_on = found.islower() and after[:1] in ("-", "_")
    return quoted_word or goes_on or bool(_TEST_CLASS_OR_FILE.match(after) or _NAME_LABEL.search(lead[-30:]))


def _glued(text: str) -> str:
    match = _NAME_CHARACTERS.match(text)
    return match.group() if match else ""
