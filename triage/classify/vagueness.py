"""Whether a message says enough to tell one way of failing from another."""

import re

from triage.classify.categories import Category
from triage.classify.patterns import regex

_EMPTY_PHRASES = regex(
    r"(?:\s|[.:!,;]|one or more (?:sub)?tests failed|failed subtests list:.*|no exception or message provided"
    r"|(?:the )?(?:process|command|script)\b|(?:finished|completed|exited|returned|ended)\b|with\b"
    r"|(?:a )?non-?zero (?:exit )?(?:status|code)(?: \d+)?|(?:error |exit |return )?(?:status|code):? -?\d+"
    r"|(?:check|see) (?:the )?(?:test |console )?(?:logs?|output|std(?:out|err)|system-(?:out|err)).*"
    r"|=== [A-Z]+ +\S+|--- FAIL: .*|(?:the )?(?:test|step|case|suite)s?\b|fail(?:ed|ure)?|error"
    r"|no test result found|assertion|unknown|null|none)*+",
    re.IGNORECASE,
)
_WORD = regex(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}|[^\W\d_a-zA-Z]+")
# Runners say these of any failure.
_EMPTY_WORDS = frozenset(
    """
    an assert assertion be but case code completed error errored exception exit exited expected fail failed
    failure false for got has in is java lang log logs message no non not occurred output process readable
    returned see status test tests the to true unknown was with zero
    """.split()  # noqa: SIM905
)
_SAYS_ONLY_WHAT_FAILED = regex(r"(?i)\b(?:failed|unsuccessful|exit (?:code|status) \S+)\W*$")


def says_nothing(message: str) -> bool:
    """Whether a message tells only that the test failed, as "FAILED" and "exit status 1" do."""
    return bool(_EMPTY_PHRASES.fullmatch(message))


def is_vague(title: str, category: str, cause: str) -> bool:
    """Whether unrelated faults would share this title, as they do "terraform apply failed"."""
    if category == Category.UNKNOWN and _SAYS_ONLY_WHAT_FAILED.search(title):
        return True
    return cause == "test_timeout" or all(word.lower() in _EMPTY_WORDS for word in _WORD.findall(title))
