"""Judges whether a name is a secret's, and whether a value could be one."""

import re
from enum import Enum, auto
from functools import lru_cache

from triage.classify.patterns import regex


class Secrecy(Enum):
    NONE = auto()
    IF_RANDOM = auto()  # the name may hold a setting, so the value decides
    ALWAYS = auto()


def _any_word(words: str) -> re.Pattern[str]:
    return regex(rf"(?:^|_)(?:{'|'.join(words.split())})s?(?:_|$)")


_WORD_BREAK = regex(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[A-Z][a-z]|[0-9])|-")
_SECRET_WORD = regex(
    r"(.*)(pass(?:word|wd|phrase)|(?<=[_.])(?:pass|pwd)|secret|token|credential|cred(?=s)|key)(s?)"
    r"((?:string|data|value)?(?:[_.].*)?)"
)
_SECRET_KEY = regex(
    r"(?:api|access|private|account|secret|client|master|primary|secondary|shared|signing|license|auth"
    r"|app|application|subscription|encryption|functions|storage|admin)_?$"
)
_PUBLIC_KEY = regex(
    r"(?:^|[_.])(?:partition|sort|hash|range|row|tag|label|annotation|kms|kms_master|crypto|managed|public"
    r"|pub|host|ssh|authorized|object|s_3|bucket|blob|state|cache|idempotency|foreign|unique|duplicate"
    r"|routing|shard|topology|index|map|lookup|group|project|issue|build|resource|metadata|condition|context"
    r"|attribute|config|parameter|property|field|name|invalid|missing|unknown|such|vault)_?$"
)
# Tokens that only name a request or a page.
_PUBLIC_TOKEN = regex(r"(?:request|client|next|page|idempotency|continuation|sync|skip|max|total)_?$")
# After the secret word, these leave it the secret itself.
_SAME_THING = regex(
    r"(?:[_.]?(?:\d++|wo|value|data|string|base|b|json|pem|hash|plain|text|raw|old|new|prod|production|dev"
    r"|staging|test|ci|live|primary|secondary|confirmation|encoded|material|content))*+"
)
# And these make it something about the secret.
_ABOUT_IT = _any_word(
    "id identifier name arn ref reference link url uri endpoint path file dir env var type kind version"
    " length size count policy permission algorithm method mode format source provider vault ring manager"
    " store state status enabled required time date at day second period ttl lifetime validity expiry"
    " expiration expire rotation audience issuer scope header prefix pattern usage spec fingerprint sha"
    " limit error exception found failed invalid denied expired"
)
_PLACEHOLDER = regex(
    r"(?:null|nil|none|true|false|\*+|<\w+>|\[[a-z]+\]|[|>][+-]?)$|\[masked\]"
    r"|projects/|arn:|/subscriptions/|var\.|\$\{|https://[\w.-]+\.vault\.azure\.net/"
    r"|\(?(?:sensitive value|known after apply)|[.~]?/[\w./-]+\.\w{2,5}$",
    re.IGNORECASE,
)
_RANDOM = regex(r"(?=.*[\d!@#$%^*+]|[a-z]+[A-Z].{8}|.{24})(?!\w+(?:Exception|Error)\b).{5,}[^:]$")
_WORDS = regex(r"(?:(?:[A-Z]?[a-z]{2,}+|[A-Z]{2,}+(?![a-z]))\d{0,4}+[ ._/:-]?|\d++(?:[ ._/:-]|$))++")


@lru_cache(maxsize=1024)
def secrecy_of(name: str) -> Secrecy:
    parts = _SECRET_WORD.fullmatch(_WORD_BREAK.sub("_", name).lower())
    if not parts:
        return Secrecy.NONE
    before, word, plural, after = parts.groups()
    same_thing = _SAME_THING.fullmatch(after)
    if not same_thing and ("." in after or _ABOUT_IT.search(after)):
        return Secrecy.NONE
    if word == "token" and _PUBLIC_TOKEN.search(before):
        return Secrecy.NONE
    if word == "key" and after not in ("string", "_string"):  # Google's name for an API key
        if _PUBLIC_KEY.search(before):
            return Secrecy.NONE
        if not _SECRET_KEY.search(before):
            if not (before.endswith("_") and (same_thing or name.isupper())):
                return Secrecy.NONE
            return Secrecy.ALWAYS if name.isupper() and same_thing else Secrecy.IF_RANDOM
    names_others = word.startswith("cred") or (plural and word == "secret")
    return Secrecy.ALWAYS if (same_thing or name.isupper()) and not names_others else Secrecy.IF_RANDOM


def is_placeholder(value: str) -> bool:
    """Whether it only stands for a secret, or says where one is kept."""
    return bool(_PLACEHOLDER.match(value))


def looks_random(value: str) -> bool:
    return bool(_RANDOM.match(value))


def is_secret(value: str, secrecy: Secrecy) -> bool:
    if secrecy is Secrecy.NONE or not value or is_placeholder(value):
        return False
    return secrecy is Secrecy.ALWAYS or (looks_random(value) and not _WORDS.fullmatch(value))
