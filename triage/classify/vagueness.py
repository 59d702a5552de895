"""Whether a message says enough to tell one way of failing from another."""

from triage.classify.categories import Category
from triage.classify.patterns import regex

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
_RESULT_LINE = regex(r"(?m)^\s*(?:--- FAIL: |=== [A-Z]+ ).*")


def is_wordless(text: str) -> bool:
    """Such as an empty message, "FAILED" or "exit status 1"."""
    return all(word[0].lower() in _EMPTY_WORDS for word in _WORD.finditer(_RESULT_LINE.sub("", text)))


def is_vague(title: str, category: str, cause: str) -> bool:
    """Whether unrelated faults would share this title, as they do "terraform apply failed"."""
    if category == Category.UNKNOWN and _SAYS_ONLY_WHAT_FAILED.search(title):
        return True
    return cause == "test_timeout" or is_wordless(title)
