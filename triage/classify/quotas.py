"""Reads which quota ran out, its numbers, and whether it is global, regional or zonal."""

import re

from triage.classify.patterns import regex

_Q = r"\\{0,3}['\"]"
_LIMIT_WORD = r"(?:[Qq]uota|[Ll]imit)"
# A name in plain words. It runs up to the first word that joins it to the rest of the sentence.
_JOINING = (
    "a|an|the|this|that|your|you|its|their|my|of|for|in|on|at|to|by|per|from|with|within|under|across|and|or"
    "|but|is|are|was|were|has|have|had|been|be|will|would|can|cannot|may|not|no|allowed|reached|exceed|exceeds"
    "|exceeded|exceeding|reach|hit|permitted|already|quotas?|limits?|because|due|as|than|which|when|while"
    "|please|error|current|maximum|max|available|insufficient|enough|left|more|over|if|since|it|supported"
    "|status|requestid|allotted"
)
_WORD = rf"(?!(?i:{_JOINING})(?![\w/-]))[A-Za-z]\w{{0,60}}+(?:[./-][A-Za-z]\w{{0,40}}+){{0,5}}+"
_WORDS = rf"(?<![\w./\\-])({_WORD}(?: {_WORD}){{0,6}})"
_RAN_OUT = (
    r"(?i:(?:(?:has|have|had|is|are|was|were|would|will|been|be) ){0,3}(?:exceeded|reached|exhausted|hit))"
)
_DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,5}(?!\d)|\d{1,18})(?:\.\d{1,9})?"
_COUNT = rf"[(\['\"]?{_DIGITS}[)\]'\"]?"

