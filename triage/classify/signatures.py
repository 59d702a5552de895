"""Names one way of failing, whatever the ids, names and times in its message."""

import hashlib
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from triage.classify.categories import Category
from triage.classify.drift import Drift
from triage.classify.error_codes import ErrorCode, error_codes
from triage.classify.gist import clause_before, first_sentence, generalise, sentence_after, sentence_around
from triage.classify.patterns import regex
from triage.classify.rulebook import Hit, Stage
from triage.classify.statements import library_error
from triage.classify.titles import Title, aside, blank, plain, shortened, unmarked

# Raise this with any change that gives a text another signature.
SIGNATURE_VERSION = 2
KEY_PREFIX = f"v{SIGNATURE_VERSION}-"
# The titles of texts that say nothing.
NO_MESSAGE, NO_ERROR, NO_READABLE_ERROR = "No message", "No error in the output", "No readable error"
_MOST_LISTED = 60
_FEW_WORDS = 5

_DRIFT_TITLES = {
    "non_empty_plan": "Plan not empty",
    "inconsistent_result": "Inconsistent result",
    "import_mismatch": "Import differs",
}
_INDEX = regex(r"\.\d+(?=\.|$)|\[\d+\]")
_RANDOM_KEY = regex(r"(?<=\.)[^.]*(?:\d{4}|tf[-_]?(?:test|acc))[^.]*")
_DETAILS = regex(r":\s(?!true')")
_HAS_WORDS = regex(r"[A-Za-z]{3}")
_COMPLAINS = regex(r"(?im)^.{0,300}?(?:error|fail|unable|cannot|could not|exception)")
_MISSING_TOOL = regex(r"""([A-Za-z][\w.+-]{0,40})\\?["']?: (?:executable file|command) not found""")
_VAGUE = regex(r"(?i)\bone (?:or more|of the)\b|error occurred")
_OPERATION = regex(r"\b(?:creating|updating|deleting|retrieving|reading)(?:/\w+)? [A-Z]\w*(?: [A-Z]\w*){0,5}")
_AWAITED = regex(
    r"\b(?:[Ww]aiting for|[Cc]reating|[Uu]pdating|[Dd]eleting) (?:the )?((?:[a-z]+ ){1,3})[(\"'](?!Client)"
)


class Signature(NamedTuple):
    key: str
    title: str
    title_parts: Title


def sign(marked: str, *distinctions: str) -> Signature:
    """Failures share a signature when they share a title's pattern and all their `distinctions`."""
    title = Title.from_marked(marked)
    digest = hashlib.sha256("\n".join([title.pattern, *distinctions]).encode(errors="replace")).hexdigest()
    return Signature(KEY_PREFIX + digest[:12], shortened(title.in_full()), title)


def sign_drift(cause: str, drifts: list[Drift]) -> Signature:
    """Takes in every drifting attribute, so that no two sets of them share a signature."""
    attributes = {
        f"{drift.resource}.{_RANDOM_KEY.sub('*', _INDEX.sub('', change.name))}".lstrip(".")
        for drift in drifts
        for change in drift.changes
    }
    names = sorted(attributes or {f"{drift.resource} {drift.action}".strip() for drift in drifts})
    listed = ", ".join(_abridged(name, before) for before, name in pairwise(["", *names[:_MOST_LISTED]]))
    return sign(_joined(_DRIFT_TITLES[cause], unmarked(listed)), *names)


def _abridged(name: str, before: str) -> str:
    """Leaves out the block, or else the resource, if the name before it in a list has the same."""
    for shared in (name.rpartition(".")[0], name.partition(".")[0]):
        if shared and shared != name and before.startswith(f"{shared}."):
            return name.removeprefix(f"{shared}.")
    return name


def error_title(text: str, hit: Hit, code: ErrorCode | None) -> str:
    """The error's code and its gist. The operation is at most an aside, as one fault breaks many."""
    if title := library_error(text):
        return title
    gists = map(generalise, _candidate_sentences(text, hit, code))
    gist = next((gist for gist in gists if _HAS_WORDS.search(plain(gist))), "")
    if not gist:
        return _with_code(code, hit.rule.says)
    if hit.rule.cause == "dependency" and (tool := _MISSING_TOOL.search(text, 0, hit.end)):
        return f"{tool[1]}: {gist}"
    if hit.rule.category not in (Category.TIMEOUT, Category.CAPACITY):
        is_short = len(plain(gist).split()) <= _FEW_WORDS
        clause = clause_before(text, hit.start) if is_short and not code else ""
        if clause and clause not in gist:
            gist = aside(f"{clause}: ") + gist
        if (is_short or _VAGUE.search(gist)) and (operation := _OPERATION.search(text, 0, hit.start)):
            gist += aside("" if operation[0] in gist else f" ({operation[0]})")
    return _with_code(code, gist)


def _candidate_sentences(text: str, hit: Hit, code: ErrorCode | None) -> Iterator[str]:
    matched = text[hit.start : hit.end]
    is_phrase = len(matched.split()) > 1
    if hit.rule.cause == "test_timeout" or (hit.rule.cause == "stockout" and not is_phrase):
        return  # the rest of these messages only tells which test, size or zone it was this time
    if matched.startswith("["):
        return  # a bare tag, such as Go's [build failed]
    if code and (not is_phrase or hit.rule.stage >= Stage.STATUS):
        yield sentence_after(text, code.end)
        yield from (sentence_after(text, other.end) for other in error_codes(text, hit))
    if hit.rule.category is Category.TIMEOUT and (details := _DETAILS.search(text, hit.end)):
        text = text[: details.start()]  # how far things had got differs every night
    yield _with_detail(text, hit)


def with_quota(title: str, quota: str) -> str:
    if quota not in plain(title) and quota in unmarked(title):
        title = title.replace(blank(word := quota.split()[0]), word)
    return title if quota in plain(title) else f"{unmarked(quota)} quota: {title}"


def with_awaited(title: str, lead: str, awaited: str, facts: Mapping[str, Any]) -> str:
    """Puts a wait's resource first. `lead` comes before the time-out; `awaited` is the provider's name."""
    resource = facts.get("resource", "")
    # Many services have an "Instance" or a "Cluster", which only its Terraform type tells apart.
    subject = awaited if " " in awaited else resource or awaited
    if not subject and (named := _AWAITED.search(lead)):
        subject = named[1].strip()
    return title if subject in plain(title) else f"{subject}: {title}"


def complaint_start(text: str) -> int:
    """Where the first line that complains of anything begins, for a text that no rule knows."""
    complaint = _COMPLAINS.search(text)
    return complaint.start() if complaint else 0


def unknown_title(text: str, code: ErrorCode | None) -> str:
    gist = library_error(text) or generalise(first_sentence(text))
    return _with_code(code, gist if _HAS_WORDS.search(plain(gist)) else NO_READABLE_ERROR)


def _with_detail(text: str, hit: Hit) -> str:
    """A short heading, such as Terraform's "Unsupported argument", means little without the line below."""
    sentence = sentence_around(text, hit.start, hit.end)
    heading, _, rest = text.partition("\n")
    if rest and heading == f"Error: {sentence}" and len(sentence.split()) <= 6:
        return _joined(sentence.rstrip(":"), sentence_after(rest, 0))
    return sentence


def _with_code(code: ErrorCode | None, gist: str) -> str:
    if not code or code.value in plain(gist):
        return gist
    return _joined(f"Error {code.value}" if code.value.isdigit() else code.value, gist)


def _joined(head: str, tail: str) -> str:
    return f"{head}: {tail}" if tail else head
