"""Reduces an error to the one sentence that says what went wrong, without its ids, names and numbers."""

import re

from triage.classify.facts import AZURE_REGION
from triage.classify.patterns import regex

BLANK = "…"
_MOST_WORDS = 24
_REACH = 400
_SHORTEST_GENERATED = 5
_CLOSERS = ")]}\"'\\"

_CLAUSE_START = regex(r"(?s).*(?:[.!?:;] |[\n\"(\[]|\\n|<Message>)")
_SENTENCE_END = regex(
    r"\n|\.(?:[ ,\"'\\]|$)|\\[rn]|\\*\"(?:[,}\]]| \w+=)|</|,? ?status code: \d| Details:|,? [Rr]equest ?I[Dd]"
    r"| \(Service:| ?\{(?!\})|, [a-z]+[A-Z]\w+$|, (?:invalid|forbidden|conflict)$| \(last state"
)
# What vendors put between an error's code and its message.
_ENVELOPE = regex(
    r"(?s).{0,200}?\b[Mm]essage_?\\*[\"']?(?:[:=>]|=>) ?\\*[\"']?"
    r"|\) when calling the \w+ operation(?: \([^)]*\))?: | desc = | \([\w ]*\) with \w+:\s|[\s\]):,.-]*"
)
# What test frameworks put before any error.
_PREAMBLE = regex(
    r"(?:[\w.-]+\.go:\d+: |Step \d+(?:/\d+)?,? (?:error: )?|Check failed: |Check \d+/\d+ error: "
    r"|[Ee]rror:\s|\* |Received unexpected error:\s"
    r"|FatalError\{Underlying: |\[?(?:ERROR|FATAL|WARN)\]?:? |Caused by: )*"
)
# Quoted and bracketed text. An apostrophe or a closing quote opens nothing.
_QUOTED = regex(
    r"""\"(?<![\w\\]")[^"]*"|\\(?<![\w\\].)\\*"[^"]*"|'(?<!\w')[^']*'|`[^`]*`"""
    r"""|\([^()]*\)|\[[^\[\]]*\]|<[^<>]*>"""
)
# After these words, a quote names a part of the API, and is the same every night.
_LABELS_A_FIELD = regex(
    r"(?i)(?:attribute|argument(?: named)?|field|variable|permissions?|parameter|keyerror:|module named"
    r"|action|use namespace|type|property|block|quota|metric|limit|data source|to become|required) $"
)
_FIELD = regex(r"[A-Za-z][\w.%#:/ \[\]-]{0,80}")
_CONSTANT = regex(r"[A-Z]+(?:_[A-Z]+)*")
_TERRAFORM_ADDRESS = regex(r"(?:module\.[^.]+\.)*(?:data\.)?([a-z][a-z0-9]*_[a-z0-9_]+)\.\S+")
_QUALIFIED_CLASS = regex(r"(?:[a-z]\w*\.)+([A-Z][A-Za-z]+)")
# Words, constants, compounds, product names, permissions and operators. Anything else is an id or a value.
_WORD = regex(
    r"[A-Za-z]+(?:'[a-z]+|\(s\))?|[a-z]+(?:_[a-z]+)+|[A-Z]+(?:_[A-Z]+)+"
    r"|(?:[A-Z][a-z]+|[A-Z]{2,3})(?:-[A-Za-z][a-z]+)+"
    r"|(?:non|pre|post|re|in|soft|read|sub|multi|auto|on|cross|built|time)-[a-z]+|[a-z]+ing/[a-z]+ing"
    r"|(?i:i/o|ec2|s3|ipv[46]|k8s|route53|oauth2|x509|http2|net/http)"
    r"|[a-z0-9]+:[A-Z][A-Za-z]+|[a-z]+(?:\.[a-z][A-Za-z]+){2}"
    r"|[-=<>!&]+"
)
# Letters that only look like a word.
_GENERATED = regex(
    rf"(?i:tf_?(?:test|acc)|acctest)|[Tt]est[A-Z_]|[a-z]{{17}}|[a-z]*[b-df-hj-np-tv-xz]{{6}}|{AZURE_REGION}$"
)
_BEFORE_A_NAME = {"named", "name", "name:", "called", "id", "ID"}
_ORDINARY = regex(
    r"(?:is|was|has|must|may|can|cannot|should|does|not|of|in|for|to|or|and|the"
    r"|name|type|version|quota|limit|size|API|already|did|\w+(?:ed|tion))$"
)
_BEFORE_A_CODE = {"code", "status", "exitcode", "errno", "signal", "error", "code:", "status:", "exitcode:"}
_BLANKS = regex(rf"{BLANK}(?:[\s,:;=/-]*{BLANK})+")
_SPACED_REGION = regex(rf"(?<= )(?=[A-Z])(?i:{AZURE_REGION})\b")
_THINGS = regex(
    "service|bucket|cluster|role|instance|subnet|user|topic|table|database|queue|function|network|group|account"
    "|pod|node|project|namespace|secret|key|policy|image|disk|vault|stack|volume|job|server|repository|dataset",
    re.IGNORECASE,
)
_VERBS = {"was", "is", "already", "does", "has", "not", "cannot", "could", "still"}


