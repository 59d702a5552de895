"""Names one way of failing, whatever the ids, names and times in its message."""

import hashlib
from collections.abc import Iterator
from typing import NamedTuple

from triage.classify.categories import Category
from triage.classify.drift import Drift
from triage.classify.error_codes import ErrorCode, error_codes
from triage.classify.gist import BLANK, first_sentence, generalise, sentence_after, sentence_around
from triage.classify.patterns import regex
from triage.classify.rulebook import Hit, Stage

# Raise this with any change that gives a text another signature.
SIGNATURE_VERSION = 1
_LONGEST_TITLE = 140
_LONGEST_LIST = 110

_DRIFT_TITLES = {
    "non_empty_plan": "Plan not empty",
    "inconsistent_result": "Inconsistent result",
    "import_mismatch": "Import differs",
}
_INDEX = regex(r"\.\d+(?=\.|$)|\[\d+\]")
_RANDOM_KEY = regex(r"(?<=\.)[^.]*(?:\d{4}|tf[-_]?(?:test|acc))[^.]*")
_GO_FUNCTION = regex(r"(?m)^[\s│]*(?:\S*/)?([\w.%-]+\.(?:\(\*?\w+\)\.)?\w+)[\w.]*\((?:0x|\{|\.\.\.|\))")
_GO_RUNTIME = ("runtime.", "testing.", "reflect.", "debug.")
_DETAILS = regex(r":\s(?!true')")
_HAS_WORDS = regex(r"[A-Za-z]{3}")
_COMPLAINS = regex(r"(?im)^.{0,300}?(?:error|fail|unable|cannot|could not|exception)")


class Signature(NamedTuple):
    key: str
    title: str


def sign(title: str, *distinctions: str) -> Signature:
    """Failures share a signature when they share a title and everything else that sets them apart."""
    digest = hashlib.sha256("\n".join([title, *distinctions]).encode(errors="replace")).hexdigest()
    if len(title) > _LONGEST_TITLE:
        title = title[: _LONGEST_TITLE - 1].rsplit(" ", 1)[0].rstrip(f" ,:{BLANK}") + BLANK
    return Signature(f"v{SIGNATURE_VERSION}-{digest[:12]}", title)


def sign_drift(cause: str, drifts: list[Drift]) -> Signature:
    """Takes in every drifting attribute, so that no two sets of them share a signature."""
    attributes = {
        f"{drift.resource}.{_RANDOM_KEY.sub('*', _INDEX.sub('', change.name))}".lstrip(".")
        for drift in drifts
        for change in drift.changes
    }
    names = sorted(attributes or {f"{drift.resource} {drift.action}".strip() for drift in drifts})
    listed = ", ".join(names)
    if len(listed) > _LONGEST_LIST and len(names) > 1:
        listed = f"{names[0]} and {len(names) - 1} more"
    return sign(_joined(_DRIFT_TITLES[cause], listed), *names)


def error_title(text: str, hit: Hit, code: ErrorCode | None) -> str:
    """The error's code and its gist. What was being attempted is left out: one fault breaks many things."""
    gists = map(generalise, _candidate_sentences(text, hit, code))
    gist = next((gist for gist in gists if _HAS_WORDS.search(gist)), hit.rule.says)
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


def complaint_start(text: str) -> int:
    """Where the first line that complains of anything begins, for a text that no rule knows."""
    complaint = _COMPLAINS.search(text)
    return complaint.start() if complaint else 0


def unknown_title(text: str, code: ErrorCode | None) -> str:
    gist = generalise(first_sentence(text))
    return _with_code(code, gist if _HAS_WORDS.search(gist) else "No readable error")


def panicking_function(log: str) -> str:
    """The innermost Go function outside the runtime: every nil dereference has the same message."""
    start = log.find(" [running]:")
    lines = log[start : start + 4000].splitlines() if start >= 0 else []
    functions = (match[1] for line in lines if (match := _GO_FUNCTION.match(line[:300])))
    return next((function for function in functions if not function.startswith(_GO_RUNTIME)), "")


def _with_detail(text: str, hit: Hit) -> str:
    """A short heading, such as Terraform's "Unsupported argument", means little without the line below."""
    sentence = sentence_around(text, hit.start, hit.end)
    heading, _, rest = text.partition("\n")
    if rest and heading == f"Error: {sentence}" and len(sentence.split()) <= 6:
        return _joined(sentence.rstrip(":"), sentence_after(rest, 0))
    return sentence


def _with_code(code: ErrorCode | None, gist: str) -> str:
    if not code or code.value in gist:
        return gist
    return _joined(f"Error {code.value}" if code.value.isdigit() else code.value, gist)


def _joined(head: str, tail: str) -> str:
    return f"{head}: {tail}" if tail else head
