"""Decides why a test failed."""

import hashlib
import re
from dataclasses import dataclass
from typing import Any

from triage.classify.categories import Category
from triage.classify.secrets import mask_secrets

SIGNATURE_VERSION = 1
RULES_VERSION = "0"
_RULES = [
    ("plan was not empty", Category.PLAN_DRIFT, "non_empty_plan"),
    ("quota", Category.CAPACITY, "quota"),
    ("capacity|SkuNotAvailable|enough resources", Category.CAPACITY, "stockout"),
    ("unable to place|not accepted any resources", Category.CAPACITY, "placement"),
    ("timeout while waiting", Category.TIMEOUT, "wait_state"),
    ("timed out|timeout", Category.TIMEOUT, "test_timeout"),
    ("panic:", Category.CRASH, "panic"),
    ("build failed", Category.BUILD, "compile"),
    ("try again|internal error", Category.SERVICE_ERROR, "internal"),
    ("expected|assert", Category.ASSERTION, "check"),
]


@dataclass(frozen=True, slots=True)
class Classification:
    category: Category
    cause: str
    rule: str
    evidence: str
    excerpt: str
    facts: dict[str, Any]
    signature: str
    title: str


def classify(text: str) -> Classification:
    text = mask_secrets(text).strip()
    category, cause, line = Category.UNKNOWN, "none", text.partition("\n")[0]
    for pattern, rule_category, rule_cause in _RULES:
        if match := re.search(pattern, text, re.IGNORECASE):
            category, cause = rule_category, rule_cause
            line = text[text.rfind("\n", 0, match.start()) + 1 :].partition("\n")[0]
            break
    title = re.sub(r"\S*\d\S*", "…", line[:500]).strip()[:140] or "No message"
    key = f"v{SIGNATURE_VERSION}-{hashlib.sha256(title.encode()).hexdigest()[:12]}"
    rule = "" if cause == "none" else cause
    return Classification(category, cause, rule, line[:500], text[:1200], {}, key, title)


def describe_rule(rule_id: str) -> str:
    return rule_id.replace("_", " ")