# Best first: a message often names its quota in more than one way.
_NAMES = [
    regex(pattern)
    for pattern in (
        # A name of the vendor's, quoted or in a field.
        rf"[Qq]uota (?:metric |limit |group |(?:for|of) (?:resource )?)?{_Q}([A-Za-z][^'\"\\]{{0,100}}){_Q}",
        r"exceeding (?:approved |quota limits of )([\w -]{1,60}?)(?: quota|\.)",
        r"Current Limit \(([^)]{1,60})\)",
        rf"(?:[Ss]ervice|[Rr]esource|exceeds?|exceeded) (?:the )?limit (?:for )?{_Q}([^'\"\\]{{1,100}}){_Q}",
        rf"nsufficient (?:\w+ quota to satisfy request: resource )?{_Q}(\w{{1,60}}){_Q}",
        rf"{_Q}([A-Za-z][\w ./-]{{1,80}}){_Q} {_LIMIT_WORD}\b",
        r"exceeded quota: [\w.-]{1,80}, requested: ([\w./-]{1,80})=",
        r"(?:limits? (?:were|was) exceeded|quotas? (?:were|was) exceeded|quota to consume|quota limits): "
        r"([a-z][\w./-]{1,100}\w)",
        rf"[Qq]uota exceeded for (?:resources?:? \[?u?(?:{_Q})?)([A-Za-z][\w-]{{1,40}})",
        rf"exceeds allowed ([\w-]{{1,60}}) quota|[Qq]uota exceeded for {_WORDS}(?:[:,]| ?\()",
        r"[Qq]uota (?:limit |for )?([A-Z][A-Za-z\d]*[A-Z_][\w-]{1,80})(?::| (?:has been )?exceeded)",
        rf"(?i:quota[_ ]?(?:name|id|metric)|limit[_ ]?name)"
        rf"(?:{_Q})? ?[:=] ?(?:{_Q})?([A-Za-z][\w./-]{{1,100}}\w)",
        r"\b([A-Z][A-Z\d]{1,30}(?:_[A-Z\d]{1,30}){1,8}) quota\b",
        r"[Qq]uota (?:limit |metric )?([a-z][\w-]{1,40}(?:[./][\w-]{1,60}){1,6}) (?:has been )?exceeded",
        # What is counted, in words.
        r"maximum number of ([A-Za-z][A-Za-z -]{1,60}?) (?:has|have) been",
        r"\bin quota ([A-Z][\w ().-]{1,80}?),",
        rf"(?i:max(?:imum|\.)?|limit (?:on|for|of) the|allowed|permitted)(?: allowed| permitted)?"
        rf" (?:number|amount|count) of (?:allowed |{_COUNT} )?{_WORDS}",
        rf"(?:more than|at most|up to|maximum of|only (?:have|create)|limited to|[Oo]nly)"
        rf" {_COUNT} (?:[KMGT]i?B of )?{_WORDS}",
        rf"[Nn]umber of {_WORDS}[^.]{{0,80}}?(?:exceed|reache|limit|quota)",
        rf"(?:[Ii]nsufficient|[Nn]ot enough|not have (?:enough|sufficient)|[Oo]ut of) {_WORDS} quota",
        rf"(?i:exceed(?:s|ed|ing)?|reach(?:ed|es)?|hit|over|than|has an?) (?:(?:the|your|its|their|current"
        rf"|maximum|max|allowed|allotted|available) ){{0,4}}{_WORDS} {_LIMIT_WORD}",
        rf"{_WORDS} {_LIMIT_WORD}s?(?: \(?(?:of )?{_COUNT})?"
        rf"(?: (?:for|in|on|of|per) [^.:]{{1,80}}?)? {_RAN_OUT}",
        rf"{_LIMIT_WORD}(?: of|:)? {_COUNT} {_WORDS}",
        rf"{_LIMIT_WORD}(?: {_RAN_OUT}| of {_COUNT})? (?:for|on|of)"
        rf" (?:the |maximum |max |number of ){{0,3}}{_WORDS}",
        rf"{_WORDS} (?:[Qq]uota|[Ll]imit) (?:of|is) \d",
        rf"(?:[Cc]reating|[Aa]dding) (?:an? |another |this )(?:new )?{_WORDS}"
        rf" [^.]{{0,40}}?over (?:the )?quota",
        rf"(?:[Tt]oo many|[Mm]ax(?:imum)?) {_WORDS}",
        rf"{_WORDS} (?:{_RAN_OUT}|exceeds?) (?:the |its |your )?(?:{_LIMIT_WORD}|maximum)",
        # An error code that says what it counts.
        r"\b(?:Quota|Limit)Exceed(?:ed)?\.([A-Z]\w{1,60})|\bTooMany([A-Z]\w{1,60}?)(?:Exception|Fault)?\b",
        r"\b([a-z][a-z_]{1,60}?)_(?:limit|quota)_(?:exceeded|reached)\b",
        r"\b(?:Max(?:imum)?)?(?:NumberOf)?([A-Z][A-Za-z\d]{1,60}?)(?:Count|Quota|Limit){1,2}(?:Exceed|Reached)",
    )
]
# Words that say whose quota it is or what was tried, and not what it counts.
_NO_NAME = regex(
    r"(?i)(?:(?:subscriber|"
    r"resources?|services?|account(?:-level)?|subscription|tenant|tenancy|user|organi[sz]ation"
    r"|region(?:al)?|zon(?:e|al)|global|rate|api|requests?|requested|operation|usage|total|specified|default"
    r"|approved|additional|sufficient|new|hard|soft|following|retries|retry|attempts?|times|metric|plan|allowable"
    r"|creating|create|failed|one|some|all|increase|count|number|value|message|code|details|client) ?)+"
)

