"""Reduces an error to the one sentence that says what went wrong, without its ids, names and numbers."""

import re
from collections.abc import Iterator

from triage.classify.facts import AZURE_REGION
from triage.classify.patterns import regex
from triage.classify.titles import aside, blank, unmarked

_MOST_WORDS = 24
_SHORT_SENTENCE = 4
_REACH = 400
_LONGEST_SENTENCE = 900  # two of Azure's ids take 400 characters
_SHORTEST_GENERATED = 5
_CLOSERS = ")]}\"'\\"

_CLAUSE_START = regex(r"(?s).*(?:[.!?:;] |[\n\"(\[]|\\n|<Message>)")
_TWO_CLAUSES = regex(r"""(?:^|: |\[')([A-Za-z]+ [\w "'-]{4,50})[:;] [\w ]*$""")
_FULL_STOP = regex(r"\. |\\n")
_UNCLOSED = regex(r"""(?<!\w)["'<\[{](?![ =])""")
_SENTENCE_END = regex(
    r"\n|\.(?:[ ,\"'\\]|$)|\\[rn]|\\*\"(?:[,}\]]| \w+=)|</|,? ?status code: \d| Details:|,? [Rr]equest ?I[Dd]"
    r"| \(Service:| ?\{(?!\})|, [a-z]+[A-Z]\w+$|, (?:invalid|forbidden|conflict)$"
    r"| \(last state| - Install| Activity Id"
)
# What vendors put between an error's code and its message.
_ENVELOPE = regex(
    r"(?s).{0,200}?\b[Mm]essage_?\\*[\"']?(?:[:=>]|=>) ?\\*[\"']?"
    r"|\) when calling the \w+ operation(?: \([^)]*\))?: | desc = | \([\w ]*\) with \w+:\s|[\s\]):,.-]*"
)
_SAYS_ONLY_THAT_IT_FAILED = regex(
    r"(?:(?:\w+ ){1,4}\S*/\S+ failed|An? (?:\w+ )?error occurred)\.(?: |\\n)(?:Error message: )?"
    r"(?=[A-Z][a-z]* [a-z])(?!Please|Try|Retry|Contact|See)"
)
# What test frameworks put before any error.
_PREAMBLE = regex(
    r"(?:[\w.-]+\.go:\d+: |Step \d+(?:/\d+)?,? (?:error: )?|Check failed: |Check \d+/\d+ error: "
    r"|[Ee]rror:\s|\* |Received unexpected error:\s"
    r"|FatalError\{Underlying: |\[?(?:ERROR|FATAL|WARN)\]?:? |Caused by: )*"
)
# Quoted and bracketed text. An apostrophe or a closing quote opens nothing.
_QUOTE = (
    r"""\"(?<![\w\\]")[^"]*"|\\(?<![\w\\].)\\*"[^"]*"|'(?<!\w')[^']*'|`[^`]*`"""
    r"""|\((?:[^()]|\([^()]*\))*+\)|\[(?:[^\[\]]|\[[^\[\]]*\])*+\]|<(?! )(?:[^<>]|<[^<>]*>)*+>"""
    r"|\{(?:[^{}]|\{[^{}]*\})*+\}"
)
_QUOTED = regex(_QUOTE)
_AMOUNT = r"\d[\d.,]* (?i:(?:nano|micro|milli)?sec(?:ond)?s?|min(?:ute)?s?|hours?|[mn]?s)\b"
# Values of several words. A time's unit changes with its size.
_SPACED_VALUE = rf"\b{_AMOUNT}(?:(?:,| and)? +{_AMOUNT})*|\b\d+ (?:time|attempt|retrie|trie)s?\b"
_SET_ASIDE = regex(rf"{_QUOTE}|{_SPACED_VALUE}")
_SET_ASIDE_WITH_REGIONS = regex(rf"{_QUOTE}|{_SPACED_VALUE}|(?<= )(?=[A-Z])(?i:{AZURE_REGION})\b")
# After these words, a quote names a part of the API, and is the same every night.
_LABELS_A_FIELD = regex(
    r"(?i)(?:attribute|argument(?: named)?|field|variable|permissions?|parameter|keyerror:|module named"
    r"|action|use namespace|type|property|block|quota|metric|limit|data source|to become|required"
    r"|reading|value of the) $"
)
_FIELD = regex(r"[A-Za-z][\w.%#:/ \[\]-]{0,80}")
_CONSTANT = regex(r"[A-Z]+(?:_[A-Z]+)*")
_KUBERNETES_OBJECT = regex(
    r"((?:pod|deployment|job|node|service|(?:stateful|daemon|replica)set)s?(?:\.[a-z]+)?/)([a-z\d][a-z\d.-]*)"
)
_TERRAFORM_ADDRESS = regex(r"(?:module\.[^.]+\.)*(?:data\.)?([a-z][a-z0-9]*_[a-z0-9_]+)\.\S+")
_QUALIFIED_CLASS = regex(r"(?:[a-z]\w*\.)+([A-Z][A-Za-z]+)")
# Words, constants, compounds, product names, permissions and operators. Anything else is an id or a value.
_WORD = regex(
    r"[A-Za-z]+(?:['’][a-z]+)?|[a-z]+(?:_[a-z]+)+|[A-Z]+(?:_[A-Z]+)+"
    r"|(?:[A-Z][a-z]+|[A-Z]{2,3})(?:-[A-Za-z][a-z]+)+"
    r"|(?:non|pre|post|re|in|soft|read|sub|multi|auto|on|cross|built|time|self|well)-[a-z]+"
    r"|[A-Za-z]+-(?:type|length|out|only|based|level|specific|defined|known|side|to-date)"
    r"|[a-z]+ing/[a-z]+ing|and/or|read/write|[a-z]+s'"
    r"|(?i:i/o|ec2|s3|ipv[46]|k8s|route53|oauth2|x509|http2|net/http|sha-?256|utf-?8|base64)"
    r"|[a-z0-9]+:[A-Z][A-Za-z]+|[a-z]+(?:\.[a-z][A-Za-z]+){2}"
    r"|[-=<>!&]+"
)
# Letters that only look like a word.
_GENERATED = regex(
    rf"(?i:tf_?(?:test|acc)|acctest)|[Tt]est[A-Z_]|{AZURE_REGION}$"
    r"|(?![a-z]{6,15}(?:ations?|ibility|ically|ability)$)[a-z]{17}|[a-z]*[b-df-hj-np-tv-xz]{6}"
)
_BEFORE_A_NAME = {"named", "name", "name:", "called", "id", "ID"}
_ORDINARY = regex(
    r"(?:is|was|has|must|may|can|cannot|should|does|not|of|in|for|to|or|and|the"
    r"|could|would|will|shall|might|are|were|have|had|do|that|which|who|this|it|itself|a|an|after|before|with"
    r"|without|on|at|by|from|as|but|if|when|while|because|still|also|now|then|never|once|twice|more|exists?"
    r"|name|type|version|quota|limit|size|state|status|count|API|already|did|\w+n't|\w{2,}(?:ed|tion|ly))$"
)
_BEFORE_A_CODE = {"code", "status", "exitcode", "errno", "signal", "error", "code:", "status:", "exitcode:"}
# Stand for a quote while the words around it are judged: one that is kept or blanked, and an aside.
_QUOTE_HERE, _ASIDE_HERE = "\0", "\3"
_HELD = regex(f"[{_QUOTE_HERE}{_ASIDE_HERE}]")
# A sentence that starts with no space before it, as in "12:00:01]Timed out".
_GLUED = regex(r"(.*(?:\\[nt]|[:\]]))([A-Z][a-z]+)")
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
    stop = _SENTENCE_END.search(text, max(start + 1, end - 1), end + _LONGEST_SENTENCE)
    sentence = text[begin : stop.start() if stop else end + _LONGEST_SENTENCE]
    return sentence[_skip(_PREAMBLE, sentence, 0) :]