def sentence_around(text: str, start: int, end: int) -> str:
    """From the start of the clause that holds `text[start:end]` to the end of its sentence."""
    lead = text[max(0, start - _REACH) : start]
    clause = _CLAUSE_START.match(_QUOTED.sub(lambda quote: "_" * len(quote[0]), lead))
    begin = start - len(lead) + (clause.end() if clause else 0)
    stop = _SENTENCE_END.search(text, max(start + 1, end - 1), end + _REACH)
    sentence = text[begin : stop.start() if stop else end + _REACH]
    return sentence[_skip(_PREAMBLE, sentence, 0) :]


def sentence_after(text: str, position: int) -> str:
    """The message that follows an error code or a heading."""
    begin = _skip(_PREAMBLE, text, _skip(_ENVELOPE, text, position))
    stop = _SENTENCE_END.search(text, begin, begin + _REACH)
    closes_a_field = begin == position > 0 and text.startswith(tuple(_CLOSERS), begin)
    return "" if closes_a_field else text[begin : stop.start() if stop else begin + _REACH]


def first_sentence(text: str) -> str:
    begin = _skip(_PREAMBLE, text, 0)
    return sentence_around(text[begin:], 0, 0)


def generalise(sentence: str) -> str:
    """Replaces whatever differs from one occurrence to the next by an ellipsis."""
    kept: list[str] = []

    def set_aside(quote: re.Match[str]) -> str:
        inner = quote[0].strip("\\\"'`")
        labelled = _LABELS_A_FIELD.search(sentence, max(0, quote.start() - 16), quote.start())
        if _CONSTANT.fullmatch(inner) or (labelled and _FIELD.fullmatch(inner)):
            kept.append("'" + re.sub(r"(?<=[.\[])\d+", "N", inner) + "'")
            return "\0"
        return "" if quote[0][0] == "(" else BLANK

    words = _QUOTED.sub(set_aside, sentence.replace("\0", "")).split()[:_MOST_WORDS]
    general = " ".join(map(_general_word, words, ["", *words], [*words[1:], ""]))
    if "region" in general or "location" in general:
        general = _SPACED_REGION.sub(BLANK, general)
    general = general.replace(" :", ":").replace(" ,", ",")
    for quote in kept:
        general = general.replace("\0", quote, 1)
    return _BLANKS.sub(BLANK, general).removeprefix(f"{BLANK}: ").strip(" :,;.-")


def _general_word(token: str, previous: str, following: str) -> str:
    # As in "named orders" and "bucket orders does not exist".
    named = previous in _BEFORE_A_NAME or (following in _VERBS and _THINGS.fullmatch(previous))
    if len(token) <= _SHORTEST_GENERATED and not named and token.isalpha():
        return token
    word = token.rstrip(_CLOSERS + ".,:;!?")
    punctuation = token[len(word) :].strip(_CLOSERS)
    word = word.lstrip("([\"'")
    if word in ("\0", ""):
        return word + punctuation
    if named and not _ORDINARY.match(word) and not _THINGS.fullmatch(word):
        return BLANK + punctuation
    if _WORD.fullmatch(word):
        return (BLANK if _GENERATED.match(word) else word) + punctuation
    if word.lstrip("-").isdigit() and len(word) <= 4 and previous.lower() in _BEFORE_A_CODE:
        return word + punctuation
    known = _TERRAFORM_ADDRESS.fullmatch(word) or _QUALIFIED_CLASS.fullmatch(word)
    return (known[1] if known else BLANK) + punctuation


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position, position + _REACH)
    return match.end() if match else position