_UNITS = {"m": 0.001, "k": 10**3, "M": 10**6, "G": 10**9, "Ki": 2**10, "Mi": 2**20, "Gi": 2**30, "Ti": 2**40}
_NUMBER = rf"[(\['\"]{{0,2}}({_DIGITS})(?![\d-]|\.\d)"
_IS = rf"(?: \([^)]{{1,60}}\))?(?:{_Q})?(?: ?[:=]| is| of| was)? ?(?:{_Q})?"
_NUMBERS = {
    "limit": (
        rf"(?<!new )\b(?:current limit|(?:quota_?)?limit_?value|maximum allowed|max(?:imum)? limit)"
        rf"{_IS}{_NUMBER}",
        rf"(?:\bused {_DIGITS}(?:, \d+){{0,5}} of |\({_DIGITS}/){_NUMBER}",
        rf"(?:(?:create|have|add|allocate|attach|contain|exceed|no|allow)\w* (?:\w+ ){{0,2}}more than|at most"
        rf"|only (?:have|create)(?: up to)?|limited to|up to|only(?= \d+ [^.]{{1,60}}(?:allowed|can be)))"
        rf" {_NUMBER}",
        rf"(?<!new )(?<!requested )(?<!required )(?<!remaining )(?<!available )(?<!vcpu )"
        rf"\b(?:limit|quota|maximum|max|allowed){_IS}{_NUMBER}",
        rf"\b(?:limit|quota) (?:of|is) {_NUMBER}",
        rf"\b(?:limit|quota) '[^']{{1,100}}' is {_NUMBER}",
        rf"\b(?:limit|quota|maximum number) (?:for|of|on) [\w -]{{1,60}}?(?: is|:| ?(?=\()) ?{_NUMBER}",
        rf"\b(?:maximum number of|limit exceeded[:,.]?|exceeds? (?:the )?) ?{_NUMBER}",
    ),
    "usage": (
        rf"\b(?:usage|utili[sz]ation|in[ _]use|used|consumed|allocated|currently (?:have|has|using)"
        rf"|already (?:have|has|contains)|contains already"
        rf"|current(?:(?: \w+){{0,3}} count| value)?){_IS}{_NUMBER}",
        rf"\(({_DIGITS})/{_DIGITS}\)",
        rf"{_NUMBER}\w? (?:\w+ )?(?:has been consumed"
        rf"|(?:are |is )?(?:already |currently )?(?:in use|used)\b)",
    ),
    "requested": (
        rf"\b(?:additional required|amount required(?: for this deployment)?|request delta|requested quota"
        rf"|(?<!limit )required|requested(?: amount| count| value)?|requires?|requesting){_IS}{_NUMBER}",
        rf"\brequested more [\w ]{{1,40}} \({_NUMBER}",
        rf"\bwhich maps to {_NUMBER}",
    ),
}
_NUMBER_PATTERNS = {key: [regex(each, re.IGNORECASE) for each in forms] for key, forms in _NUMBERS.items()}
_KUBERNETES = {"limit": "limited", "usage": "used", "requested": "requested"}
_SHORT_BY = regex(rf"has a quota of '({_DIGITS})' with '({_DIGITS})' available")

_ESCAPED_SPACE = regex(r"\\{1,4}[rnt]")

_GLOBAL = regex(
    r"(?i)\bglobally\b|\bglobal (?:quota|limit)|\b(?:region|location)\W{1,8}global\b|[_ ]all[_ ]regions\b"
)
_ZONAL = regex(
    r"(?i)\bzonal\b|per[ _-]?(?:availability[ _-]?)?(?:zone|domain)|project[_-]zone|\bzone:\w|\bAD-\d"
    r"|(?:limit|quota)\b.{0,100}?\b(?:in|for) (?:the |this )?(?:availability )?zone\b"
)
_REGIONAL = regex(r"(?i)limit:? [\d.]+ in region|regional quota")


def quota_facts(text: str) -> dict[str, str | float]:
    """The `quota`'s name, its `limit`, its `usage` and how much was `requested`, where the text says."""
    text = _ESCAPED_SPACE.sub(" ", text)
    name = _name(text)
    numbers = _kubernetes_numbers(text, name) if ", requested: " in text and "=" in text else {}
    return ({"quota": name} if name else {}) | (numbers or _numbers(text))


def places_outside_quota(text: str) -> tuple[str, ...]:
    """Which of `zone` and `region` say only where the resource was, and not where the quota applies."""
    if _REGIONAL.search(text):
        return ("zone",)
    if _GLOBAL.search(text):
        return "zone", "region"
    return () if _ZONAL.search(text) else ("zone",)


def _name(text: str) -> str:
    names = (match[match.lastindex or 0] for pattern in _NAMES for match in pattern.finditer(text))
    return next((name for name in names if not _NO_NAME.fullmatch(name)), "")


def _numbers(text: str) -> dict[str, float]:
    numbers = {}
    for key, patterns in _NUMBER_PATTERNS.items():
        if match := next(filter(None, (pattern.search(text) for pattern in patterns)), None):
            numbers[key] = _number(match[1])
    if "usage" not in numbers and (match := _SHORT_BY.search(text)):
        numbers["usage"] = _number(match[1]) - _number(match[2])
    return numbers


def _kubernetes_numbers(text: str, name: str) -> dict[str, float]:
    """From lists such as `used: cpu=500m,memory=1Gi`, in cores and bytes."""
    amount = rf"(?:\S{{1,300}}?,)??{re.escape(name)}=(\d{{1,18}}(?:\.\d{{1,9}})?)({'|'.join(_UNITS)})?\b"
    matches = {key: re.search(f"{word}: {amount}", text) for key, word in _KUBERNETES.items()}
    return {key: _number(match[1], _UNITS.get(match[2], 1)) for key, match in matches.items() if match}


def _number(digits: str, unit: float = 1) -> float:
    number = round(float(digits.replace(",", "")) * unit, 6)
    return int(number) if number.is_integer() else number