def sentence_after(text: str, position: int) -> str:
    """The message that follows an error code or a heading."""
    begin = _skip(_PREAMBLE, text, _skip(_ENVELOPE, text, position))
    if empty := _SAYS_ONLY_THAT_IT_FAILED.match(text, begin, begin + _LONGEST_SENTENCE):
        begin = empty.end()
    stop = _SENTENCE_END.search(text, begin, begin + _LONGEST_SENTENCE)
    closes_a_field = begin == position > 0 and text.startswith(tuple(_CLOSERS), begin)
    return "" if closes_a_field else text[begin : stop.start() if stop else begin + _LONGEST_SENTENCE]


def clause_before(text: str, position: int) -> str:
    """The short clause, if any, before the one that holds `position`."""
    match = _TWO_CLAUSES.search(text, max(0, position - 120), position)
    return unmarked(match[1]) if match and not _PREAMBLE.fullmatch(f"{match[1]}: ") else ""


def first_sentence(text: str) -> str:
    begin = _skip(_PREAMBLE, text, 0)
    return sentence_around(text[begin:], 0, 0)


def authors_words(line: str) -> str:
    """A test's message as a marked title: its first sentence, and the next if that one is short.

    What it quotes is a compared value, so that is always a blank, and ends no sentence.
    """
    line = line[_skip(_PREAMBLE, line, 0) :]
    outside_quotes = _QUOTED.sub(lambda quote: "_" * len(quote[0]), line)
    unclosed = _UNCLOSED.search(outside_quotes)
    end = unclosed.start() if unclosed else len(line)
    for stop in _FULL_STOP.finditer(outside_quotes, 0, end):
        if len(line[: stop.start()].split()) > _SHORT_SENTENCE:
            return generalise(line[: stop.start()], keep_constants=False)
    return generalise(line[:end] + ("<>" if unclosed else ""), keep_constants=False).replace(
        blank("<>"), blank("")
    )


