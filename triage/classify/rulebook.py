"""Loads the built-in rules, and finds the first of them that fits a text."""

import hashlib
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import re2

from triage.classify.categories import CAUSES, Category
from triage.classify.linear import OPTIONS, as_bytes, linear
from triage.classify.names import is_in_name

_FILES = sorted((Path(__file__).parent / "rules").glob("*.toml"))
# The code counts too, so that a fix in it reaches stored messages.
_SOURCES = sorted(path for path in Path(__file__).parent.rglob("*") if path.suffix in (".py", ".toml"))
RULES_VERSION = hashlib.sha256(b"".join(path.read_bytes() for path in _SOURCES)).hexdigest()[:12]

_CATEGORY_OF = {cause: category for category, causes in CAUSES.items() for cause in causes}
_MATCHES_TRIED = 50
_UNLESS_REACH = 40
_WORD_FIRST = re.compile(r"(?:\(\?:)*\w")
# How clients print a status, which stands for `{}`.
_HTTP_FORMS = (
    r'(?:error|status|status ?code|code|http(?:/[\d.]+)?|response)"?[ :=]+{}\b',
    r"(?:responded|replied) with (?:an? |a status of )?{}\b",
    r"but got {} instead",
    r"{} (?:client|server) error",
    r": \[{}\] ",
)
_GRPC_FORMS = (r'error code "?{}"?[,:]',)  # without the comma, it is as likely a program's exit code


class Stage(IntEnum):
    """How specific a rule is. Earlier stages win."""

    VERDICT = auto()  # the test harness's own finding, whatever it goes on to quote
    SHORTAGE = auto()  # capacity, which hides under every kind of code and status
    RUNNER = auto()
    CODE = auto()
    WORDING = auto()
    WAIT = auto()
    STATUS = auto()
    HINT = auto()  # loose words, heard only when nothing else speaks
    FALLBACK = auto()  # no telling words, only who spoke: a test's own line, or an uncaught exception


@dataclass(frozen=True, slots=True)
class Rule:
    id: str
    stage: Stage
    cause: str
    says: str
    example: str
    codes: Sequence[str] = ()  # whole words, in this letter case
    phrases: Sequence[str] = ()  # from the start of a word, in any letter case
    http: str = ""  # the numbers of HTTP statuses
    grpc: str = ""  # the numbers of gRPC statuses
    unless: str = ""  # a phrase that cancels a match which it is close to, unless it is part of a name

    @property
    def category(self) -> Category:
        return _CATEGORY_OF[self.cause]

    @property
    def pattern(self) -> str:
        codes = [rf"\b(?:{code})\b" for code in self.codes]
        statuses = [
            form.format(f"(?:{numbers})")
            for numbers, forms in ((self.http, _HTTP_FORMS), (self.grpc, _GRPC_FORMS))
            for form in forms
            if numbers
        ]
        phrases = [
            rf"\b(?i:{p})" if _WORD_FIRST.match(p) else f"(?i:{p})" for p in (*statuses, *self.phrases)
        ]
        return "|".join(codes + phrases)


class Hit(NamedTuple):
    rank: int  # the rule's place in the order
    rule: Rule
    start: int
    end: int


@cache
def all_rules() -> tuple[Rule, ...]:
    """In the order that they are tried: by stage, then by file name, then as written."""
    rules = []
    for path in _FILES:
        document = tomllib.loads(path.read_text(encoding="utf-8"))
        for entry in document["rule"]:
            rules.append(Rule(stage=Stage[document["stage"].upper()], **entry))
    return tuple(sorted(rules, key=lambda rule: rule.stage))


def describe_rule(rule_id: str) -> str:
    """What a built-in rule recognises, as a short phrase. Empty for any other id."""
    return next((rule.says for rule in all_rules() if rule.id == rule_id), "")


def first_hit(text: str, start: int = 0) -> Hit | None:
    """The earliest rule that matches the text from `start` on, outside any name."""
    data = as_bytes(text).replace(b"\n", b" ").replace(rb"\n", b"  ")
    # Candidates only: the rules after the first that fits never need to run.
    for rank in sorted(_prefilter().Match(data[start:], potential=True) or ()):
        rule, pattern, unless = _compiled(rank)
        for match in islice(pattern.finditer(data, start), _MATCHES_TRIED):
            begin, end = match.span()
            nearby = unless.finditer(data, begin - _UNLESS_REACH, end + _UNLESS_REACH) if unless else ()
            cancelled = any(not is_in_name(text, *words.span()) for words in nearby)
            if not cancelled and not is_in_name(text, begin, end):
                return Hit(rank, rule, begin, end)
    return None


@cache
def _prefilter() -> Any:
    """Tells in one pass which rules have their literal words in a text, so that few need to run."""
    prefilter = re2.Filter()
    for rule in all_rules():
        prefilter.Add(rule.pattern.encode(), OPTIONS)
    prefilter.Compile()
    return prefilter


@cache
def _compiled(rank: int) -> tuple[Rule, Any, Any]:
    rule = all_rules()[rank]
    return rule, linear(rule.pattern), rule.unless and linear(f"(?i){rule.unless}")
