"""Turns a failure's text into a category, evidence, facts and a signature."""

from triage.classify.categories import CAUSES, Category
from triage.classify.classifier import Classification, classify
from triage.classify.rulebook import RULES_VERSION, describe_rule
from triage.classify.secrets import mask_secrets
from triage.classify.signatures import SIGNATURE_VERSION

__all__ = [
    "CAUSES",
    "RULES_VERSION",
    "SIGNATURE_VERSION",
    "Category",
    "Classification",
    "classify",
    "describe_rule",
    "mask_secrets",
]
