"""Titles a check, wait or uncaught exception by where it happened and what its author wrote.

A cloud's error is left alone, as it is the same fault whoever ran into it.
"""

from triage.classify.categories import Category
from triage.classify.frames import go_file, own_frame, panicking_function
from triage.classify.lines import read_line
from triage.classify.patterns import regex
from triage.classify.rulebook import Rule
from triage.classify.statements import (
    exception_statement,
    has_message,
    is_helpers_wait,
    library_error,
    retried_statement,
    tool_statement,
)
from triage.classify.titles import plain, unmarked

_ABOVE, _BELOW = 20_000, 60_000  # characters. pytest prints the source of every function on the stack.
_LINES_ABOVE, _LINES_BELOW = 12, 40
_LONGEST_LINE = 600  # bounds the work of every pattern that reads these lines
_FEW_WORDS = 4

_SOURCE_LISTING = regex(r"(?:> *)?\d+ ?\||\^+$")
_TERRAFORM = regex(r"\bStep \d|Check \d+/\d+ error|[Ww]aiting for state|FatalError\{")
_REMOTE = regex(
    r"context deadline|i/o timeout|\bdial |[Cc]onnect|Socket|[Rr]ead ?[Tt]ime|Client\.Timeout|DEADLINE"
    r"|handshake|https?://|HTTP|TIMEDOUT|rpc error|amazon|boto|azure"
    r"|google\.(?:api|cloud)|kubernetes\.client|fabric8"
    r"|(?:API|Api|Client|Service|Server|Http|Rpc|Response|Status\w*|Waiter|Juju\w*)(?:Error|Exception)"
)
# A language's own exceptions, whose words a rule may have taken for a service's refusal.
_BUILT_IN = regex(
    r"\b(?:Illegal(?:State|Argument)|NoSuchElement|UnsupportedOperation|NumberFormat)Exception"
    r"|\b(?:Assertion(?:Failed)?|Value|Key|Type|Attribute|Lookup|FileNotFound)Error|\bTestFailedException"
)
_EXPECTED_WORDS = regex("^(assert .* == )\1('[A-Za-z .]+')\2$")
_WAIT_IN_THE_TEST = regex(r"passed to (?:eventually|failAfter)")


def own_title(log: str, line: str, rule: Rule | None, title: str, names_a_resource: bool = False) -> str:
    """A marked title for the error in `line`, which has no vendor's code. Empty if a service is to blame.

    `title` is the general one, which serves if no tool's wording is known.
    """
    category = rule.category if rule else Category.UNKNOWN
    if category is Category.CRASH and (function := panicking_function(log)):
        return f"{function}: {title}"
    if rule and not _may_be_own(rule, line):
        return ""
    lines, at = _lines_around(log, line)
    text = "\n".join(lines[max(0, at - _LINES_ABOVE) : at + _LINES_BELOW])
    may_be_remote = category not in (Category.CRASH, Category.ASSERTION) and not is_helpers_wait(text)
    if may_be_remote and (names_a_resource or _REMOTE.search(line) or _TERRAFORM.search(text)):
        return ""
    said = "" if category is Category.CRASH else retried_statement(lines) or tool_statement(text)
    is_check_or_wait = category in (Category.TIMEOUT, Category.ASSERTION)
    is_check_or_wait |= bool(said) and "nexpected error:" not in text
    said = said or library_error(text) or exception_statement(lines, at) or title
    frame = own_frame(lines, at, root_cause=not is_check_or_wait)
    if not frame and is_check_or_wait:
        frame = go_file(lines, at, has_message(text) and len(plain(said).split()) > _FEW_WORDS)
    # With no frame, only the expected words tell one bare comparison from another.
    return f"{frame}: {said}" if frame else _EXPECTED_WORDS.sub(r"\1\2", said)


def _may_be_own(rule: Rule, line: str) -> bool:
    if rule.cause == "test_timeout":
        return bool(_WAIT_IN_THE_TEST.search(line))
    if rule.category in (Category.INVALID_CONFIG, Category.CONFLICT):
        return bool(_BUILT_IN.search(line))
    # Terraform's checks name their resource and attribute, and memory runs out wherever it happens to.
    is_own = rule.category in (Category.ASSERTION, Category.CRASH, Category.TIMEOUT)
    return is_own and rule.cause != "oom" and rule.id != "state-check"


def _lines_around(log: str, line: str) -> tuple[list[str], int]:
    """One test's failure, with its stack but no decoration, and the index of `line` in it."""
    start = log.rfind("\n", 0, max(0, log.find(line))) + 1
    above: list[str] = []
    for raw in reversed(log[max(0, start - _ABOVE) : start].splitlines()):
        kind, words = read_line(unmarked(raw[:_LONGEST_LINE]))
        if words and not _SOURCE_LISTING.match(words):
            above.append(words)
        if kind == "title":
            break
    below: list[str] = []
    in_stack = False
    for raw in log[start : start + _BELOW].splitlines():
        kind, words = read_line(unmarked(raw[:_LONGEST_LINE]))
        if below and (kind == "aside" or (in_stack and kind in ("chatter", "debug"))):
            break  # the test's output, which may hold other stack traces
        if not below or (words and not _SOURCE_LISTING.match(words)):
            below.append(words)
        if kind == "title" and len(below) > 1:
            break
        in_stack = in_stack or kind == "frame"
    return [*reversed(above), *(below or [""])], len(above)
