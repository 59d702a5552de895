"""Names one way of failing, whatever the ids, names and times in its message."""

import hashlib
import re
from typing import NamedTuple

from triage.classify.drift import Drift
from triage.classify.error_codes import ErrorCode
from triage.classify.gist import BLANK, first_sentence, generalise, sentence_after, sentence_around
from triage.classify.rulebook import Hit, Stage

# Raise this with any change that gives a text another signature.
SIGNATURE_VERSION = 1
_LONGEST_TITLE = 140

_DRIFT_TITLES = {
    "non_empty_plan": "Plan not empty",
    "inconsistent_result": "Inconsistent result",
    "import_mismatch": "Import differs",
}
_INDEX = re.compile(r"\.\d+(?=\.|$)|\[\d+\]")
_RANDOM_KEY = re.compile(r"(?<=\.)[^.]*(?:\d{4}|tf-?(?:test|acc))[^.]*")
_GO_FUNCTION = re.compile(r"(?m)^[\s│]*(?:\S*/)?([\w.%-]+\.(?:\(\*?\w+\)\.)?\w+)[\w.]*\((?:0x|\{|\.\.\.|\))")
_GO_RUNTIME = ("runtime.", "testing.", "reflect.", "debug.")
_COMPLAINS = re.compile(r"(?im)^.{0,300}?(?:error|fail|unable|cannot|could not|exception)")


class Signature(NamedTuple):
    key: str
    title: str


def sign(title: str, *distinctions: str) -> Signature:
    """Failures share a signature when they share a title and everything else that sets them apart."""
    digest = hashlib.sha256("\n".join([title, *distinctions]).encode(errors="replace")).hexdigest()
    if len(title) > _LONGEST_TITLE:
        title = title[: _LONGEST_TITLE - 1].rsplit(" ", 1)[0].rstrip(f" ,:{BLANK}") + BLANK
    return Signature(f"v{SIGNATURE_VERSION}-{digest[:12]}", title)


def drift_title(cause: str, drifts: list[Drift]) -> str:
    """Lists every drifting attribute, so that no two sets of them share a signature."""
    names = set()
    for drift in drifts:
        attributes = {_RANDOM_KEY.sub("*", _INDEX.sub("", change.name)) for change in drift.changes}
        names |= {f"{drift.resource}.{attribute}".lstrip(".") for attribute in attributes}
    names = names or {f"{drift.resource} {drift.action}".strip() for drift in drifts}
    return _joined(_DRIFT_TITLES[cause], ", ".join(sorted(names)))


def error_title(text: str, hit: Hit, code: ErrorCode | None) -> str:
    """The error's code and its gist. What was being attempted is left out: one fault strikes many things."""
    is_phrase = " " in text[hit.start : hit.end].replace("\n", " ").strip()
    gist = ""
    if code and (not is_phrase or hit.rule.stage >= Stage.STATUS):
        gist = generalise(sentence_after(text, code.end))
    if not gist.strip(BLANK):
        gist = generalise(_with_detail(text, hit))
    if not code or code.value in gist:
        return gist or hit.rule.says
    return _joined(f"Error {code.value}" if code.value.isdigit() else code.value, gist)


def complaint_start(text: str) -> int:
    """Where the first line that complains of anything begins, for a text that no rule knows."""
    complaint = _COMPLAINS.search(text)
    return complaint.start() if complaint else 0


def unknown_title(text: str, code: ErrorCode | None) -> str:
    gist = generalise(first_sentence(text))
    gist = gist if gist.strip(BLANK) else "No readable error"
    return gist if not code or code.value in gist else _joined(code.value, gist)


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


def _joined(head: str, tail: str) -> str:
    return f"{head}: {tail}" if tail else head