def generalise(sentence: str, keep_constants: bool = True) -> str:
    """Marks whatever may differ from one occurrence to the next as a blank, or as an aside if in brackets."""
    sentence = unmarked(sentence)
    quotes: list[str] = []

    def set_aside(quote: re.Match[str]) -> str:
        text, start = " ".join(quote[0].split()), quote.start()
        inner = text.strip("\\\"'`")
        if text[0] == "(":
            quotes.append(text)
            return _ASIDE_HERE
        is_constant = keep_constants and _CONSTANT.fullmatch(inner)
        labelled = text != inner and _LABELS_A_FIELD.search(sentence, max(0, start - 16), start)
        if is_constant or (labelled and _FIELD.fullmatch(inner)):
            quotes.append("'" + re.sub(r"(?<=[.\[])\d+", "N", inner) + "'")
        else:
            quotes.append(blank(text.replace('\\"', '"')))
        return _QUOTE_HERE

    names_a_place = "region" in sentence or "location" in sentence
    held = (_SET_ASIDE_WITH_REGIONS if names_a_place else _SET_ASIDE).sub(set_aside, sentence)
    tokens = held.replace(" :", ":").replace(" ,", ",").split()
    words = [token for token in tokens if token != _ASIDE_HERE][:_MOST_WORDS]
    if len(words) == _MOST_WORDS:  # end with a clause, not in mid-phrase
        ends = [count for count, word in enumerate(words, start=1) if word.endswith((",", ":", ";"))]
        words = words[: ends[-1]] if ends and ends[-1] > _MOST_WORDS / 2 else words
    neighbours = zip(["", *words], [*words[1:], ""], strict=False)
    waiting = iter(quotes)
    general = ""
    for token in tokens:
        if token.startswith(_ASIDE_HERE) and not token[1:].strip(".,:;"):
            general += aside(" " * bool(general) + next(waiting)) + token[1:]
            if token != _ASIDE_HERE:
                next(neighbours, None)
        elif around := next(neighbours, None):
            general += " " + _general_word(token, *around, waiting)
        else:
            break
    return general.strip(" :,;.-")


def _general_word(token: str, previous: str, following: str, quotes: Iterator[str]) -> str:
    # As in "named orders" and "bucket orders does not exist".
    named = previous in _BEFORE_A_NAME or (following in _VERBS and _THINGS.fullmatch(previous))
    if len(token) <= _SHORTEST_GENERATED and not named and token.isalpha():
        return token
    word = token.rstrip(_CLOSERS + ".,:;!?")
    punctuation = token[len(word) :].strip(_CLOSERS)
    word = word.lstrip("([\"'")
    if word in (_QUOTE_HERE, ""):
        return (word and next(quotes)) + punctuation
    if _HELD.search(word):
        return _glued_to_quotes(word, quotes) + punctuation
    if named and not _ORDINARY.match(word) and not _THINGS.fullmatch(word):
        return blank(word) + punctuation
    if _WORD.fullmatch(word):
        return (blank(word) if _GENERATED.match(word) else word) + punctuation
    if word.lstrip("-").isdigit() and len(word) <= 4 and previous.lower() in _BEFORE_A_CODE:
        return word + punctuation
    if kubernetes := _KUBERNETES_OBJECT.fullmatch(word):
        return kubernetes[1] + blank(kubernetes[2]) + punctuation
    if known := _TERRAFORM_ADDRESS.fullmatch(word) or _QUALIFIED_CLASS.fullmatch(word):
        return known[1] + punctuation
    if glued := _GLUED.fullmatch(word):
        return blank(glued[1]) + glued[2] + punctuation
    return blank(word) + punctuation


def _glued_to_quotes(word: str, quotes: Iterator[str]) -> str:
    """As in `expected:<1>`, `item(s)` and `List(1, 2)`."""
    if word[:-1].rstrip(":").isalpha() and word[0].islower():
        quote = next(quotes)
        return word[:-1] + (aside(quote) if word[-1] == _ASIDE_HERE else quote)
    return blank(unmarked(_HELD.sub(lambda _: next(quotes), word)))


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position, position + _REACH)
    return match.end() if match else position
