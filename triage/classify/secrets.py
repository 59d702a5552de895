"""Hides keys, tokens and passwords in a log, and leaves its error codes and ids alone."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import re2

from triage.classify.linear import OPTIONS, as_bytes, linear
from triage.classify.patterns import regex

MASK = "[masked]"

_PASSWORD = r"pass(?:word|wd|phrase)|[_.-]pass|[_;]pwd"
_KEY_KINDS = (
    "api|access|private|account|secret|client|master|primary|secondary|shared|signing|license|auth"
    "|app|application|subscription|encryption|functions|storage|admin"
)
_KEY = rf"(?:{_KEY_KINDS})[_-]?key(?:[_-](?:data|base))?|key_?string"
_NAME = rf"(?i:{_PASSWORD}|secret(?:_?(?:string|data|value))?|token|{_KEY})"
_COLOUR = r"(?:\x1b\[[0-9;]*m)*"
_IS = rf"""\\*["']?{_COLOUR}[ \t]*(?:=>|:=|[:=])[ \t]*{_COLOUR}(?:\(string\) \(len=\d+\) )?"""
_QUOTED = r'"((?:[^"\\\n]|\\.)*)"?'
_BARE = r"""([^\s"'\\,;&(<{\[=\x1b][^\s"'\\,;&\x1b]*)"""
_BASE64 = r"[A-Za-z0-9+/=]"
_SCHEMES = "basic|bearer|token|negotiate|sharedkey|apikey|ssws"
_KEY_HEADER = r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----"

# Every group of a pattern is a secret.
_CERTAIN = (
    rf"{_KEY_HEADER}((?:[^-]|-{{1,4}}[^-])+)-----END",
    rf"{_KEY_HEADER}((?:(?:[\s?]|\\n)+{_BASE64}{{20,}})+)",  # a key that the log cuts off
    r"\b((?:AKIA|ASIA)[A-Z0-9]{16})\b",
    r"\b(AIza[\w-]{30,}|ya29\.[\w.-]{10,}|GOCSPX-[\w-]{20,})",
    r"\b(gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|gl(?:pat|rt|cbt|ptt|dt)-[\w-]{16,})",
    r"\b(xox[abeprs]-[\w-]{10,}|[sr]k_(?:live|test)_\w{16,}|sk-(?:proj-|ant-)[\w-]{20,}|sk-[A-Za-z0-9]{32,})",
    r"\b(npm_[A-Za-z0-9]{30,}|pypi-Ag[\w-]{30,}|do[opr]_v1_[0-9a-f]{40,}|hv[sb]\.[\w-]{20,}|pul-[0-9a-f]{40})",
    r"\b(ATATT[\w=-]{20,}|dapi[0-9a-f]{32}|SG\.[\w-]{20,}\.[\w-]{20,}|\w{14}\.atlasv1\.[\w-]{20,})",
    r"\b(hf_[A-Za-z]\w{29,}|(?:whsec|glsa|dckr_pat)_[\w-]{24,}|(?:xapp-\d|tskey-[a-z]+)-[\w-]{16,})",
    r"\b(AGE-SECRET-KEY-1\w+)",
    r"\b(\w{3}\dQ~[\w~.-]{31,34})",  # a Microsoft Entra client secret
    r"\b(eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?)",
    r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/([\w/-]+)",
    r"https?://(\w{20,})@",
    r"\w:([^\s:@]+)@tcp\(",  # Go's MySQL driver
    r"[?&](?:key|code)=([\w%+/=-]{16,})",
    r"(?:PASSWORD|IDENTIFIED BY) '([^'\n]+)'",
    r"\bPwd=([^\s;]+)",
    r"""\b(?:(?:docker|podman|az|oc|cf) login|sshpass)(?: [^\n]*?)? -p ["']?([^\s"']+)""",
    r"""\bmysql\w*(?: -\S+(?: \w\S*)?)* -p["']?([^\s"']+)""",
    rf'"auth\\*": ?\\*"({_BASE64}{{12,}})',  # Docker's config.json
    r"""://[^\s/:@"']*:([^\s/"']+)@""",
    r"(?i:[?&](?:amp;)?(?:sig|signature|x-(?:amz|goog)-(?:signature|credential)))=([\w%+/=.-]+)",
    rf"""(?i:authorization{_IS}["'\[\\]*(?:{_SCHEMES}) +)([\w.~+/=:-]+)""",
    r"\bSignature=([0-9a-f]{64})",
    r"(?i:\b(?:set-)?cookie: )([\w.-]+=[^\r\n]+)",
    r"(?i:<\w*(?:password|secretaccesskey|sessiontoken|secret)>)([^<\n]+)</",
    r"""\bcurl [^\n]*?(?:-u|--user) ["']?[^\s:]+:([^\s"']+)""",
)
# Named like a secret. The value may yet be a placeholder or a reference.
_NAMED = (
    rf"{_NAME}{_IS}{_QUOTED}(?: [-=]> {_QUOTED})?",
    rf'{_NAME}{_IS}\\+"([^"\\\n]+)',
    rf"{_NAME}{_IS}[bu]?'([^'\n]+)",
    rf"{_NAME}{_COLOUR}(?:=| += +){_COLOUR}{_BARE}",
    rf'{_NAME}", ?"value": ?{_QUOTED}',
    rf"{_NAME}' expected {_QUOTED}(?:, got {_QUOTED})?",
    rf"{_NAME}:? was cty\.StringVal\({_QUOTED}(?:\), but now cty\.StringVal\({_QUOTED})?",
    r"""\s--[a-z-]*(?:password|secret|token|api-key) ["']?([^\s"'-][^\s"']*)""",
    rf"(?m)^[ \t?>-]*[\w.-]*(?i:{_PASSWORD}): +(\S+)\r?$",
)
# Also how errors are worded ("reading secret: AccessDenied"), so the value has to look random.
_DOUBTFUL = (
    r"(?m)\bAuthorization: ([\w.~+/=-]{16,})\r?$",
    rf"{_NAME}{_COLOUR}: *{_COLOUR}{_BARE}",
    r"""(?i:\bpassword is):? ["']?([^\s"']+)""",
    r"(?i:\bbearer) +([\w.~+/=-]+)",
)
_PATTERNS = _CERTAIN + _NAMED + _DOUBTFUL

_NO_SECRET = regex(
    r"(?:null|nil|none|true|false|\*+|<\w+>)$|projects/|arn:|/subscriptions/|var\.|\$\{", re.IGNORECASE
)
_RANDOM = regex(r"(?=.*[\d!@#$%^*+]|[a-z]+[A-Z].{8}|.{24})(?!\w+(?:Exception|Error)\b).{5,}[^:]$")
# Tokens that only name a request or a page.
_HARMLESS_NAME = regex(
    r"(?:request|client|next|page|idempotency|continuation|help )[_-]?token$", re.IGNORECASE
)


def mask_secrets(text: str) -> str:
    """Replaces each secret by `[masked]`. Masking twice changes nothing more."""
    masked = _mask_once(text)
    # A match hides any other of the same pattern that overlaps it, until it is masked.
    return text if masked == text else _mask_once(masked)


def _mask_once(text: str) -> str:
    pieces = []
    done = 0
    for start, end in sorted(_secret_spans(text)):
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def _secret_spans(text: str) -> Iterator[tuple[int, int]]:
    data = as_bytes(text)
    any_of, patterns = _compiled()
    for index in any_of.Match(data) or ():
        for match in patterns[index].finditer(data):
            name = text[max(0, match.start() - 16) : match.start() + len("token")]
            for group in range(1, patterns[index].groups + 1):
                start, end = match.span(group)
                if start < end and _is_secret(_PATTERNS[index], name, text[start : min(end, start + 200)]):
                    yield start, end


def _is_secret(pattern: str, name: str, value: str) -> bool:
    if pattern in _CERTAIN:
        return True
    if _NO_SECRET.match(value) or _HARMLESS_NAME.search(name):
        return False
    return pattern in _NAMED or bool(_RANDOM.match(value))


@cache
def _compiled() -> tuple[Any, list[Any]]:
    """One pass tells which patterns occur at all, and in most logs none does."""
    any_of = re2.Set.SearchSet(OPTIONS)
    for pattern in _PATTERNS:
        any_of.Add(pattern.encode())
    any_of.Compile()
    return any_of, [linear(pattern) for pattern in _PATTERNS]
