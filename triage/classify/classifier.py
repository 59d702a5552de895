"""Puts the steps together: mask, find the error, name its cause, read its facts, sign it."""

from dataclasses import dataclass
from typing import Any

from triage.classify.categories import Category
from triage.classify.decision import decide
from triage.classify.drift import Drift, read_drift
from triage.classify.error_codes import error_codes
from triage.classify.facts import capacity_facts, resource_type, subject_of_wait, timeout_facts
from triage.classify.leaks import leak_facts
from triage.classify.lines import without_colours
from triage.classify.own_code import own_title
from triage.classify.passages import Passage, read_passages
from triage.classify.quoting import LONGEST_EXCERPT, quote, quote_change
from triage.classify.rulebook import Hit
from triage.classify.secrets import mask_secrets
from triage.classify.signatures import (
    NO_ERROR,
    NO_MESSAGE,
    Signature,
    complaint_start,
    error_title,
    sign,
    sign_drift,
    unknown_title,
    with_awaited,
    with_quota,
)
from triage.classify.titles import Title, plain

# Facts and signatures are read from this many characters on either side of the deciding words.
_REACH = 2000
_MOST_ATTRIBUTES = 50
# No vendor speaks in these failures, so what looks like a code is a value or a class.
_OWN_CODE = (Category.ASSERTION, Category.CRASH, Category.BUILD)

Facts = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Classification:
    category: Category
    cause: str
    rule: str  # the deciding rule's id; empty for `unknown`
    evidence: str  # what shows the cause, a substring of the masked text less its colour codes
    excerpt: str  # the error without the noise around it
    facts: Facts
    signature: str
    title: str  # with this failure's own values
    title_parts: Title = Title("")  # noqa: RUF009


def classify(text: str) -> Classification:
    """Says why a test failed. The answer depends on nothing but the text, and shows none of its secrets."""
    log = without_colours(mask_secrets(text))
    leak = leak_facts(log)
    reading = decide(read_passages(log))
    if reading is None:
        shown = log.strip()[:LONGEST_EXCERPT]
        signature = sign(NO_ERROR if shown else NO_MESSAGE)
        return Classification(Category.UNKNOWN, "none", "", "", shown, leak, *signature)

    passage, hit = reading
    if hit is None:
        start = complaint_start(passage.text)
        error = passage.text[start : start + _REACH]
        code = next(error_codes(error, None), None)
        facts = {"error_code": code.value} if code else {}
        title = unknown_title(error, code)
        signature = sign((not code and own_title(log, _line_at(passage, start), None, title)) or title)
        _, shown = quote(log, passage, start, start)
        return Classification(Category.UNKNOWN, "none", "", "", shown, facts | leak, *signature)

    rule = hit.rule
    if rule.category is Category.PLAN_DRIFT:
        drifts = read_drift(passage.lines, passage.text[max(0, hit.start - _REACH) : hit.start + _REACH])
        facts, signature = _drift_facts(drifts), sign_drift(rule.cause, drifts)
        evidence, shown = quote_change(log, passage, hit.start, hit.end, drifts[0].evidence if drifts else "")
    else:
        facts, signature = _describe(log, passage, hit)
        evidence, shown = quote(log, passage, hit.start, hit.end)
    return Classification(rule.category, rule.cause, rule.id, evidence, shown, facts | leak, *signature)


def _describe(log: str, passage: Passage, hit: Hit) -> tuple[Facts, Signature]:
    line = _line_at(passage, hit.start)
    offset = max(0, hit.start - _REACH)
    error = passage.text[offset : hit.start + _REACH]
    hit = hit._replace(start=hit.start - offset, end=min(hit.end - offset, len(error)))
    category = hit.rule.category
    code = None if category in _OWN_CODE else next(error_codes(error, hit), None)
    facts: Facts = {"error_code": code.value} if code else {}
    title = error_title(error, hit, code)
    running_text = error.replace("\n", " ")
    if category is Category.CAPACITY:
        facts |= capacity_facts(running_text, hit.rule.cause)
        title = with_quota(title, facts.get("quota", ""))
    elif category is Category.TIMEOUT:
        # The lines below tell how far things had got, and may speak of other waits.
        awaited = subject_of_wait(error[: hit.end].replace("\n", " ") + error[hit.end :].partition("\n")[0])
        facts |= timeout_facts(running_text, passage.address, awaited)
        if hit.rule.cause != "test_timeout":
            title = with_awaited(title, error[: hit.start], awaited, facts)
    elif category is Category.ASSERTION and (resource := resource_type(running_text)) not in plain(title):
        title = f"{resource}: {title}"
    own = not code and own_title(log, line, hit.rule, title, "resource" in facts)
    return facts, sign(own or title, category, "" if own else facts.get("target_state", ""))


def _line_at(passage: Passage, offset: int) -> str:
    return passage.lines[passage.locate(offset)[0]]


def _drift_facts(drifts: list[Drift]) -> Facts:
    changes = dict.fromkeys((drift.resource or None, change) for drift in drifts for change in drift.changes)
    attributes = [change._asdict() | {"resource": resource} for resource, change in changes]
    facts = {
        "resource": next((drift.resource for drift in drifts if drift.resource), ""),
        "attributes": attributes[:_MOST_ATTRIBUTES],
    }
    return {key: value for key, value in facts.items() if value}
